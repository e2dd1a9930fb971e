"""A filter on the target flatters the score."""

import pytest

from core.advice.advisor import check_recipe, try_fix
from core.pipeline.dataset import dataset_of
from tests.support import prepared, step

MASS = "body_mass_g"


def found(table, target, *steps):
    dataset, made = prepared(table, target=target, table=steps)
    return dataset, made, [each for each in check_recipe(dataset, made) if each.kind == "target_filter"]


def formula(expression):
    return step("filter_by_formula", expression=expression)


def test_a_filter_on_the_target_is_found_under_its_new_name_and_flatters(penguins):
    light = step("filter_rows", column=MASS, keep="between", high=4000)
    dataset, made, (finding,) = found(penguins, "mass", light, step("rename_column", column=MASS, name="mass"))
    assert finding.flatters
    assert finding.evidence["Highest"] == 4000
    fixed = finding.fixed(made)
    assert [each.enabled for each in fixed.table] == [False, True]
    tried = try_fix(dataset, made, dataset_of(penguins, fixed), fixed)
    assert tried.before.cv("mae").mean < tried.after.cv("mae").mean


@pytest.mark.parametrize(
    ("target", "given", "is_found"),
    [
        (MASS, formula(f"not fill([{MASS}] > 5000 and [year] == 2007, false)"), True),
        ("species", formula('not ([species] == "Adelie" and [bill_length_mm] > 42)'), True),
        (MASS, formula(f"not is_missing([{MASS}]) and [year] > 2007"), False),
        (MASS, step("filter_rows", column=MASS, keep="present"), False),
        (MASS, step("filter_rows", column="year", keep="between", low=2008), False),
        ("species", formula('[species] != "Gentoo"'), False),
        ("species", step("filter_rows", column="species", keep="not_in", levels=["Gentoo"]), False),
    ],
)
def test_choosing_classes_or_known_rows_is_no_finding(penguins, target, given, is_found):
    assert len(found(penguins, target, given)[2]) == is_found

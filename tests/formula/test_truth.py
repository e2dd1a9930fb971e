"""Yes, no and gaps in formulas."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from core.errors import FoldwiseError
from core.pipeline.dataset import dataset_of
from core.pipeline.table_phase import run_table_phase
from tests.export.test_script import assert_all_agree
from tests.support import FAULTS, exported, read, real, recipe, step

DECLARED = {"columns": {"x": {"kind": "boolean"}}}


def computed(table, formula):
    made = recipe(table=[step("formula", name="new", expression=formula)])
    return [None if pd.isna(value) else value for value in run_table_phase(table, made).frame["new"]]


def kept(table, formula):
    return list(run_table_phase(table, recipe(table=[step("filter_by_formula", expression=formula)])).frame.index)


@pytest.mark.parametrize("kind", [None, "boolean"])
def test_ja_and_nein_in_a_german_export(kind):
    table = read((FAULTS / "umsatz.csv").read_bytes(), columns={"Aktiv": {"kind": kind}})
    raw = pd.read_csv(FAULTS / "umsatz.csv", sep=";", encoding="cp1252", header=3).dropna(subset="Aktiv")
    active = (raw["Aktiv"] == "ja").to_numpy()
    assert computed(table, "ifelse([Aktiv], 1, 0)") == computed(table, "[Aktiv] * 1") == list(active)
    assert kept(table, "[Aktiv]") == kept(table, '[Aktiv] == "ja"') == list(np.flatnonzero(active))


@pytest.mark.parametrize("options", [{}, DECLARED], ids=["guessed", "declared"])
@pytest.mark.parametrize(
    "words",
    ["Yes No", "TRUE FALSE", "J N", "Oui Non", "Sí No", "Sim Não", "ano ne", "Да Нет", "是 否", "1 0", "on off"],
)
def test_other_spellings(words, options):
    yes, no = words.split()
    table = read(f"x,n\n{yes},1\n{no},2\n,3\n{yes},4\n", header_row=1, **options)
    assert computed(table, "[x] * [n]") == [1, 0, None, 4]


@pytest.mark.parametrize("words", ["yes nope", "1 -1"])
def test_in_a_column_declared_boolean_a_yes_is_enough(words):
    yes, no = words.split()
    assert computed(read(f"x,n\n{yes},1\n{no},2\n", **DECLARED), "not [x]") == ["False", "True"]


@pytest.mark.parametrize(
    ("words", "options"),
    [("m f", DECLARED), ("1 2", DECLARED), ("won lost", DECLARED), ("won lost", {}), ("ja nein vielleicht", {})],
)
def test_other_levels_are_refused_as_a_condition_and_can_be_compared(words, options):
    first, *others = words.split()
    table = read("x,n\n" + "".join(f"{word},1\n" for word in words.split()), **options)
    for use in (computed, kept):
        with pytest.raises(FoldwiseError, match="which level counts as true"):
            use(table, "not [x]")
    assert computed(table, f'[x] == "{first}"') == ["True", *["False"] * len(others)]


def test_in_new_rows_a_word_that_is_neither_is_a_gap():
    made = recipe(table=[step("formula", name="new", expression="[x] * 1")])
    pipeline = exported(read("x,n\nja,1\nnein,2\n"), made)
    front = pipeline[: list(pipeline.named_steps).index("features") + 1]
    rows = pd.DataFrame({"x": ["JA", "nein", True, "vielleicht", None], "n": 1})
    np.testing.assert_array_equal(front.transform(rows)["new"], [1, 0, 1, np.nan, np.nan])


def test_a_gap_decides_only_where_it_could_change_the_answer():
    """Kleene's logic: with a gap as one half, `and` is the smaller and `or` the larger."""
    pairs = list(product([0, 0.5, 1], repeat=2))
    table = read(pd.DataFrame(pairs, columns=["p", "q"]).map({0: "no", 0.5: "", 1: "yes"}.get).assign(n=1))
    answer = {0: "False", 0.5: None, 1: "True"}
    assert computed(table, "[p] and [q]") == [answer[min(p, q)] for p, q in pairs]
    assert computed(table, "[p] or not [q]") == [answer[max(p, 1 - q)] for p, q in pairs]
    assert computed(table, "[p] == [q]") == [None if 0.5 in (p, q) else str(p == q) for p, q in pairs]


def test_in_a_filter_a_test_of_a_gap_is_false_but_a_gap_is_not_a_no():
    table = read("a,ok,word,n\n1,yes,cat,1\n9,no,dog,2\n,,,3\n")
    assert kept(table, "[a] > 5") == kept(table, "[a] != 1") == kept(table, "not [ok]") == [1]
    assert kept(table, "not [a] > 5") == kept(table, 'not contains([word], "o")') == [0, 2]
    assert kept(table, "fill([a] > 5, true)") == [1, 2]


@pytest.mark.parametrize(
    "steps",
    [
        [step("formula", name="high", expression="[Ozone] > 60")],
        [step("compare", name="high", column="Ozone", value=60)],
        [
            step("formula", name="over", expression="not [Ozone] <= 60"),
            step("formula", name="high", expression='ifelse([over], "True", "False")'),
        ],
    ],
)
def test_a_target_that_rests_on_a_gap_gives_its_row_no_label(steps):
    air = real("datasets", "airquality")
    dataset = dataset_of(read(air), recipe(target="high", table=steps))
    assert list(dataset.target.labels(dataset.target.y)) == list(air["Ozone"].dropna() > 60)
    assert "Left out 37 rows with no target in “high”." in dataset.notes


def test_what_never_followed_was_not_in_time_and_what_has_no_start_is_unknown():
    table = read("n,from,to\n1,2024-01-01,2024-01-09\n2,2024-01-01,2024-03-01\n3,2024-01-01,\n4,,2024-01-09\n5,,\n")
    made = recipe(table=[step("within_days", start="from", end="to", name="new")])
    found = run_table_phase(table, made).frame["new"].astype(object).fillna("gap")
    assert list(found) == ["True", "False", "False", "gap", "False"]


def test_the_app_the_pickle_and_the_script_agree(tmp_path, monkeypatch):
    air = real("datasets", "airquality").iloc[4:].reset_index(drop=True)  # it starts with gaps
    days = pd.to_datetime(air[["Month", "Day"]].assign(Year=1973))
    air = air.assign(sunny=(air["Solar.R"] > 200).map({True: "ja", False: "nein"}).where(air["Solar.R"].notna()))
    air = air.assign(start=days.astype(str), end=(days + pd.to_timedelta(air["Temp"], "D")).astype(str))
    table = [
        step("formula", name="high", expression="[Ozone] > 60"),
        step("formula", name="calm", expression='ifelse([sunny] and [Wind] < 10, "oui", "non")'),
        step("formula", name="nights", expression="([end] - [start] - 1) * [calm] / ([Day] - 9)"),
        step("filter_by_formula", expression='([sunny] or not [Solar.R] < 30) and [start] + 7 < date("1973-10-01")'),
    ]
    roles = dict.fromkeys(["Ozone", "start", "end"], "ignore")
    made = recipe(target="high", table=table, roles=roles, steps=[step("scale")], cv={"folds": 2})
    bundle = assert_all_agree(read(air), air, made, tmp_path, monkeypatch)
    assert bundle.rows == (air["Ozone"].notna() & ~(air["Solar.R"] < 30) & (days < "1973-09-24")).sum()

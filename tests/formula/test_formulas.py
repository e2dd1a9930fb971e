import io
import itertools
import random
import re

import numpy as np
import pandas as pd
import pytest

from core.errors import FoldwiseError
from core.examples import EXAMPLES
from core.formula.compiler import MOST_DEPTH, compile_formula
from core.formula.functions import FUNCTIONS
from core.pipeline.dataset import dataset_of
from core.pipeline.table_phase import run_table_phase
from tests.support import bundle_of, example, pipeline_of, raw_example, read, recipe, run_without_foldwise, step

CSV = """a,b,dose [mg],offer,ok,day,until
4,2,1,150:20,yes,2024-03-02 18:00,2024-03-10
-1.5,0,2,0.95,no,2024-12-31 00:00,
,3,3,,,,2025-01-01
"""
TABLE = read(CSV)
GAP = None


def values_of(formula):
    """From the app, and checked against the pickle's own computation on each raw row alone."""
    made = recipe(table=[step("formula", name="new", expression=formula)])
    column = run_table_phase(TABLE, made).frame["new"]
    ours = [GAP if pd.isna(value) else value for value in column]
    if column.count():
        pipeline = pipeline_of(bundle_of(TABLE, made))
        front = pipeline[: list(pipeline.named_steps).index("features") + 1]
        header, *lines = CSV.splitlines()
        alone = [front.transform(pd.read_csv(io.StringIO(f"{header}\n{line}")))["new"][0] for line in lines]
        assert [GAP if pd.isna(value) else value for value in alone] == ours
    return ours


def test_any_two_conditions_join_in_either_order():
    conditions = [
        "[a] > 0", "is_missing([a])", '[offer] == "0.95"', '[offer] < "1"', "[offer] != [offer]", "[ok]", "true",
        'contains([offer], ":")', 'not lower([offer]) == "0.95"', '[day] < date("2024-06-01")',
    ]  # fmt: skip

    def computed(formula):
        values = TABLE.deriving([compile_formula("new", formula, TABLE)], formula).frame["new"]
        return values.astype(object).map({"True": True, "False": False}).astype("boolean")

    alone = {each: computed(each) for each in conditions}
    for one, other in itertools.product(conditions, repeat=2):
        assert computed(f"{one} and {other}").equals(alone[one] & alone[other]), (one, other)
        assert computed(f"{one} or {other}").equals(alone[one] | alone[other]), (one, other)


CASES = {
    "[a] / [b]": [2, GAP, GAP],
    "-[a] ** 2 + [dose [mg]]] * (1 - 3) - 1 - 1": [-20, -8.25, GAP],
    "7 // [b] + [b] % 2": [3, GAP, 3],
    "[a] > 0": ["True", "False", GAP],
    "not [a] > 0": ["False", "True", GAP],
    "fill([a] > 0, false)": ["True", "False", "False"],
    "[a] != 4": ["False", "True", GAP],
    "0 < [b] <= 2 or not [a] < 0 and false": ["True", "False", "False"],
    "([b] > 0) + ([a] > 0)": [2, 0, GAP],
    '\'big\' if [a] > 1 else "say ""no"""': ["big", 'say "no"', GAP],
    "ifelse([b] > 0, [a], 9)": [4, 9, GAP],
    "ifelse([b] > 2, true, [a] < 0)": ["False", "True", "True"],
    "is_missing([ok]) or [ok]": ["True", "False", "True"],
    "fill([a], [b]) + fill([b], 0)": [6, -1.5, 6],
    'fill([offer], "none") + "!"': ["150:20!", "0.95!", "none!"],
    "sqrt([a]) + log([b]) * 0": [2, GAP, GAP],
    "round(log10(100) + log1p(0) + exp(0) + sin(pi / 2) + cos(0), 3)": [5, 5, 5],
    "floor([a]) + ceil([a]) + abs([a])": [12, -1.5, GAP],
    "min([a], [b]) * max([a], [b])": [8, 0, GAP],
    "year([day]) + month([day]) / 100 + day([day]) * 0": [2024.03, 2024.12, GAP],
    "weekday([day]) * 100 + hour([day])": [518, 100, GAP],
    "days_between([day], [until]) + ([until] - [day])": [14.5, GAP, GAP],
    'fill([until], date("2030-01-01"))': [pd.Timestamp(day) for day in ("2024-03-10", "2030-01-01", "2025-01-01")],
    'part([offer], ":", 2)': ["20", GAP, GAP],
    'to_number(part([offer], ":", 1))': [150, 0.95, GAP],
    'contains([offer], ".") and lower("AB") == "ab"': ["False", "True", GAP],
    "length([offer])": [6, 4, GAP],
    "[ok] * [b]": [2, 0, GAP],
    "ifelse([ok], 1, 2)": [1, 2, GAP],
    '[ok] == "No"': ["False", "True", GAP],
    '[offer] != "0.95"': ["True", "False", GAP],
    '[day] < date("2024-12-31")': ["True", "False", GAP],
    "fill([a] / [b], 9) + is_missing([a] / [b])": [2, 10, 10],
    "[a] / [b] < 1": ["False", GAP, GAP],
    "max([a] / [b], 1) + 1 / [b] ** -1": [4, GAP, GAP],
    "[until] - [day] - 1": [6.25, GAP, GAP],
    "[until] - 1 - [day] - [b] + 1": [5.25, GAP, GAP],
    "1 + [day] + [b] / 4": [pd.Timestamp("2024-03-04 06:00"), pd.Timestamp("2025-01-01"), GAP],
    "[until] - 6 / [b] - 1": [pd.Timestamp("2024-03-06"), GAP, pd.Timestamp("2024-12-29")],
    "[day] + 1 / [b] > [day]": ["True", GAP, GAP],
}


@pytest.mark.parametrize("formula", CASES)
def test_formulas(formula):
    assert values_of(formula) == CASES[formula]


def test_every_function_has_a_case():
    assert set(FUNCTIONS) <= set(re.findall(r"(\w+)\(", " ".join(CASES)))


@pytest.mark.parametrize("seed", range(25))
def test_random_arithmetic_equals_numpy(seed):
    rng, columns = random.Random(seed), {name: TABLE.frame[name].to_numpy() for name in "ab"}

    def expression(depth):
        if depth == 0:
            return rng.choice(["[a]", "[b]", "2.5", "3.0"])
        inner = f"{expression(depth - 1)} {rng.choice('+-*')} {expression(depth - 1)}"
        return rng.choice(["({})", "{}", "abs({})", "-({})"]).format(inner)

    formula = "[b] + " + expression(2)
    expected = eval(formula.replace("[", "").replace("]", ""), {"abs": np.abs}, columns)
    np.testing.assert_allclose(compile_formula("new", formula, TABLE).function(TABLE.frame), expected)


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("[a] + [ofer]", r"character 7, “\[ofer\]”: there is no such column. Did you mean “offer”"),
        ('"é" + [offer] * 2', r"character 7, “\[offer\]\ \* 2”: a number is needed.*to_number"),
        ("[a] + sqr([a])", "character 7.*Did you mean “sqrt”"),
        ("min([a])", r"write it as “min\(a, b\)”"),
        ("[until] - [day] - [day]", "a number is needed, and this is a date"),
        ("1 - [day]", "a number is needed, and this is a date"),
        ("not [offer]", "which level counts as true"),
        ('[ok] == "maybe"', "neither a yes nor a no"),
        ("[a] ^ 2", r"character 5.*write \*\*"),
        ("[a] = 2", "write =="),
        ("[a] + [b", "character 7.*never closed"),
        ("([a] + ", "incomplete"),
        ("a + 1", "square brackets"),
        ("[a][b]", "operator between"),
        ("", "from 1 to"),
        ('date("soon")', "2024-03-31"),
        ("part([offer], [offer], 1)", "written out"),
        ("abs(" * 30 + "1" + ")" * 30, "nested too deeply"),
        ("(" * 900 + "1" + ")" * 900, "nested too deeply, as the limit is 10"),
        ("-" * 1999 + "1", "nested too deeply"),
        ("ifelse(" * 8 + "+".join(["[a]"] * 100) + " > 0" + ", true, false)" * 8, "the limit is 5,000"),
        ("[a] + 1)", "character 8.*never opened"),
        ("[a] + 007", "cannot start with 0"),
        ("1 if [a] > 0", "a if condition else b"),
        ("[a] * 1e999", "too large"),
        ("mean([a])", "no such function"),
        ("[a].mean()", "no part of the formula language"),
        ('__import__("os")', "no such function"),
        ("[a].__class__", "no part of the formula language"),
        ("(x for x in [a])", "no part of the formula language"),
        ("lambda: 1", "no meaning here"),
    ],
    ids=lambda each: each[:20],
)
def test_an_error_points_to_the_place(formula, cause):
    with pytest.raises(FoldwiseError, match=cause):
        compile_formula("new", formula, TABLE)


def test_a_tower_of_powers_is_a_gap():
    assert values_of("fill([b] + 9 ** 9 ** 9 ** 9, -1)") == [-1, -1, -1]


def test_the_deepest_formula_still_pickles():
    formula = "[b]"
    for _ in range(MOST_DEPTH):
        formula = f"fill({formula}, 1)"
    assert values_of(formula) == [2, 0, 3]


def prepared(table, *steps):
    return run_table_phase(table, recipe(table=steps)).frame


def test_date_parts():
    frame = prepared(TABLE, step("date_parts", column="day", parts=["weekday", "weekend", "month_cycle"]))
    assert frame.iloc[0, -4:].tolist() == ["6 Sat", "True", pytest.approx(1), pytest.approx(0)]
    assert frame.iloc[2, -4:].isna().all()


def test_filters_duplicates_and_merged_levels_equal_pandas(penguins):
    frame = penguins.frame
    for ours, expected in [
        (step("filter_rows", column="sex"), frame["sex"].notna()),
        (step("filter_rows", column="island", keep="not_in", levels=["Dream"]), frame["island"] != "Dream"),
        (step("filter_rows", column="body_mass_g", keep="between", low=4000), frame["body_mass_g"] >= 4000),
        (
            step("filter_by_formula", expression='[year] > 2007 and [sex] == "male"'),
            frame.eval("year > 2007 and sex == 'male'"),
        ),
        (step("drop_duplicates", ["island", "year"]), ~frame.duplicated(["island", "year"])),
    ]:
        assert prepared(penguins, ours).index.equals(frame.index[expected])
    merged = prepared(penguins, step("merge_levels", column="island", levels=["Dream", "Torgersen"], into="small"))
    assert merged["island"].value_counts().to_dict() == {"small": 176, "Biscoe": 168}


def sales():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"shop": rng.choice(list("abc"), 60), "t": rng.permutation(60), "n": rng.integers(99, size=60)}
    )
    return frame.assign(y=rng.normal(size=60))


def test_lags_and_differences_look_back_within_a_group():
    frame, along = sales(), {"column": "n", "order_by": "t", "within": "shop", "periods": 2}
    ours = prepared(read(frame), step("lag", **along), step("lag", gives="difference", **along))
    earlier = frame.sort_values("t").groupby("shop")["n"]
    np.testing.assert_array_equal(ours["n: lag 2"], earlier.shift(2).sort_index())
    np.testing.assert_array_equal(ours["n: difference 2"], earlier.diff(2).sort_index())


@pytest.mark.parametrize(
    "derive", [step("lag", column="y", name="new"), step("formula", name="new", expression="[y] * 2")]
)
def test_what_is_computed_from_the_target_is_no_feature(derive):
    dataset = dataset_of(
        read(sales()), recipe(target="y", table=[derive, step("formula", name="more", expression="[new] + [n]")])
    )
    assert list(dataset.types) == ["shop", "t", "n"]
    assert "computed from the target: “new” and “more”" in dataset.notes[0]


@pytest.mark.slow
def test_the_coupon_job(tmp_path):
    made, raw = EXAMPLES["coupons"].recipe().but(cv={"folds": 2}), raw_example("coupons").dropna(subset="Coupon_id")
    frame = run_table_phase(example("coupons"), made).frame
    received, bought = (
        pd.to_datetime(raw[name].astype("Int64").astype("str"), format="%Y%m%d") for name in ("Date_received", "Date")
    )
    paid = [1 - int(d.split(":")[1]) / int(d.split(":")[0]) if ":" in d else float(d) for d in raw["Discount_rate"]]
    assert list(frame["Discount_rate: rate"]) == pytest.approx(paid)
    assert list(frame["used"] == "True") == list((bought - received).dt.days <= 15)
    assert list(frame["Date_received: weekday"].str[2:]) == list(received.dt.strftime("%a"))

    bundle = bundle_of(example("coupons"), made)
    assert bundle.evaluation.cv("roc_auc").mean > 0.65
    bundle.write(tmp_path)
    (tmp_path / "coupons.csv").write_bytes(EXAMPLES["coupons"].content())
    script = """
import io, pickle, pandas as pd
pipeline = pickle.load(open("pipeline.pkl", "rb"))
rows = pd.read_csv("coupons.csv").drop(columns="Date")
together = pipeline.predict_proba(rows)[:, 1]
at = rows.index[rows["Discount_rate"] == "0.9"][0]
alone = pd.read_csv(io.StringIO(rows.loc[[at]].to_csv(index=False)))
assert alone["Discount_rate"].dtype == float and abs(pipeline.predict_proba(alone)[0, 1] - together[at]) < 1e-12
print(len(together), *pipeline.classes_)
"""
    assert run_without_foldwise(script, tmp_path).split() == ["15000", "False", "True"]

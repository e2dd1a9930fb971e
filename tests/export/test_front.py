"""The steps before the fitted ones type raw rows as the reader does, and behave as scikit-learn's own."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.pipeline import FeatureUnion, Pipeline

from core.export.front import raw_steps
from core.export.scoring.new_rows import texts_of
from core.export.script.train import train_script
from core.pipeline.plan import STARTING
from core.table.options import ReadOptions
from core.table.read import read_cells, read_table
from core.table.source import Source
from tests.export.test_script import run_script
from tests.support import INPUTS, exported, prepared, read, recipe, step

AWKWARD = (
    "assay_odd_names.csv", "bakery_sales_de.csv", "deliveries_day_first.csv", "members_booleans.csv",
    "orders_gbk.csv", "pumps_dates_with_gaps.parquet", "stores_mixed_cells.xlsx", "travel_survey.csv",
)  # fmt: skip


def typing_of(pipeline):
    front = pipeline["front"]
    return front[: list(front.named_steps).index("order") + 1]


@pytest.mark.parametrize("name", AWKWARD)
def test_the_front_gives_the_readers_table_whatever_the_dtypes(name):
    source = Source.from_path(INPUTS / name)
    front = typing_of(exported(table := read_table(source), recipe()))
    values = table.names("numeric", "datetime")
    typed = table.frame.astype({name: object for name in table.kinds if name not in values})
    expected = typed[list(front.feature_names_in_)]
    texts = pd.DataFrame({name: texts_of(each) for name, each in read_cells(source, ReadOptions()).columns.items()})
    parsed = texts.assign(**table.frame[values])
    for rows in (texts, texts.astype("category"), parsed, parsed.astype(object), parsed.convert_dtypes(), table.frame):
        pd.testing.assert_frame_equal(front.transform(rows), expected)
    pd.testing.assert_frame_equal(front.transform(parsed.head(1)), expected.head(1))
    gaps = pd.DataFrame(True, [-1, -1], expected.columns)
    pd.testing.assert_frame_equal(front.transform(parsed.reindex([-1, -1])).isna(), gaps)


@pytest.mark.parametrize(
    ("trained", "cells"),
    [
        ("%Y%m%d", [20240304, 20241225]),
        ("%Y%m%d", [20240304.0, 20241225.0, np.nan]),
        ("%d/%m/%Y", [pd.Timestamp("2024-03-04"), " 25/12/2024 ", None]),
        ("%d/%m/%Y", pd.to_datetime(["2024-03-04", "2024-12-25", None]).tz_localize("Etc/GMT-1")),
        ("%Y-%m-%d", [" 2024-03-04", "2024/12/25", " NA "]),
    ],
    ids=str,
)
def test_dates_as_pandas_may_hold_them(trained, cells):
    days = pd.DataFrame({"day": pd.date_range("2021-01-13", periods=20).strftime(trained), "n": range(20)})
    found = typing_of(exported(read(days), recipe())).transform(pd.DataFrame({"day": cells, "n": 1}))["day"]
    assert list(found) == [pd.Timestamp("2024-03-04"), pd.Timestamp("2024-12-25"), pd.NaT][: len(cells)]


def test_a_level_loses_its_padding_and_its_guard_wherever_that_matters():
    rows = pd.DataFrame({"known": ["=a", "b"] * 5, "own": ["'=a", "=a"] * 5, "read": ["a", "b"] * 5})
    front = typing_of(exported(read(rows), recipe(table=[step("formula", expression='[read] == "=a"')])))
    found = front.transform(pd.DataFrame(dict.fromkeys(rows, ("'=a", "\u00a0b ", " null"))))
    assert found.fillna("gap").T.to_numpy().tolist() == [["=a", "b", "gap"], ["'=a", "b", "gap"], ["=a", "b", "gap"]]


def shop(seed):
    random = np.random.default_rng(seed)
    rows = pd.DataFrame(
        {
            "town": random.choice(["Bonn", "Ulm", " Kiel"], 40),
            "price": [f"{each:.2f} kg" for each in random.normal(50, 9, 40)],
            "2024": random.integers(9, size=40),
            "self": random.choice(["a", "b", "c"], 40),
            "id": [f"row {n}" for n in range(40)],
        }
    )
    return rows.assign(y=random.normal(size=40))


TABLE_STEPS = {
    "none": ([], []),
    "formulas": (
        [
            step("merge_levels", column="self", levels=["a", "b"], into="ab"),
            step("formula", name="class", expression="[price] / 2"),
            step("formula", name="more", expression="[class] + [2024]"),
        ],
        ["merge_levels", "formula", "formula-2", "features"],
    ),
    "a lag": ([step("lag", column="price", order_by="2024", name="more")], ["lag", "features"]),
}


@pytest.mark.parametrize("case", TABLE_STEPS)
def test_the_first_steps_name_their_columns_and_can_be_cloned_and_refitted(case):
    table, names = TABLE_STEPS[case]
    dataset, made = prepared(read(shop(0)), target="y", table=table, model={"kind": "linear"})
    pipeline = exported(read(shop(0)), made)
    assert list(pipeline.named_steps)[: len(names) + 1] == ["front", *names]
    assert sorted(pipeline.feature_names_in_) == ["2024", "price", "self", "town"]

    first = Pipeline(raw_steps(dataset.table, list(dataset.types), made, []))
    expected = first.transform(shop(1))
    assert list(first.get_feature_names_out()) == list(expected) == list(dataset.types)
    rows = pd.read_csv(io.StringIO(shop(1).to_csv(index=False))).set_axis([7] * 40).iloc[:, ::-1]
    for fitted in (first, clone(first).fit(rows, rows["y"])):
        found = fitted.transform(rows.rename(columns={"2024": 2024}))
        pd.testing.assert_frame_equal(found, expected if table else expected.set_axis(rows.index))
        assert list(fitted.get_feature_names_out()) == list(expected)


def described(part):
    """Its steps, down to each function's arguments."""
    if isinstance(part, Pipeline | FeatureUnion):
        inner = part.steps if isinstance(part, Pipeline) else part.transformer_list
        return [(name, described(each)) for name, each in inner if name not in STARTING]
    return re.sub(r" at 0x\w+", "", repr(part.func)), list(part.get_feature_names_out())


@pytest.mark.parametrize("case", TABLE_STEPS)
def test_the_script_makes_the_same_first_steps(case, tmp_path, monkeypatch):
    table, names = TABLE_STEPS[case]
    dataset, made = prepared(read(shop(0)), target="y", table=table, model={"kind": "linear"}, cv={"folds": 2})
    ours, theirs = (
        exported(read(shop(0)), made),
        run_script(train_script(dataset, made), shop(0), tmp_path, monkeypatch)[1],
    )
    assert described(theirs[: len(names) + 1]) == described(ours[: len(names) + 1])
    assert list(theirs.feature_names_in_) == list(ours.feature_names_in_)
    assert theirs.predict(shop(1)) == pytest.approx(ours.predict(shop(1)))


def test_a_pickle_that_needs_no_column_still_answers():
    table, roles = read(shop(0)[["town", "y"]]), {"town": "ignore"}
    made = recipe(target="y", table=[step("formula", expression="1")], roles=roles, model={"kind": "linear"})
    assert exported(table, made).predict(shop(1)) == pytest.approx(shop(0)["y"].mean())

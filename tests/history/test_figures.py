"""Each figure of the past, against a loop over the rows."""

import numpy as np
import pandas as pd
import pytest

from core.errors import FoldwiseError
from core.steps.history import GIVES
from core.table import fetching
from tests.history.tables import START, assert_same, by_loop, history, log, made
from tests.support import step

FIGURES = [
    *((gives, None) for gives in ("count", "since_last", "since_first")),
    *((gives, "amount") for gives in ("count", "sum", "mean", "min", "max", "last", "since_last")),
    *((gives, "item") for gives in ("share", "distinct", "last")),
    ("distinct", "shop"),
]
every_figure = pytest.mark.parametrize(("gives", "column"), FIGURES)


def drawn(random):
    key = [["user"], ["user", "shop"], ["shop"], []][random.integers(4)]
    return {"key": key, "days": [None, 1, 3, 7.5, 30][random.integers(5)], "delay": [0, 0, 1, 2.5][random.integers(4)]}


def test_every_figure_is_tried():
    assert {gives for gives, _ in FIGURES} == set(GIVES)


@every_figure
def test_equals_the_loop_under_ties_gaps_and_any_row_order(gives, column, monkeypatch):
    monkeypatch.setattr(fetching, "_AT_ONCE", 25)
    random = np.random.default_rng(FIGURES.index((gives, column)))
    for seed in range(6):
        rows, asked = log(60, seed, days=[5, 40][seed % 2]), drawn(random)
        if seed % 3 == 1:
            rows["day"] += pd.to_timedelta(random.integers(4, size=len(rows)) * 6, "h")
        elif seed % 3 == 2:
            rows["day"] = (rows["day"] - START).dt.days / 2 - 7
        ours = made(rows, history(gives=gives, column=column, value="jam", **asked))["new"]
        assert_same(ours, by_loop(rows, rows, gives, column=column, value="jam", **asked))


@every_figure
def test_equals_the_loop_over_another_table_with_a_condition(gives, column):
    rows, other, asked = log(40, 1), log(70, 2), {"key": ["user"], "days": 9, "delay": 1}
    names = {"table": "sales", "other_key": ["buyer"], "other_time": "sold", "where": "[y] > -0.5"}
    sales = other.rename(columns={"user": "buyer", "day": "sold"})
    ours = made(rows, history(gives=gives, column=column, value="jam", **asked, **names), sales=sales)["new"]
    assert_same(ours, by_loop(rows, other[other.y > -0.5], gives, column=column, value="jam", **asked))


@every_figure
def test_no_later_row_changes_even_a_last_digit(gives, column):
    random = np.random.default_rng(0)
    for seed in range(4):
        rows, asked = log(200, seed), drawn(random)
        cut = START + pd.Timedelta(days=int(random.integers(5, 35)))
        other = log(200, seed + 50).assign(amount=lambda each: each.amount * 1e12)
        other["day"] = cut + pd.to_timedelta(random.integers(30, size=200), "D")
        changed = pd.concat([rows.mask(rows.day > cut, other), other.head(20)], ignore_index=True)
        one, two = (made(each, history(gives=gives, column=column, value="jam", **asked)) for each in (rows, changed))
        early = np.flatnonzero(rows.day <= cut)  # those of the cut's own day too
        np.testing.assert_array_equal(*(each["new"].iloc[early].astype(str).fillna("") for each in (one, two)))


def test_the_window_holds_its_start_and_not_its_end():
    rows = pd.DataFrame({"user": "a", "day": pd.date_range("2024-01-01", periods=40), "amount": 2.0 ** np.arange(40)})
    found = made(rows, history(gives="sum", column="amount", days=30, delay=3))["new"]
    assert list(found[:5]) == [0, 0, 0, 0, 1]
    assert found[39] == (2.0 ** np.arange(6, 36)).sum()


def test_decimal_times_have_exact_windows():
    rows = pd.DataFrame({"user": "a", "day": np.arange(1, 200) / 10})
    assert set(made(rows, history(days=0.3, delay=0.1))["new"][4:]) == {3}


def test_a_yes_and_a_no_have_a_mean():
    rows = log().assign(paid=lambda each: np.where(each.y > 0, "Yes", "No"), one=lambda each: (each.y > 0) * 1.0)
    for gives in ("mean", "share"):
        found = made(rows, history(gives=gives, column="paid"))["new"]
        assert_same(found, by_loop(rows, rows, "mean", ["user"], "one"))


def test_earlier_filters_change_no_history_and_no_lag():
    rows, double = log(), step("formula", name="twice", expression="[amount] * 2")
    looking = history(gives="sum", column="twice"), step("lag", column="twice", order_by="day", within="user")
    looking += (step("lag", column="amount", gives="difference"), history(name="again", gives="max", column="new"))
    whole = made(rows, double, *looking)
    some = made(rows, step("filter_rows", column="item", keep="in", levels=["tea", "jam"]), double, *looking)
    assert 0 < len(some) < len(whole)
    pd.testing.assert_frame_equal(some, whole.loc[some.index])


def test_a_lag_sees_no_row_of_its_own_instant():
    rows = pd.DataFrame({"day": [1.5, 1.5, 2.5, 2.5, 3.5], "n": [10, 20, 30, 40, 50]})
    assert_same(made(rows, step("lag", column="n", order_by="day", name="new"))["new"], [np.nan, np.nan, 20, 20, 40])


def test_this_tables_rows_may_count_at_another_time_and_key():
    rows = log(gaps=0).assign(
        paid=lambda each: each.day + pd.Timedelta(days=4), payee=lambda each: each.user[::-1].array
    )
    found = made(rows, history(other_key=["payee"], other_time="paid"))["new"]
    assert_same(found, by_loop(rows, rows.assign(day=rows.paid, user=rows.payee), "count", ["user"]))


@pytest.mark.parametrize(
    ("params", "said"),
    [
        ({"key": ["who"]}, "no column called “who”"),
        ({"time": None}, "needs the time"),
        ({"time": "item"}, "“item” cannot give the order"),
        ({"key": ["day"]}, "time is among the keys"),
        ({"gives": "sum"}, "none is chosen"),
        ({"gives": "sum", "column": "item"}, "neither numbers nor a yes and a no"),
        ({"gives": "share", "column": "item", "value": "gin"}, "never “gin”"),
        ({"gives": "max", "column": "day"}, "holds dates"),
        ({"table": "sales"}, "no table called “sales”.*--with sales=FILE"),
        ({"table": "other", "other_time": "amount"}, "times are of different kinds"),
        ({"table": "other", "other_key": ["shop"]}, "keys are of different kinds"),
        ({"table": "other", "column": "cost"}, "“other” has no column “cost”"),
        ({"table": "other", "other_key": ["item"]}, "No row has a match in “other”"),
        ({"where": "[amount] +"}, "Step 1"),
    ],
)
def test_a_mistake_is_named(params, said):
    with pytest.raises(FoldwiseError, match=said):
        made(log(), history(**params), other=log())

"""Joins, against pandas' own."""

import numpy as np
import pandas as pd
import pytest

from core.errors import FoldwiseError
from core.pipeline.dataset import dataset_of
from core.steps._matches import matches_of
from core.steps.catalog import STEPS
from core.steps.join import join_of
from tests.history.tables import START, assert_same, log, made, with_tables
from tests.support import recipe, step

USERS = pd.DataFrame({"who": ["cy", "ann", "bob", None], "age": [31, 45.5, None, 9], "item": ["a", "b", "a", "c"]})


def join(**params):
    return step("join", **{"table": "other", "on": ["user"], **params})


def matches(rows, other, **params):
    table = with_tables(rows, other=other)
    return matches_of(join_of(STEPS["join"].resolve(join(**params)["params"]), table), table)


def test_keeps_every_row_in_its_place_and_tells_columns_of_one_name_apart():
    rows = log()
    found, merged = (
        made(rows, join(other_on=["who"]), other=USERS),
        rows.merge(USERS.dropna(subset="who"), "left", None, "user", "who"),
    )
    assert list(found) == [*rows, "age", "item (other)"]
    assert_same(found["age"], merged["age"])
    assert_same(found["item (other)"], merged["item_y"])


@pytest.mark.parametrize("how", ["mean", "sum", "min", "max"])
def test_repeated_keys_are_summed_up_as_asked(how):
    rows, other, on = log(seed=1), log(25, 2).drop(columns="y").add_suffix("2"), ["user", "shop"]
    found = made(rows, join(on=on, other_on=["user2", "shop2"], repeats=how), other=other)
    summed = other.groupby(["user2", "shop2"]).agg(
        amount=("amount2", how),
        rows=("user2", "size"),
        day=("day2", "min" if how == "min" else "max"),
        item=("item2", lambda items: items.mode().min()),
    )
    wanted = summed.reindex(pd.MultiIndex.from_frame(rows[on]))
    assert_same(found["amount2"], wanted["amount"].fillna(0) if how == "sum" else wanted["amount"])
    assert_same(found["rows in other"], wanted["rows"].fillna(0))
    assert_same(found["item2"], wanted["item"])
    assert_same(found["day2"], wanted["day"])


@pytest.mark.parametrize("how", ["first", "last"])
def test_or_one_whole_row_is_taken(how):
    rows, other = log(seed=1), log(30, 2)[["user", "amount"]].rename(columns={"amount": "size"})
    wanted = rows.merge(other.dropna(subset="user").drop_duplicates("user", keep=how), "left")
    assert_same(made(rows, join(repeats=how), other=other)["size"], wanted["size"])


def test_it_asks_about_repeats_unless_they_are_copies():
    with pytest.raises(FoldwiseError, match=r"4 keys of “other”, such as “\w+”, have several rows.*as of “day”"):
        made(log(), join(), other=log())
    assert made(log(), join(other_on=["who"]), other=pd.concat([USERS, USERS]))["age"].max() == 45.5


@pytest.mark.parametrize(("days", "delay", "on"), [(None, 0, ["user"]), (2, 0, ["user"]), (3, 1.5, []), (0, 0, [])])
def test_as_of_a_time_it_takes_the_latest_row_that_is_known(days, delay, on):
    rows = log(gaps=0).sort_values("day", ignore_index=True)
    other = log(30, 5, gaps=0).drop_duplicates("day")[["day", *on, "amount"]].rename(columns={"amount": "price"})
    wanted = pd.merge_asof(
        rows.assign(day=(rows.day - pd.Timedelta(days=delay)).astype(other.day.dtype)),
        other.sort_values("day"),
        on="day",
        by=on or None,
        tolerance=None if days is None else pd.Timedelta(days=days),
    )
    assert_same(made(rows, join(on=on, time="day", days=days, delay=delay), other=other)["price"], wanted["price"])


@pytest.mark.parametrize(
    ("own", "theirs"),
    [
        (["007", "012", "100"], ["7", "12", "100"]),
        (["7", "12", "100"], ["007", "012", "100"]),
        (["007", "012", "x1"], ["7", "12", "X1"]),
        (["7.0", "12.0", "100.0"], ["0007", "0012", "0100"]),
        (["n1 ", "n2", " n3"], ["N1", "N2", "N3"]),
        (["2024-01-31", "2024-02-01", "2024-03-05"], ["31/01/2024", "01/02/2024", "05/03/2024"]),
        (["01/31/2024", "02/01/2024", "03/05/2024"], ["31.01.2024", "01.02.2024", "05.03.2024"]),
    ],
)
def test_keys_match_across_spellings(own, theirs):
    rows, other = pd.DataFrame({"user": own * 4, "n": 1.5}), pd.DataFrame({"user": theirs, "size": [5.5, 6, 9]})
    assert list(made(rows, join(), other=other)["size"]) == [5.5, 6, 9] * 4


@pytest.mark.parametrize("keys", [["007", "7", "x"], ["aB", "Ab", "ab"]])
def test_a_spelling_that_tells_keys_apart_counts(keys):
    rows, other = pd.DataFrame({"user": keys * 4, "n": 1.5}), pd.DataFrame({"user": keys, "size": [5.5, 6, 9]})
    assert list(made(rows, join(), other=other)["size"]) == [5.5, 6, 9] * 4


def test_it_tells_the_share_matched_and_the_commonest_misses():
    rows = log()
    found = matches(rows, USERS.head(2), other_on=["who"])
    assert (found.matched, found.without_key) == (rows.user.isin(["cy", "ann"]).sum(), rows.user.isna().sum())
    assert dict(found.missed.to_numpy()) == dict(rows.user.value_counts()[["bob", "di"]])
    dataset = dataset_of(with_tables(rows, other=USERS.head(2)), recipe(table=[join(other_on=["who"])]))
    assert dataset.notes[0] == f"Step 1 (Join): {found.sentence()}"


DAYS = pd.Series(pd.date_range(START, periods=12))


@pytest.mark.parametrize(
    ("own", "theirs", "reason"),
    [
        (DAYS, DAYS.dt.strftime("%Y-%d-%m"), "day and month swapped"),
        (DAYS + pd.Timedelta(hours=5), DAYS, "times of day"),
        ([f"N-{n}" for n in range(12)], [f"N {n}" for n in range(12)], "spaces, punctuation"),
    ],
)
def test_it_says_why_keys_do_not_match(own, theirs, reason):
    rows, other = pd.DataFrame({"user": own, "n": 1.5}), pd.DataFrame({"user": theirs, "size": 2.5})
    assert reason in matches(rows, other).why_not


def test_an_hour_that_the_other_table_lacks_is_just_a_miss():
    hours = pd.DataFrame({"user": pd.date_range(START, periods=60, freq="h"), "n": 1.5})
    assert matches(hours, hours.drop(30)).why_not is None


@pytest.mark.parametrize(
    ("params", "said"),
    [
        ({"table": "planes"}, "no table called “planes”, only “other”"),
        ({"table": None}, "no table is chosen"),
        ({"on": []}, "needs a key"),
        ({"on": ["who"]}, "no column called “who”"),
        ({}, "“other” has no column “user”"),
        ({"other_on": ["who", "age"]}, "1 key here and 2 in “other”"),
        ({"other_on": ["age"]}, "different kinds: “user” holds text such as “ann”, and “age” in “other” holds numbers"),
        ({"on": ["day"], "other_on": ["who"]}, "different kinds: “day” holds dates"),
        ({"on": ["item"], "other_on": ["who"]}, "No row has a match in “other”. The commonest keys without one"),
    ],
)
def test_a_mistake_is_named(params, said):
    with pytest.raises(FoldwiseError, match=said):
        made(log(), join(**params), other=USERS)


def test_a_table_of_keys_alone_tells_which_rows_it_has():
    rows = log()
    found = made(rows, join(), other=pd.DataFrame({"user": ["ann", "cy", "ann"]}))["rows in other"]
    np.testing.assert_array_equal(found, rows.user.map({"ann": 2, "cy": 1}).fillna(0))

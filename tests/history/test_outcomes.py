"""History of the target, and of other columns that come too late."""

import numpy as np
import pandas as pd
import pytest

from core.errors import FoldwiseError
from core.evaluation.evaluate import evaluate
from core.examples import EXAMPLES
from core.pipeline.dataset import dataset_of
from tests.history.tables import START, history, log
from tests.support import example, prepared, read, step

TIMED = {"day": "time"}


def test_on_noise_it_scores_at_chance_though_rows_share_their_instants_outcome():
    random, scores = np.random.default_rng(0), []
    for _ in range(3):
        visits = pd.MultiIndex.from_product([[f"u{n}" for n in range(150)], range(8)], names=["user", "day"]).to_frame()
        visits = visits.assign(
            day=START + pd.to_timedelta(visits.day, "D"), y=random.choice(["no", "yes"], len(visits))
        )
        rows = pd.concat([visits] * 2).sample(frac=1, random_state=0)
        steps = [history(name=gives, gives=gives, column="y") for gives in ("mean", "sum", "last")]
        made = {"target": "y", "roles": TIMED | {"user": "ignore"}, "table": steps, "cv": {"folds": 3}}
        dataset, recipe = prepared(read(rows), **made, model={"kind": "tree", "params": {"max_depth": 4}})
        assert list(dataset.types) == ["mean", "sum", "last"]
        scores.append(evaluate(dataset, recipe).cv("roc_auc").mean)
    assert np.mean(scores) == pytest.approx(0.5, abs=0.03)


def test_it_finds_a_real_habit():
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"user": random.integers(100, size=3000), "day": random.integers(200, size=3000)})
    rows = rows.assign(
        y=random.normal(size=100)[rows.user] + random.normal(size=3000), user=rows.user.map("u{}".format)
    )
    made = {"target": "y", "roles": TIMED | {"user": "ignore"}, "table": [history(gives="mean", column="y")]}
    assert evaluate(*prepared(read(rows), **made)).cv("r2").mean > 0.35


BIG = step("compare", column="amount", value=20, name="big")


@pytest.mark.parametrize(
    ("fields", "params"),
    [
        ({"target": "y"}, {"gives": "mean", "column": "y"}),
        ({"target": "y"}, {"where": "[y] > 0"}),
        ({"target": "y", "roles": {"shop": "time"}}, {"gives": "mean", "column": "y"}),
        ({"target": "big"}, {"gives": "mean", "column": "amount"}),
        ({"target": "amount"}, {"gives": "mean", "column": "big"}),
        ({"target": "y", "too_late": ["amount"]}, {"gives": "mean", "column": "amount"}),
    ],
)
def test_it_needs_the_time_role_on_its_own_time_and_is_then_a_feature(fields, params):
    table, steps = read(log()), [BIG, history(**params)]
    with pytest.raises(FoldwiseError, match=r"Step 2 \(History\).*needs the time role on “day”"):
        prepared(table, table=steps, **fields)
    dataset, _ = prepared(table, table=steps, **fields | {"roles": TIMED})
    assert dataset.table.traced(["new"])[0] == ["user", "day"] and "new" in dataset.types


def test_it_follows_renamed_columns():
    steps = [
        history(gives="mean", column="y"),
        *(step("rename_column", column=n, name=n.upper()) for n in ("y", "day")),
    ]
    with pytest.raises(FoldwiseError, match="the target “Y” needs the time role on “DAY”"):
        prepared(read(log()), target="Y", table=steps)
    assert "new" in prepared(read(log()), target="Y", table=steps, roles={"DAY": "time"})[0].types


def test_the_target_as_a_key_makes_no_feature():
    assert "new" not in prepared(read(log()), target="item", table=[history(key=["item"])], roles=TIMED)[0].types


def coupons(*more, **params):
    made = EXAMPLES["coupons"].recipe()
    past = history(**{"key": ["User_id"], "time": "Date_received", "gives": "mean", "column": "used", **params})
    steps = [*made.table, *more, past]
    return dataset_of(example("coupons"), made.but(table=steps, roles=made.roles | {"Date_received": "time"}))


def test_the_delay_must_cover_the_time_that_an_outcome_takes():
    with pytest.raises(FoldwiseError, match="at least 15, since it takes so many days to tell “used”"):
        coupons(delay=14)
    assert "new" in coupons(delay=15).types
    with pytest.raises(FoldwiseError, match="“Date” comes up to so many days after “Date_received”"):
        coupons(gives="count", column="Date", delay=15)
    with pytest.raises(FoldwiseError, match="a history up to then gives it away"):
        coupons(gives="count", column=None, time="Date")
    with pytest.raises(FoldwiseError, match="must take the rows at their own time"):
        coupons(other_time="Date", delay=15)
    with pytest.raises(FoldwiseError, match="at least 7, since the split leaves that gap"):
        prepared(read(log()), target="y", table=[history(gives="mean", column="y")], roles=TIMED, split={"gap": 7})


def test_an_outcome_that_a_formula_makes_of_a_later_date_needs_a_delay():
    rows = log(gaps=0).assign(paid=lambda each: each.day + pd.to_timedelta(each.index % 9, "D"))
    steps = [step("days_between", start="day", end="paid", name="wait"), history(gives="mean", column="wait")]
    with pytest.raises(FoldwiseError, match="computed from “paid”, which comes after “day”"):
        prepared(read(rows), target="wait", table=steps, roles=TIMED)


def test_purchases_count_from_their_own_date_with_no_delay():
    dataset = coupons(gives="count", column=None, other_time="Date")
    assert dataset.table.traced(["new"])[0] == ["User_id", "Date_received"] and dataset.table.frame["new"].max() > 1

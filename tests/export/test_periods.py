"""Later rows have not drifted for being later."""

import numpy as np
import pandas as pd
import pytest

from core.export.scoring.score import score_source
from core.figures.drift import drift
from core.table.source import Source
from tests.support import bundle_of, read, recipe, step


def orders(start, days, rows=300):
    random = np.random.default_rng(days)
    day = pd.Timestamp(start) + pd.to_timedelta(random.integers(days, size=rows), "D")
    spend = random.normal(50, 10, rows).round(2)
    times = {"ordered": day, "year": day.year, "month": day.month, "tick": (day - pd.Timestamp("2000")).days}
    return pd.DataFrame(times | {"spend": spend, "tip": (spend / 10 + random.normal(size=rows)).round(2)})


@pytest.fixture(scope="module")
def shipped():
    table = [step("rename_column", column="tick", name="clock")]
    made = recipe(target="tip", table=table, roles={"clock": "time"}, also_features=["clock"], cv={"folds": 2})
    return bundle_of(read(orders("2023-01-01", 365, 600)), made.but(steps=[step("encode_dates")])).shipped


def scored(shipped, frame):
    return score_source(shipped, Source("new.csv", frame.to_csv(index=False).encode()))


def moved(found):
    return set(found.drift["column"][found.drift["verdict"] == "moved"])


@pytest.mark.parametrize("start", ["2024-01-01", "2026-06-01", "2023-01-01"])
def test_a_later_month_or_one_of_trainings_is_no_drift(shipped, start):
    found = scored(shipped, orders(start, 30))
    verdicts = dict(zip(found.drift["column"], found.drift["verdict"], strict=True))
    assert [verdicts[name] for name in ("ordered", "tick", "month", "spend")] == [*["another period"] * 3, "stable"]
    assert set(found.warnings) == set(found.routine)
    assert "No column has moved far. Another period" in drift(found.drift).sentence


def test_gaps_a_time_before_training_and_the_other_columns_still_show(shipped):
    rows = orders("2024-01-01", 30)
    assert moved(scored(shipped, rows.assign(spend=rows["spend"] + 15))) == {"spend"}
    assert moved(scored(shipped, rows.assign(ordered=rows["ordered"].where(rows.index % 3 == 0)))) == {"ordered"}
    assert moved(scored(shipped, rows.assign(ordered=pd.Timestamp("2099-12-31")))) == {"ordered"}
    early = scored(shipped, orders("2019-03-01", 30))
    assert moved(early) == {"ordered", "tick", "year"}
    assert "“tick” lies far outside its training range" in " ".join(early.warnings)


def test_with_no_date_and_no_time_role_a_year_is_a_number_like_any_other():
    plain = bundle_of(read(orders("2020-01-01", 1000).drop(columns="ordered")), recipe(target="tip", cv={"folds": 2}))
    assert moved(scored(plain.shipped, orders("2024-01-01", 30))) == {"year", "month", "tick"}

"""Ten history features on the coupon table, against a careful pandas script that gives the same numbers."""

import tracemalloc
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.coupons import ROWS
from benchmarks.timing import at_most, side_by_side
from core.examples.coupons import coupons_csv
from core.pipeline.table_phase import run_table_phase
from core.recipe.recipe import Recipe, Step
from core.table.read import read_table
from core.table.source import Source
from core.table.table import Table

TIME, USER, SHOP = "Date_received", ["User_id"], ["Merchant_id"]
USED = Step(kind="within_days", params={"start": TIME, "end": "Date", "name": "used"})
FEATURES: dict[str, dict[str, Any]] = {
    "user_count": {"key": USER},
    "user_count_30": {"key": USER, "days": 30},
    "user_since": {"key": USER, "gives": "since_last"},
    "user_used": {"key": USER, "gives": "mean", "column": "used", "delay": 15},
    "user_distance_30": {"key": USER, "gives": "mean", "column": "Distance", "days": 30},
    "user_farthest": {"key": USER, "gives": "max", "column": "Distance"},
    "shop_count_7": {"key": SHOP, "days": 7},
    "shop_used_30": {"key": SHOP, "gives": "mean", "column": "used", "days": 30, "delay": 15},
    "pair_count": {"key": [*USER, *SHOP]},
    "pair_used": {"key": [*USER, *SHOP], "gives": "sum", "column": "used", "delay": 15},
}


def ours(table: Table) -> pd.DataFrame:
    steps = [Step(kind="history", params={"name": name, "time": TIME, **params}) for name, params in FEATURES.items()]
    return run_table_phase(table, Recipe(table=(USED, *steps))).frame[list(FEATURES)]


def by_hand(table: Table) -> pd.DataFrame:
    """One sort by time. For each key, running totals by day, which `merge_asof` looks up at a window's two ends."""
    rows = table.frame.dropna(subset=TIME).sort_values(TIME, kind="stable")
    rows["used"] = (rows["Date"] - rows[TIME]).dt.days.between(0, 15).astype(float)
    found: dict[str, pd.Series] = {}
    for key in (USER, SHOP, [*USER, *SHOP]):
        rows["key"] = rows.groupby(key, sort=False).ngroup()
        totals = {"n": ("used", "size"), "used": ("used", "sum")}
        if key == USER:
            totals |= {"far": ("Distance", "sum"), "measured": ("Distance", "count"), "most": ("Distance", "max")}
        daily = rows.groupby([TIME, "key"], sort=False).agg(**totals).reset_index()
        sums = [name for name in totals if name != "most"]
        daily[sums] = daily.groupby("key", sort=False)[sums].cumsum()
        if key == USER:
            daily["most"] = daily["most"].fillna(-1).groupby(daily["key"], sort=False).cummax().replace(-1, np.nan)
        before = partial(_before, rows, daily.assign(last=daily[TIME]), sums)
        now = before(0)
        if key == USER:
            month, known = now[sums] - before(30)[sums], before(15)
            found |= {"user_count": now.n, "user_count_30": month.n, "user_since": (rows[TIME] - now["last"]).dt.days}
            found |= {"user_used": known.used / known.n, "user_distance_30": month.far / month.measured}
            found["user_farthest"] = now.most
        elif key == SHOP:
            month = before(15)[sums] - before(45)[sums]
            found |= {"shop_count_7": now.n - before(7).n, "shop_used_30": month.used / month.n}
        else:
            found |= {"pair_count": now.n, "pair_used": before(15).used}
    return pd.DataFrame(found, dtype=float).reindex(table.frame.index)


def _before(rows: pd.DataFrame, daily: pd.DataFrame, sums: list[str], days: int) -> pd.DataFrame:
    ends = pd.DataFrame({"key": rows["key"], TIME: (rows[TIME] - pd.Timedelta(days=days)).astype(daily[TIME].dtype)})
    found = pd.merge_asof(ends, daily, on=TIME, by="key", allow_exact_matches=False).set_axis(rows.index)
    return found.fillna(dict.fromkeys(sums, 0))


def _peak(work: Callable[[], object]) -> float:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main() -> None:
    table, tenth = (read_table(Source("coupons.csv", coupons_csv(rows))) for rows in (ROWS, ROWS // 10))
    pd.testing.assert_frame_equal(ours(table), by_hand(table))
    at_most("Ten features, against pandas", side_by_side(partial(ours, table), partial(by_hand, table)), 1)
    size = table.frame.memory_usage(deep=True).sum() / 1e6
    at_most("Their peak memory, against the table's", (_peak(partial(ours, table)), size), 3, "MB")
    at_most(
        "Their peak memory, against pandas'", (_peak(partial(ours, table)), _peak(partial(by_hand, table))), 1, "MB"
    )
    at_most("Ten times the rows", side_by_side(partial(ours, table), partial(ours, tenth)), 12)

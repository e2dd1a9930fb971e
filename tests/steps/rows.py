"""A small table with every kind of column, and gaps."""

import numpy as np
import pandas as pd

from tests.support import step

# What an entry needs beyond its defaults to apply to the table below, and why.
SETTINGS = {
    "drop_columns": step("drop_columns", ["weight"]),  # by default it would drop them all
    # These have no sensible default column or formula.
    "formula": step("formula", expression="ifelse([member], [size] / [weight], to_number([colour]))"),
    "arithmetic": step("arithmetic", column="size", other="weight"),
    "compare": step("compare", column="size", value=8),
    "date_parts": step("date_parts", column="day", parts=["year", "weekday", "weekend", "hour", "month_cycle"]),
    "days_between": step("days_between", start="day", end="paid"),
    "within_days": step("within_days", start="day", end="paid"),
    "text_part": step("text_part", column="colour", separator="."),
    "discount_rate": step("discount_rate", column="colour"),
    "merge_levels": step("merge_levels", column="colour", levels=["red", "3"], into="warm"),
    "rename_column": step("rename_column", column="remark", name="comment"),
    "lag": step("lag", column="size", order_by="day", within="colour"),
    "history": step("history", key=["colour"], time="day", column="age", value="30", days=60),
    "filter_rows": step("filter_rows", column="colour", levels=["red", "blue", "3"]),
    "filter_by_formula": step("filter_by_formula", expression="[age] > 10"),
    "select_forest": step("select_forest", n_estimators=10),  # for speed
    "cut": step("cut", edges=[8, 30]),
    "interpolate": step("interpolate", order_by="day"),  # so that the order does not depend on which rows are scored
}
ELSEWHERE = {
    "umap": "it compiles for a minute in each process and adds a requirement; see test_umap.py",
    "join": "it needs a second file; see tests/history/",
}


def make_rows(count=90, seed=0):
    random = np.random.default_rng(seed)
    size = random.gamma(4, 2, count).round(2) + 1
    frame = pd.DataFrame(
        {
            "size": size,
            "weight": (size * 3 + random.gamma(2, 2, count)).round(1),
            "age": random.integers(1, 70, count),
            "colour": random.choice(["red", "green", "blue", "3", "0.9"], count),
            "member": random.choice([True, False], count),
            "day": (pd.Timestamp("2024-01-01") + pd.to_timedelta(random.permutation(count) * 3, "D")).strftime(
                "%Y-%m-%d"
            ),
            "remark": [
                " ".join(random.choice(["good", "bad", "late", "very", "box", "fine", "torn"], 6)) for _ in size
            ],
        }
    )
    frame = frame.mask(random.random(frame.shape) < [0.08, 0.08, 0, 0.08, 0.05, 0, 0.05])
    frame["paid"] = (pd.to_datetime(frame["day"]) + pd.to_timedelta(random.integers(30, size=count), "D")).astype(str)
    amount = (size + random.normal(0, 2, count)).round(2)
    return frame.assign(amount=amount, label=np.select([amount > 11, amount > 7], ["high", "mid"], "low"))

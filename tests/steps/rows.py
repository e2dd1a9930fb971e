"""A small table with every kind of column, and gaps."""

import numpy as np
import pandas as pd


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

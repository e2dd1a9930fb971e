"""Tables with known groups, and the segments of a table."""

import numpy as np
import pandas as pd

from core.segments.found import segments_of
from core.segments.survey import survey
from tests.support import prepared, raw_example, read, step

PENGUINS = raw_example("penguins")
SPECIES = PENGUINS.pop("species")


def customers(count=300, seed=0):
    """Three kinds of customer, in columns of every kind and of very different sizes, with gaps."""
    random = np.random.default_rng(seed)
    kind = random.choice(3, count, p=[0.5, 0.3, 0.2])
    days = np.array([900, 100, 500])[kind] + random.normal(0, 60, count)
    rows = pd.DataFrame(
        {
            "age": (np.array([24, 68, 45])[kind] + random.normal(0, 3, count)).round(),
            "spend": (np.array([2e4, 3e4, 9e4])[kind] + random.normal(0, 5e3, count)).round(),
            "plan": np.where(random.random(count) < 0.9, np.array(["free", "basic", "pro"])[kind], "basic"),
            "joined": (pd.Timestamp("2020-01-01") + pd.to_timedelta(days.round(), "D")).strftime("%Y-%m-%d"),
            "remark": [" ".join(random.choice(["good", "bad", "late", "very", "box", "torn"], 7)) for _ in kind],
        }
    )
    return rows.mask(random.random(rows.shape) < [0.03, 0, 0.05, 0, 0]), kind


CUSTOMERS, KINDS = customers()


def found_in(rows, kind="kmeans", columns="all", fields=None, **params):
    dataset, made = prepared(read(rows), steps=[step(kind, columns, **params)], **fields or {})
    return segments_of(dataset, made.but(steps=()), made.steps[0])


def survey_of(rows):
    return survey(*prepared(read(pd.DataFrame(rows).add_prefix("x"))), "all")

"""Trips whose lateness follows mostly from a delay that is not known beforehand."""

import numpy as np
import pandas as pd

from core.table.source import Source


def trips(rows=200):
    random = np.random.default_rng(0)
    found = pd.DataFrame(random.normal(size=(rows, 3)).round(3), columns=["delay", "length", "noise"])
    return found.assign(late=(3 * found["delay"] + 2.2 * found["length"] + random.normal(size=rows)).round(3))


def source(rows):
    return Source("trips.csv", rows.to_csv(index=False).encode())

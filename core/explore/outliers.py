"""The bounds past which a value counts as an outlier."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.explore.distribution import finite
from core.portable.outliers import bounds
from core.table.table import Table

RULES = {"iqr": "IQR", "sigma": "3σ", "mad": "MAD"}


@dataclass(frozen=True)
class Outliers:
    by_column: pd.DataFrame
    """Each column's bounds and how many values lie past each, the most first."""
    rows: np.ndarray
    """The positions of the rows with any, the farthest out first."""
    farthest: str | None = None
    """The column in which the first of them lies so far out."""


def find_outliers(table: Table, columns: list[str], rule: str, factor: float | None = None) -> Outliers:
    farthest, found, reaches = np.zeros(table.rows), [], {}
    for name in columns:
        values = table.frame[name].to_numpy()
        low, high = bounds(finite(table.frame[name]), rule, factor)
        known = np.isfinite(values)
        below, above = known & (values < low), known & (values > high)
        out = below | above
        if out.any():
            distances = np.maximum(low - values[out], values[out] - high) / (high - low)
            farthest[out], reaches[name] = np.maximum(farthest[out], distances), distances.max()
        found.append((name, low, high, int(below.sum()), int(above.sum()), int(out.sum())))
    frame = pd.DataFrame(found, columns=["column", "lower bound", "upper bound", "below", "above", "outliers"])
    rows = np.flatnonzero(farthest)
    return Outliers(
        frame.sort_values("outliers", ascending=False, kind="stable", ignore_index=True),
        rows[np.argsort(-farthest[rows], kind="stable")],
        max(reaches, key=reaches.__getitem__, default=None),
    )

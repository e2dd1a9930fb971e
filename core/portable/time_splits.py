"""Splits in which only the past trains. Rows of the same time stay together."""

from itertools import pairwise

import numpy as np
import pandas as pd
from sklearn.model_selection import TimeSeriesSplit


def moments(column: pd.Series) -> np.ndarray:
    """Dates as days."""
    return ((column - column.min()) / pd.Timedelta(days=1) if column.dtype.kind == "M" else column).to_numpy()


def hold_out_latest(times: np.ndarray, test_size: float) -> tuple[np.ndarray, np.ndarray]:
    order = np.argsort(times, kind="stable")
    cut = times[order[min(int(len(times) * (1 - test_size)), len(times) - 1)]]
    past = (times[order] < cut) | (times[order] == times.min())
    return order[past], order[~past]


def forward_folds(times: np.ndarray, count: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each block starts where TimeSeriesSplit would start it, moved back so that equal times stay together."""
    order = np.argsort(times, kind="stable")
    times = times[order]
    starts = [block[0] for _, block in TimeSeriesSplit(count).split(times)]
    edges = [*sorted(set(np.searchsorted(times, times[starts]).tolist()) - {0}), len(times)]
    return [(order[:a], order[a:b]) for a, b in pairwise(edges)]


def kept_apart(
    past: np.ndarray, later: np.ndarray, times: np.ndarray, gap: float, groups: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Without the past rows that lie within the gap, or whose group comes again later."""
    if gap:
        past = past[times[past] < times[later].min() - gap]
    if groups is not None:
        past = past[~np.isin(groups[past], groups[later])]
    return past, later

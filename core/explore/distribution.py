"""How one column's numbers are spread."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.explore.drawable import scaled, unscaled

MOST_OUTLIERS_DRAWN = 50
QQ_POINTS = 400
SHIFTED, MOVED = 0.1, 0.25
"""The usual bounds on the population stability index."""
ANOTHER_PERIOD = "another period"
"""The verdict on a date that differs from training only as time goes by."""


@dataclass(frozen=True)
class Box:
    rows: int
    q1: float
    median: float
    q3: float
    low: float
    high: float
    """The whiskers end at the last values within 1.5 interquartile ranges of the box."""
    mean: float
    outliers: int
    drawn: np.ndarray
    """Evenly chosen among the distinct outliers, the extremes included."""


@dataclass(frozen=True)
class Density:
    x: np.ndarray
    y: np.ndarray
    rows: int


@dataclass(frozen=True)
class Histogram:
    edges: np.ndarray
    counts: np.ndarray


@dataclass(frozen=True)
class QQ:
    normal: np.ndarray
    sample: np.ndarray
    slope: float
    intercept: float
    """Of the line through the quartiles, on the scale of the axis."""


def finite(column: pd.Series) -> np.ndarray:
    values = column.to_numpy(float)
    return values[np.isfinite(values)]


def box(values: np.ndarray, log: bool = False, most_drawn: int = MOST_OUTLIERS_DRAWN) -> Box | None:
    """With `log`, the whiskers' reach is measured on that scale."""
    if not len(values):
        return None
    ordered = np.sort(values)
    # np.quantile's default, read straight off the sorted values
    q1, median, q3 = (_quantile(ordered, share) for share in (0.25, 0.5, 0.75))
    low, high = scaled(np.array([q1, q3]), log)
    fences = unscaled(np.array([low - 1.5 * (high - low), high + 1.5 * (high - low)]), log)
    start = np.searchsorted(ordered, min(fences[0], q1), side="left")
    stop = np.searchsorted(ordered, max(fences[1], q3), side="right")
    beyond = np.concatenate([ordered[:start], ordered[stop:]])
    distinct = beyond[np.diff(beyond, prepend=-np.inf) > 0]
    drawn = distinct[np.unique(np.linspace(0, len(distinct) - 1, min(len(distinct), most_drawn), dtype=int))]
    return Box(len(values), q1, median, q3, ordered[start], ordered[stop - 1], values.mean(), len(beyond), drawn)


def _quantile(ordered: np.ndarray, share: float) -> float:
    whole, part = divmod(share * (len(ordered) - 1), 1)
    return float(np.quantile(ordered[int(whole) : int(whole) + 2], part))


def density(values: np.ndarray, smoothing: float = 1.0) -> Density | None:
    """A Gaussian kernel estimate by FFT, with Scott's bandwidth as in SciPy. None if the values do not vary."""
    from statsmodels.nonparametric.kde import kdensityfft

    if len(values) < 2 or not (span := np.ptp(values)):
        return None
    bandwidth = values.std(ddof=1) * len(values) ** -0.2 * smoothing
    if not np.isfinite(span / bandwidth):  # near the largest float
        return None
    # A far outlier stretches the grid; it needs enough points within one bandwidth all the same.
    points = int(np.clip(24 * span / bandwidth, 4096, 2**20))
    y, x, _ = kdensityfft(values, bw=bandwidth, gridsize=points, cut=4)
    return Density(x, np.maximum(y, 0), len(values))


def histogram(values: np.ndarray, bins: int | None = None, log: bool = False, rows: int | None = None) -> Histogram:
    edges = bin_edges(values, bins, log, rows)
    return Histogram(edges, np.histogram(values, edges if log else len(edges) - 1, (edges[0], edges[-1]))[0])


def bin_edges(values: np.ndarray, bins: int | None = None, log: bool = False, rows: int | None = None) -> np.ndarray:
    """Without `bins`, their number follows from `rows`, which is usually the number of values."""
    if not len(values):
        return np.array([0.0, 1.0])
    low, high = values.min(), values.max()
    if not log and bins is None and high - low <= 60 and abs(high) < 1e15 and not np.any(values > np.floor(values)):
        return np.linspace(low - 0.5, high + 0.5, int(high - low) + 2)  # one for each whole number
    if high - low < 1e-12 * abs(high):  # too close for floats to tell bins apart
        return np.array([low - abs(low) * 0.01, high + abs(high) * 0.01])
    bins = bins or _usual_bins(rows or len(values))
    return np.geomspace(low, high, bins + 1) if log else np.histogram_bin_edges(np.array([low, high]), bins)


def _usual_bins(rows: int) -> int:
    return int(np.clip(2 * rows ** (1 / 3), 5, 80))


def qq(values: np.ndarray, points: int = QQ_POINTS, log: bool = False) -> QQ:
    """Order statistics against a normal's quantiles at i / (n + 1), evenly spaced along the normal axis."""
    from scipy.stats import norm

    ordered, rows = np.sort(values), len(values)
    ranks = np.arange(1, rows + 1)
    if rows > points:
        reach = norm.ppf(rows / (rows + 1))
        ranks = np.unique(np.rint(norm.cdf(np.linspace(-reach, reach, points)) * (rows + 1)).astype(int))
    q1, q3 = scaled(np.array([_quantile(ordered, 0.25), _quantile(ordered, 0.75)]), log)
    return QQ(norm.ppf(ranks / (rows + 1)), ordered[ranks - 1], (q3 - q1) / (2 * norm.ppf(0.75)), (q1 + q3) / 2)

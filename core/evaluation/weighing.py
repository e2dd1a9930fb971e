"""Statistics under row weights. With whole numbers, each gives what it would on rows repeated so many times."""

from typing import Any

import numpy as np

from core.pipeline.target import Target


def by_weight(target: Target) -> str:
    """What follows a share of the rows in a sentence."""
    return "" if target.weights is None else ", by weight"


def quantiles(values: np.ndarray, levels: Any, weights: np.ndarray | None) -> np.ndarray:
    """Interpolated, which NumPy's weighted ones are not. If a weight is under 1, the lightest row counts as one."""
    if weights is None:
        return np.quantile(values, levels)
    order = np.argsort(values)
    ends = np.cumsum(weights[order] / min(weights.min(), 1))
    place, beyond = np.divmod((ends[-1] - 1) * np.asarray(levels), 1)
    low, high = (values[order[np.searchsorted(ends[:-1], at, "right")]] for at in (place, place + 1))
    return low + (high - low) * beyond


def equally_weighted(values: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    """As many values again, spread as the weighted ones are."""
    return values if weights is None else quantiles(values, np.linspace(0, 1, len(values)), weights)


def correlation(x: np.ndarray, y: np.ndarray, weights: np.ndarray) -> float:
    with np.errstate(all="ignore"):
        (of_x, shared), (_, of_y) = np.cov(x, y, aweights=weights, ddof=0)
        return float(shared / np.sqrt(of_x * of_y)) if np.ptp(x) and np.ptp(y) else np.nan

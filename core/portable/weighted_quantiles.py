"""Quantiles of weighted values."""

from typing import Any

import numpy as np


def weighted_quantile(values: np.ndarray, shares: Any, weights: np.ndarray) -> Any:
    """For whole weights, `np.nanquantile` of the repeated values. A lighter row than 1 sets the unit in its place."""
    order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
    if not len(order):
        return np.full(np.shape(shares), np.nan)
    ends, unit = np.cumsum(weights[order]), min(weights[order].min(), 1)
    places = np.maximum.accumulate(np.column_stack([ends - weights[order], ends - unit]).ravel())
    return np.interp(np.multiply(shares, places[-1]), places, values[order].repeat(2))

"""Filling gaps with the weighted mean, median or commonest value."""

from typing import Any

import numpy as np
import pandas as pd

from core.portable.weighted_quantiles import weighted_quantile


def weighted_fills(imputer: Any, X: pd.DataFrame, y: Any, weights: np.ndarray) -> Any:
    imputer.fit(X)
    for position, (_, column) in enumerate(X.items()):
        if (known := column.notna().to_numpy()).any():
            imputer.statistics_[position] = _fill(imputer.strategy, column.to_numpy()[known], weights[known])
    return imputer


def _fill(strategy: str, values: np.ndarray, weights: np.ndarray) -> Any:
    if strategy == "mean":
        return np.average(values, weights=weights)
    if strategy == "median":
        return weighted_quantile(values.astype(float), 0.5, weights)
    return pd.Series(weights).groupby(values).sum().idxmax()  # of several, the lowest

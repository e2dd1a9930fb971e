"""Stock transformers that learn quantiles, fitted on weighted rows."""

from typing import Any

import numpy as np
from scipy.sparse import issparse

from core.portable.weighted_quantiles import weighted_quantile


def _quantiles(X: Any, shares: Any, weights: np.ndarray) -> np.ndarray:
    """A row for each share."""
    columns = (each.toarray().ravel() for each in X.T.tocsr()) if issparse(X) else np.asarray(X, float).T
    return np.column_stack([weighted_quantile(column, shares, weights) for column in columns])


def weighted_quartiles(scaler: Any, X: Any, y: Any, weights: np.ndarray) -> Any:
    """Of a RobustScaler."""
    low, median, high = _quantiles(X, [0.25, 0.5, 0.75], weights)
    scaler.fit(X)
    scaler.center_ = median if scaler.with_centering else None
    scaler.scale_ = np.where(high - low < 10 * np.finfo(float).eps, 1, high - low) if scaler.with_scaling else None
    return scaler


def weighted_ranks(ranking: Any, X: Any, y: Any, weights: np.ndarray) -> Any:
    """Of a QuantileTransformer."""
    count = min(ranking.n_quantiles, max(len(weights), round(weights.sum())))
    quantiles = _quantiles(X, np.linspace(0, 1, count), weights)
    ranking.fit(X.iloc[np.arange(count) % len(X)])  # it keeps no more quantiles than it gets rows
    ranking.quantiles_ = np.maximum.accumulate(quantiles)
    return ranking


def weighted_knots(splines: Any, X: Any, y: Any, weights: np.ndarray) -> Any:
    """A SplineTransformer's own weighted quantiles are not those of repeated rows."""
    knots = _quantiles(X, np.linspace(0, 1, splines.n_knots), weights)
    return splines.fit(X.iloc[np.zeros(len(knots), int)] * 0.0 + knots)  # as rows, these are their own quantiles

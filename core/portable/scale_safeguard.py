"""Fitting a model of distances or variances so that no column is lost to floating point."""

from typing import Any

import numpy as np
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from core.portable.column_sizes import behind, on_dense, size_and_span
from core.portable.weighted_fit import fit_weighted


def remote_columns(X: Any, slack: float = 1) -> np.ndarray:
    """So far from 0 that distances, which are worked out from squares, keep too few digits."""
    size, span = size_and_span(X)
    return size * slack > np.maximum(1e6, 100 * span)


def fit_centred(estimator: Any, X: Any, y: Any, weights: Any) -> Any:
    centred = "centred", on_dense(X, StandardScaler(with_std=False)), remote_columns(X)
    return fit_weighted(behind([centred], estimator, X), X, y, weights)


def drowns_a_column(X: Any, slack: float = 1) -> bool:
    """Naive Bayes adds 1e-9 of the largest variance to every other, which may be more than a narrow column has."""
    span = size_and_span(X)[1]
    return bool(span.max() * slack > 3e4 * span[span > 0].min(initial=np.inf))


def fit_standardised(estimator: Any, X: Any, y: Any, weights: Any) -> Any:
    model = make_pipeline(StandardScaler(), estimator) if drowns_a_column(X) else estimator
    return fit_weighted(model, X, y, weights)

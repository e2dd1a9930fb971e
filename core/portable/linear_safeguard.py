"""Fitting a linear model so that no column is lost to floating point."""

from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MaxAbsScaler, StandardScaler

from core.portable.column_sizes import behind, on_dense, size_and_span
from core.portable.weighted_fit import fit_weighted


def ill_scaled(X: Any, penalty: float, descends: bool, slack: float = 1) -> np.ndarray:
    """Without a penalty a narrow column counts as much as any. A descent takes a year for the intercept, and stops."""
    size, span = size_and_span(X)
    narrow = (span > 0) & (span < 0.01) & (penalty == 0)
    uneven = size.max() * slack > 1e4 * span[narrow].min(initial=1)
    remote = descends and (size * slack > 20 * span)[size > 10].any()
    return (narrow | (size > 10)) & (uneven or remote)


def fit_linear(estimator: Any, X: Any, y: Any, weights: Any, penalty: float, intercept: bool, solver: str) -> Any:
    """On columns of like size. The solver is "least squares", "descent" or "eigen"."""
    if not (chosen := ill_scaled(X, penalty, solver == "descent")).any():
        return fit_weighted(estimator, X, y, weights)
    moments, span, dense = StandardScaler(with_mean=False).fit(X), size_and_span(X)[1], not sparse.issparse(X)
    # A sparse column that lies far from 0 has few zeros to lose.
    shifted = chosen & intercept & (dense or moments.mean_**2 > moments.var_)
    spread = np.sqrt(moments.var_ + np.where(shifted, 0, moments.mean_) ** 2) * (span > 0)
    # Under a penalty, a column stays so wide that its coefficient shrinks by no more than about 1 in 25,000.
    # As a power of 4, that width also suits a refit on more or fewer rows.
    rows = len(y) if weights is None else weights.sum()
    width = 4 ** np.round(np.log2(max(300 * np.sqrt(penalty / rows), 1)) / 2)
    scaled = chosen & (spread > (width if penalty else 0))

    if solver == "least squares" and dense and (penalty or span.max() < 1e9 * span[span > 0].min(initial=1)):
        # A plain refit copes with these, so the model needs no scaler, and keeps coefficients in the columns' units.
        unit = np.maximum(spread / (100 * width), 1) if penalty else spread  # a direct solver takes wider columns
        shift, unit = moments.mean_ * shifted, np.where(scaled, unit, 1)
        fit_weighted(estimator, (X - shift) / unit, y, weights)
        estimator.coef_ = estimator.coef_ / unit
        estimator.intercept_ = estimator.intercept_ - estimator.coef_ @ shift
        return estimator
    widen = FunctionTransformer(partial(np.multiply, float(width)))
    unshifted = StandardScaler(with_mean=False) if intercept else MaxAbsScaler()
    parts = [
        ("standardised", on_dense(X, StandardScaler(), widen), shifted & scaled),
        ("centred", on_dense(X, StandardScaler(with_std=False)), shifted & ~scaled),
        ("scaled", make_pipeline(unshifted, widen), scaled & ~shifted),
    ]
    return fit_weighted(behind(parts, estimator, X), X, y, weights)

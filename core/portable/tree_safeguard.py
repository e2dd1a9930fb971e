"""Fitting trees so that no column is lost to floating point."""

import warnings
from itertools import groupby
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import is_regressor
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import QuantileTransformer, StandardScaler

from core.portable.column_sizes import on_dense, size_and_span
from core.portable.weighted_fit import fit_weighted


def blurred_columns(X: Any, slack: float = 1) -> np.ndarray:
    """A tree takes values as equal if they are so in float32, or lie within 1e-7. These would lose one in five."""
    some = getattr(X, "iloc", X)[:: -(-X.shape[0] // 1000)]
    size, span = size_and_span(some)
    # Of a wide matrix, only the columns that could be at risk are made dense.
    suspects = (span > 0) & ((span < 1e-3) | (size > 100) | (not sparse.issparse(X)))
    values = some[:, suspects].toarray() if sparse.issparse(X) else np.asarray(some, float)[:, suspects]
    values = np.sort(values, axis=0)
    gaps, sizes = np.diff(values, axis=0), np.abs(values[1:])
    distinct = gaps > np.where(values[1:] % 1, 1e-12 * sizes, 0)  # 0.1 + 0.2 and 0.3 are not
    lost = distinct & (np.diff(values.clip(-3e38, 3e38).astype(np.float32), axis=0) <= 1e-7)
    suspects[suspects] = (lost.sum(axis=0) * 5 * slack > distinct.sum(axis=0)) | (size[suspects] > 3e38)
    return suspects


def is_faint(y: Any, slack: float = 1) -> bool:
    """Whether a tree, which sums squares, would take the differences in this target for rounding."""
    return bool(0 < np.ptp(y) < 1e-5 * slack * max(np.abs(y).max(), 1))


def _ranking_in_place(X: Any, chosen: np.ndarray) -> ColumnTransformer:
    """The columns keep their order, by which a seeded tree draws them."""
    starts = [next(run) for _, run in groupby(range(len(chosen)), chosen.__getitem__)]
    ranks = on_dense(X, QuantileTransformer(subsample=None))
    parts = [
        (f"from-{start}", ranks if chosen[start] else "passthrough", slice(start, stop))
        for start, stop in zip(starts, [*starts[1:], None], strict=True)
    ]
    return ColumnTransformer(parts, sparse_threshold=1)


def fit_trees(estimator: Any, X: Any, y: Any, weights: Any) -> Any:
    """On the ranks of the columns that a tree would blur. It needs only their order."""
    model = estimator
    if is_regressor(estimator) and is_faint(y):
        model = TransformedTargetRegressor(estimator, transformer=StandardScaler(), check_inverse=False)
    if (chosen := blurred_columns(X)).any():
        model = make_pipeline(_ranking_in_place(X, chosen), model)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "n_quantiles")  # fewer rows simply give fewer
        # A forest looks up the weight of the label "1" under the number 1, and fails. The rows' weights give the same.
        if weights is None and getattr(estimator, "class_weight", None):
            weights = np.ones(len(y))
        return fit_weighted(model, X, y, weights)

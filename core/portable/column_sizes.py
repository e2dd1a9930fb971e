"""Measuring columns, and putting a transformer of some of them before a model."""

import re
from operator import methodcaller
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer


def size_and_span(X: Any) -> tuple[np.ndarray, np.ndarray]:
    """Each column's largest size and its range. A range that is mere rounding counts as none."""
    if sparse.issparse(X):
        low, high = X.min(axis=0).toarray().ravel(), X.max(axis=0).toarray().ravel()
    else:
        low, high = np.fmin.reduce(values := np.asarray(X, float)), np.fmax.reduce(values)
    size, span = np.nan_to_num([np.maximum(-low, high), high - low])
    return size, np.where(span > np.maximum(1e-15 * size, 1e-13 * min(span.max(), 1)), span, 0)


def on_dense(X: Any, *transformers: Any) -> Any:
    """These in turn, after making their columns dense if X is sparse."""
    first = [FunctionTransformer(methodcaller("toarray"))] if sparse.issparse(X) else []
    return make_pipeline(*first, *transformers)


def behind(parts: list[tuple[str, Any, np.ndarray]], estimator: Any, X: Any) -> Any:
    """The estimator, after each transformer on the columns of its mask. A refit finds a frame's by name."""

    def selector(chosen: np.ndarray) -> Any:
        if not hasattr(X, "columns"):
            return np.flatnonzero(chosen).tolist()
        return make_column_selector(rf"^(?:{'|'.join(map(re.escape, X.columns[chosen]))})\Z")

    used = [(name, transformer, selector(chosen)) for name, transformer, chosen in parts if chosen.any()]
    if not used:
        return estimator
    return make_pipeline(ColumnTransformer(used, remainder="passthrough", sparse_threshold=1), estimator)

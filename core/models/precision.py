"""Fitting so that no column is lost to floating point. A table with no column at risk is fitted as it is.

`train.py` carries these functions, and what they return is made of scikit-learn parts alone.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone, is_regressor
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import QuantileTransformer, StandardScaler
from sklearn.utils.class_weight import compute_sample_weight

from core.parts import calling

_SLACK = 10
"""A fold may be at risk where all the training rows are not quite, so `needed` is so many times as wary."""


@dataclass(frozen=True)
class Safeguard:
    fit: Callable[[Any, Any, Any], Any]
    """From an unfitted estimator, X and y, the fitted model."""
    needed: Callable[[Any, Any], bool | np.bool]
    """From X and y, whether `fit` may differ from the estimator's own on some of these rows."""
    magnifies: bool = False
    """Whether it widens narrow columns."""


def _extent(X: Any) -> tuple[np.ndarray, np.ndarray]:
    """Each column's largest size and its range. A range that is mere rounding counts as none."""
    if sparse.issparse(X):
        low, high = X.min(axis=0).toarray().ravel(), X.max(axis=0).toarray().ravel()
    else:
        low, high = np.fmin.reduce(values := np.asarray(X, float)), np.fmax.reduce(values)
    size, span = np.nan_to_num([np.maximum(-low, high), high - low])
    return size, np.where(span > np.maximum(1e-15 * size, 1e-13 * min(span.max(), 1)), span, 0)


def _behind(transformer: Any, chosen: np.ndarray, estimator: Any, X: Any) -> Any:
    """The estimator, after a transformer of the chosen columns. They keep their places."""
    if not chosen.any():
        return estimator
    if sparse.issparse(X):
        transformer = make_pipeline(calling("toarray"), transformer)
    runs = [list(run) for _, run in groupby(range(len(chosen)), chosen.__getitem__)]
    parts = [
        (f"from-{run[0]}", clone(transformer) if chosen[run[0]] else "passthrough", slice(run[0], run[-1] + 1))
        for run in runs
    ]
    return make_pipeline(ColumnTransformer(parts, sparse_threshold=1), estimator)


def _ill_scaled(X: Any, penalty: float, descends: bool, slack: float = 1) -> np.ndarray:
    """Without a penalty a narrow column counts as much as any. A descent takes a year for the intercept, and stops."""
    size, span = _extent(X)
    narrow = (span > 0) & (span < 0.01) & (penalty == 0)
    uneven = size.max() * slack > 1e4 * span[narrow].min(initial=1)
    remote = descends and (size * slack > 20 * span)[size > 10].any()
    return (narrow | (size > 10)) & (uneven or remote)


def fit_linear(estimator: Any, X: Any, y: Any, penalty: float, intercept: bool, descends: bool) -> Any:
    """Fitted on columns of like size, and left with its coefficients in the columns' own units."""
    if not (chosen := _ill_scaled(X, penalty, descends)).any():
        return estimator.fit(X, y)
    moments = StandardScaler(with_mean=False).fit(X)
    # A sparse column that lies far from 0 has few zeros to lose.
    shift = moments.mean_ * (chosen & intercept & (not sparse.issparse(X) or moments.mean_**2 > moments.var_))
    spread = np.sqrt(moments.var_ + (moments.mean_ - shift) ** 2) * (_extent(X)[1] > 0)
    # Under a penalty, a column stays so wide that its coefficient shrinks by no more than about 1 in 100,000.
    unit = np.maximum(spread / max(300 * np.sqrt(penalty / len(y)), 1), 1) if penalty else spread
    unit = np.where(chosen & (unit > 0), unit, 1)
    if sparse.issparse(X):
        shifts = sparse.csr_matrix(np.ones((len(y), 1))) @ sparse.csr_matrix(shift)
        estimator.fit((X - shifts) @ sparse.diags(1 / unit), y)
    else:
        estimator.fit((X - shift) / unit, y)
    for each in getattr(estimator, "estimators_", [estimator]):
        each.coef_ = each.coef_ / unit
        each.intercept_ = each.intercept_ - each.coef_ @ shift
    return estimator


def for_linear(penalty: float, intercept: bool = True, descends: bool = False) -> Safeguard:
    """`penalty` weighs the squared coefficients against the summed loss. At infinity, no column changes its unit."""
    fit = partial(fit_linear, penalty=penalty, intercept=intercept, descends=descends)
    return Safeguard(fit, lambda X, y: _ill_scaled(X, penalty, descends, _SLACK).any(), magnifies=not penalty)


def _blurred(X: Any, slack: float = 1) -> np.ndarray:
    """A tree takes values as equal if they are so in float32, or lie within 1e-7. These would lose one in five."""
    some = getattr(X, "iloc", X)[:: -(-X.shape[0] // 1000)]
    size, span = _extent(some)
    # Of a wide matrix, only the columns that could be at risk are made dense.
    suspects = (span > 0) & ((span < 1e-3) | (size > 100) | (not sparse.issparse(X)))
    values = some[:, suspects].toarray() if sparse.issparse(X) else np.asarray(some, float)[:, suspects]
    values = np.sort(values, axis=0)
    gaps, sizes = np.diff(values, axis=0), np.abs(values[1:])
    distinct = gaps > np.where(values[1:] % 1, 1e-12 * sizes, 0)  # 0.1 + 0.2 and 0.3 are not
    lost = distinct & (np.diff(values.clip(-3e38, 3e38).astype(np.float32), axis=0) <= 1e-7)
    suspects[suspects] = (lost.sum(axis=0) * 5 * slack > distinct.sum(axis=0)) | (size[suspects] > 3e38)
    return suspects


def _faint(y: Any, slack: float = 1) -> bool:
    """Whether a tree, which sums squares, would take the differences in this target for rounding."""
    return bool(0 < np.ptp(y) < 1e-5 * slack * max(np.abs(y).max(), 1))


def fit_trees(estimator: Any, X: Any, y: Any) -> Any:
    """On the ranks of the columns that a tree would blur. It needs only their order."""
    model = estimator
    if is_regressor(estimator) and _faint(y):
        model = TransformedTargetRegressor(estimator, transformer=StandardScaler(), check_inverse=False)
    model = _behind(QuantileTransformer(n_quantiles=min(len(y), 1000), subsample=None), _blurred(X), model, X)
    if not getattr(estimator, "class_weight", None):
        return model.fit(X, y)
    # A forest looks up the weight of the label "1" under the number 1, and fails. The rows' own weights give the same.
    name = "sample_weight" if model is estimator else f"{model.steps[-1][0]}__sample_weight"
    estimator.set_params(class_weight=None)
    model.fit(X, y, **{name: compute_sample_weight("balanced", y)})
    estimator.set_params(class_weight="balanced")
    return model


def for_trees(weighted: bool) -> Safeguard:
    def needed(X: Any, y: np.ndarray) -> bool:
        numbered = weighted and y.dtype == object and any(any(map(str.isdigit, label)) for label in set(y))
        return bool(numbered or (y.dtype.kind == "f" and _faint(y, _SLACK)) or _blurred(X, _SLACK).any())

    return Safeguard(fit_trees, needed)


def _remote(X: Any, slack: float = 1) -> np.ndarray:
    """So far from 0 that distances, which are worked out from squares, keep too few digits."""
    size, span = _extent(X)
    return size * slack > np.maximum(1e6, 100 * span)


def fit_centred(estimator: Any, X: Any, y: Any) -> Any:
    return _behind(StandardScaler(with_std=False), _remote(X), estimator, X).fit(X, y)


FOR_DISTANCES = Safeguard(fit_centred, lambda X, y: _remote(X, _SLACK).any())


def _drowned(X: Any, slack: float = 1) -> bool:
    """Naive Bayes adds 1e-9 of the largest variance to every other, which may be more than a narrow column has."""
    span = _extent(X)[1]
    return bool(span.max() * slack > 3e4 * span[span > 0].min(initial=np.inf))


def fit_standardised(estimator: Any, X: Any, y: Any) -> Any:
    return _behind(StandardScaler(), (_extent(X)[1] > 0) & _drowned(X), estimator, X).fit(X, y)


FOR_VARIANCES = Safeguard(fit_standardised, lambda X, y: _drowned(X, _SLACK), magnifies=True)

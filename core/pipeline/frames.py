"""Handing a long frame to scikit-learn in the form in which it works fastest. The results are the same."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OneHotEncoder, TargetEncoder

from core.portable.weighted_steps import fit_step

_CELLS_IN_CACHE = 250_000


def picked(columns: Any, X: pd.DataFrame) -> list[str]:
    """The names that a list or a selector stands for."""
    return list(columns(X) if callable(columns) else columns)


def fit_on_codes(part: Any, outer: Any, X: pd.DataFrame, y: Any, weights: np.ndarray | None) -> Any:
    """`fit_transform`, with an encoder's columns as integers: it handles those all at once, and text a cell at a time.

    `outer` is the encoder, or the ColumnTransformer that holds it, within `part`.
    """
    holds = isinstance(outer, ColumnTransformer)
    planned = outer.transformers if holds else [("all", outer, X.columns)]
    resolved = [(name, each, picked(columns, X)) for name, each, columns in planned]
    encoded = {name: columns for name, each, columns in resolved if columns and _is_encoder(each)}
    as_codes, levels = _coded(X, [column for columns in encoded.values() for column in columns])
    if not encoded or any(re.search(r"=\d+$", name) for name in X.columns):  # which a code's own column would be called
        return fit_step(part, X, y, weights)
    if holds:
        outer.transformers = resolved  # a selector would take the codes for numbers
    done = fit_step(part, as_codes, y, weights)
    for name, columns in encoded.items():
        _relabel(outer.named_transformers_[name] if holds else outer, [levels[column] for column in columns])
    if holds:
        outer.transformers = planned
    return done if issparse(done) else done.set_axis(part.get_feature_names_out(), axis=1)


def _is_encoder(part: Any) -> bool:
    if isinstance(part, Pipeline):
        return list(part.named_steps) == ["transform", "names"] and _is_encoder(part[0])
    return isinstance(getattr(part, "estimator", part), OneHotEncoder | TargetEncoder)


def _relabel(part: Any, levels: list[np.ndarray]) -> None:
    if isinstance(part, Pipeline):
        _relabel(part[0], levels)
        part[1].fit(pd.DataFrame(columns=part[0].get_feature_names_out()))
    else:
        getattr(part, "fitted_", part).categories_ = levels


def _coded(X: pd.DataFrame, names: Sequence[str]) -> tuple[pd.DataFrame, dict[str, np.ndarray]]:
    """These columns as positions among their levels, and the levels in an encoder's own order: sorted, then the gap."""
    positions, found = np.empty((len(X), len(names)), dtype=np.intp, order="F"), []
    for at, name in enumerate(names):
        codes, seen = pd.factorize(X[name])
        levels, places = np.unique(np.asarray(seen, dtype=object), return_inverse=True)
        positions[:, at] = np.append(places, len(levels))[codes]
        found.append(np.append(levels, np.nan) if codes.min() < 0 else levels)
    as_codes = pd.DataFrame(positions, X.index, list(names), copy=False)
    return pd.concat([X.drop(columns=list(names)), as_codes], axis=1)[X.columns], dict(zip(names, found, strict=True))


def with_same_moments(X: pd.DataFrame) -> pd.DataFrame:
    """A few made-up rows with the mean and the covariance of all these, which is all that PCA learns from."""
    width, rows = X.shape[1], max(_CELLS_IN_CACHE // X.shape[1], 2000)
    near, sums, products = X.head(rows).to_numpy(float).mean(axis=0), np.zeros(width), np.zeros((width, width))
    for start in range(0, len(X), rows):
        part = X.iloc[start : start + rows].to_numpy(float) - near
        sums, products = sums + part.sum(axis=0), products + part.T @ part
    variances, axes = np.linalg.eigh((products - np.outer(sums, sums) / len(X)) / (len(X) - 1))
    spokes = (axes * np.sqrt(variances.clip(0) * (2 * width - 1) / 2)).T
    return pd.DataFrame(near + sums / len(X) + np.vstack([spokes, -spokes]), columns=X.columns)


def row_major(X: Any) -> Any:
    """A frame of numbers as one array. pandas would gather it by columns, and a model copy it again by rows."""
    if not isinstance(X, pd.DataFrame) or len(X) <= (rows := max(_CELLS_IN_CACHE // max(X.shape[1], 1), 2000)):
        return X
    if any(dtype.kind not in "fiub" for dtype in X.dtypes):  # a blend's members encode it themselves
        return X
    values = np.empty(X.shape)
    for start in range(0, len(X), rows):
        values[start : start + rows] = X.iloc[start : start + rows].to_numpy(float)
    return pd.DataFrame(values, X.index, X.columns, copy=False)

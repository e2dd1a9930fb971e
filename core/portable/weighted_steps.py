"""Handing row weights to every part of a step that takes them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import has_fit_parameter

from core.portable.learner import Learner


@dataclass(repr=False, eq=False)
class Weighted(Learner):
    """A stock transformer whose own `fit` takes no weights."""

    estimator: Any
    how: Callable[[Any, Any, Any, np.ndarray], Any]
    """From a copy of the estimator, X, y and the weights: that copy, fitted."""

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        estimator = clone(self.estimator)
        self.fitted_ = estimator.fit(X, y) if sample_weight is None else self.how(estimator, X, y, sample_weight)
        return self

    def fit_transform(self, X: Any, y: Any = None, sample_weight: Any = None) -> Any:
        return self.fit(X, y, sample_weight).transform(X)

    def set_output(self, *, transform: str | None = None) -> Self:
        self.estimator.set_output(transform=transform)
        return self


def fit_step(step: Any, X: Any, y: Any, weights: np.ndarray | None) -> Any:
    """As `step.fit_transform(X, y)`."""
    if weights is None:
        return step.fit_transform(X, y)
    match step:
        case Pipeline():
            for _, part in step.steps:
                X = X if part == "passthrough" else fit_step(part, X, y, weights)
            return X
        case ColumnTransformer(transformers=parts):
            step.transformers = [(name, _carrying(part, weights), columns) for name, part, columns in parts]
            X, step.transformers = step.fit_transform(X, y), parts
            step.transformers_ = [
                (name, part.estimator if isinstance(part, _Carrier) else part, columns)
                for name, part, columns in step.transformers_
            ]
            return X
        case StandardScaler():  # its test for a constant column takes the sum of the weights for the rows
            with np.errstate(invalid="ignore"):  # such a column's variance may round to below 0
                return step.fit_transform(X, y, sample_weight=weights / weights.mean())
        case _ if has_fit_parameter(step, "sample_weight"):
            return step.fit_transform(X, y, sample_weight=weights)
        case Learner() if hasattr(step, "adapt"):
            step.fitted_ = step.learn(X, y).set_output(transform="pandas")
            return fit_step(step.fitted_, X, y, weights)
    return step.fit_transform(X, y)


def _carrying(part: Any, weights: np.ndarray) -> Any:
    return part if isinstance(part, str) else _Carrier(part, weights)


@dataclass(repr=False, eq=False)
class _Carrier(Learner):
    """Takes the weights into a ColumnTransformer, which hands none to its parts."""

    estimator: Any
    weights: np.ndarray

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        self.fitted_ = self.estimator
        return fit_step(self.estimator, X, y, self.weights)

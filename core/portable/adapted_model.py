"""Fitting a model on whatever rows a fold has."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.dummy import DummyClassifier


def sampled_rows(y: np.ndarray, most: int, seed: int, classes: bool) -> np.ndarray:
    """At random, but with a row of every class."""
    order = np.random.default_rng(seed).permutation(len(y))
    firsts = np.unique(y[order], return_index=True)[1] if classes else np.arange(0)
    return np.sort(order[np.union1d(np.arange(min(most, len(y))), firsts)])


def fit_adapted(estimator: Any, X: Any, y: np.ndarray, safeguard: Any = None) -> Any:
    """Rows of one class predict that class, and there are no more neighbours than rows."""
    if is_classifier(estimator) and len(pd.unique(y)) < 2:
        return DummyClassifier().fit(X, y)
    if getattr(estimator, "n_neighbors", 0) > len(y):
        estimator.set_params(n_neighbors=len(y))
    return safeguard(estimator, X, y) if safeguard else estimator.fit(X, y)


class AdaptedModel(BaseEstimator):
    """Fits the estimator so, on at most `sample` rows, and keeps the plain result."""

    def __init__(self, estimator: Any, safeguard: Any = None, sample: int | None = None, seed: int = 0) -> None:
        self.estimator, self.safeguard, self.sample, self.seed = estimator, safeguard, sample, seed

    def fit(self, X: Any, y: Any) -> Self:
        y = np.asarray(y)
        if self.sample:
            rows = sampled_rows(y, self.sample, self.seed, is_classifier(self.estimator))
            X, y = getattr(X, "iloc", X)[rows], y[rows]
        self.fitted_ = fit_adapted(clone(self.estimator), X, y, self.safeguard)
        return self

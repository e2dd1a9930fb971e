"""Fitting a model on whatever rows a fold has."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.dummy import DummyClassifier

from core.portable.weighted_fit import fit_weighted

HEAVY = 20


def sampled_rows(y: np.ndarray, most: int, seed: int, classes: bool) -> np.ndarray:
    """At random, but with a row of every class."""
    order = np.random.default_rng(seed).permutation(len(y))
    firsts = np.unique(y[order], return_index=True)[1] if classes else np.arange(0)
    return np.sort(order[np.union1d(np.arange(min(most, len(y))), firsts)])


def fit_adapted(estimator: Any, X: Any, y: np.ndarray, safeguard: Any = None, weights: Any = None) -> Any:
    """Rows of one class predict that class, and there are no more neighbours than rows."""
    if is_classifier(estimator) and len(pd.unique(y)) < 2:
        return DummyClassifier().fit(X, y)
    if getattr(inner := getattr(estimator, "regressor", estimator), "n_neighbors", 0) > len(y):
        inner.set_params(n_neighbors=len(y))
    return (safeguard or fit_weighted)(estimator, X, y, workable_weights(estimator, weights))


def workable_weights(model: Any, weights: Any) -> Any:
    """Shares that sum to 1 would lose to any penalty, and an SVM would take hours on a survey's thousands."""
    if weights is None:
        return None
    mean, is_svm = np.mean(weights), hasattr(getattr(model, "regressor", model), "kernel")
    return weights / mean if mean < 1 / HEAVY or (is_svm and mean > HEAVY) else weights


class AdaptedModel(BaseEstimator):
    """Fits the estimator so, on at most `sample` rows, and keeps the plain result."""

    def __init__(self, estimator: Any, safeguard: Any = None, sample: int | None = None, seed: int = 0) -> None:
        self.estimator, self.safeguard, self.sample, self.seed = estimator, safeguard, sample, seed

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        y, weights = np.asarray(y), None if sample_weight is None else np.asarray(sample_weight, float)
        if self.sample:
            rows = sampled_rows(y, self.sample, self.seed, is_classifier(self.estimator))
            X, y, weights = getattr(X, "iloc", X)[rows], y[rows], None if weights is None else weights[rows]
        self.fitted_ = fit_adapted(clone(self.estimator), X, y, self.safeguard, weights)
        return self

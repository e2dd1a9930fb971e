"""Fitting a calibration and a threshold around a model that is already fitted."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import FixedThresholdClassifier

from core.portable.class_scores import class_scores

HeldOut = tuple[np.ndarray, np.ndarray, np.ndarray]


def held_out_scores(model: Any, X: Any, y: Any, classes: np.ndarray, weights: Any = None) -> HeldOut:
    """An inner fold's scores, its rows' positions in `classes`, and their weights. A model of one class gives none."""
    usable = np.isin(y, classes) & (len(model.classes_) > 1)
    scores = class_scores(model, X, classes, prefer="decision_function")
    weights = np.ones(len(y)) if weights is None else np.asarray(weights, float)
    return scores[usable], np.searchsorted(classes, np.asarray(y)[usable]), weights[usable]


def fit_wrappers(model: Any, held_out: Iterable[HeldOut] = ()) -> Any:
    """`held_out` has the inner folds' scores. A model of one class is left bare."""
    if not isinstance(model, FixedThresholdClassifier | CalibratedClassifierCV):
        return model
    inner = fit_wrappers(model.estimator, held_out)
    if len(inner.classes_) < 2:
        return inner
    if isinstance(model, CalibratedClassifierCV):
        return _calibrated(model, inner, held_out)
    model.estimator_ = inner
    return model


def _calibrated(calibration: Any, model: Any, held_out: Iterable[HeldOut]) -> Any:
    """scikit-learn cannot take folds that leave rows unscored, as a time role does, so it is given the scores."""
    scores, positions, weights = (np.concatenate(each) for each in zip(*held_out, strict=True))
    # A class that no inner fold validates still needs a calibrator: it gets one row that is sure of it.
    absent = np.setdiff1d(np.arange(len(model.classes_)), positions)
    sure = np.where(np.eye(len(model.classes_))[absent] > 0, scores.max(), scores.min())
    scores, labels = np.concatenate([scores, sure]), model.classes_[np.concatenate([positions, absent])]
    weights = np.concatenate([weights, np.full(len(absent), weights.min(initial=1))])
    everyone, folds = np.arange(len(labels)), calibration.cv
    calibration.set_params(estimator=_GivenScores(), cv=[(everyone, everyone)])
    calibration.fit(scores, labels, sample_weight=None if (weights == 1).all() else weights)
    calibration.calibrated_classifiers_[0].estimator = model
    return calibration.set_params(estimator=model, cv=folds)


class _GivenScores(ClassifierMixin, BaseEstimator):
    """A classifier whose input is its scores."""

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: Any = None) -> Self:
        self.classes_ = np.unique(y)
        return self

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        return X[:, 1] if X.shape[1] == 2 else X

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.classes_[X.argmax(axis=1)]

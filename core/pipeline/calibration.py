"""Turning a model's scores into probabilities, from scores of rows that it had not seen."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV


def raw_scores(model: Any, X: Any, classes: np.ndarray) -> np.ndarray:
    """What scikit-learn would calibrate, with a column for each of `classes`. One the model lacks scores lowest."""
    known = model.decision_function(X) if hasattr(model, "decision_function") else model.predict_proba(X)
    known = np.column_stack([-known, known]) if known.ndim == 1 else known
    scores = np.full((len(known), len(classes)), min(0, known.min()), dtype=float)
    scores[:, np.searchsorted(classes, model.classes_)] = known
    return scores


def calibrated(model: Any, method: str, held_out: Iterable[tuple[np.ndarray, np.ndarray]]) -> CalibratedClassifierCV:
    """As `CalibratedClassifierCV(ensemble=False)` around the whole pipeline, from each inner fold's scores and labels.

    That class cannot take folds that leave rows unscored, as a time role does, so it is given the scores themselves.
    """
    scores, labels = (np.concatenate(each) for each in zip(*held_out, strict=True))
    # A class that no inner fold validates still needs a calibrator: it gets one row that is sure of it.
    absent = np.flatnonzero(~np.isin(model.classes_, labels))
    sure = np.where(np.eye(len(model.classes_))[absent] > 0, scores.max(), scores.min())
    scores, labels = np.concatenate([scores, sure]), np.concatenate([labels, model.classes_[absent]])
    everyone = np.arange(len(labels))
    found = CalibratedClassifierCV(_Given(), method=method, cv=[(everyone, everyone)], ensemble=False)
    found.fit(scores, labels)
    found.estimator = found.calibrated_classifiers_[0].estimator = model
    return found.set_params(cv=None)


class _Given(ClassifierMixin, BaseEstimator):
    """A classifier whose input is its scores."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.classes_ = np.unique(y)
        return self

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        return X[:, 1] if X.shape[1] == 2 else X

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.classes_[X.argmax(axis=1)]

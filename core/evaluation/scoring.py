"""Predictions, with what several metrics share worked out once."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from sklearn import config_context

from core.evaluation.predictions import Predictions
from core.evaluation.ranking import auc_within
from core.pipeline.target import Target
from core.portable.ranking import Ranking

AVERAGES = ("micro", "macro", "weighted")


@dataclass(frozen=True)
class Scoring:
    of: Predictions
    target: Target

    @cached_property
    def confusion(self) -> np.ndarray:
        """Actual classes down, predicted across."""
        # With sklearn.metrics for this and all that follows from it, importances take 2× as long, and a search 1.8×.
        size = len(self.target.classes)
        return np.bincount(self.of.actual * size + self.of.predicted, minlength=size * size).reshape(size, size)

    @cached_property
    def by_class(self) -> dict[str, np.ndarray]:
        hits, actual, predicted = np.diag(self.confusion), self.confusion.sum(axis=1), self.confusion.sum(axis=0)
        seen = np.where(actual + predicted > 0, 1, np.nan)
        return {
            "precision": seen * hits / np.maximum(predicted, 1),
            "recall": seen * hits / np.maximum(actual, 1),
            "f1": seen * 2 * hits / np.maximum(actual + predicted, 1),
        }

    @property
    def accuracy(self) -> float:
        return float(np.trace(self.confusion) / self.confusion.sum())

    @property
    def specificity(self) -> float:
        negative = 1 - self._positive
        return self.by_class["recall"][negative] if self.confusion[negative].any() else np.nan

    @property
    def mcc(self) -> float:
        actual, predicted = (self.confusion.sum(axis=axis) / self.confusion.sum() for axis in (1, 0))
        spread = np.sqrt(max((1 - actual @ actual) * (1 - predicted @ predicted), 0))
        return (self.accuracy - actual @ predicted) / spread if spread else 0.0

    @property
    def log_loss(self) -> float:
        # With sklearn.metrics for this and the Brier score, importances take 1.8× as long, and a search 1.4×.
        if self.of.scores is None or not self.of.probabilities:
            return np.nan
        given, least = self.of.scores[np.arange(len(self.of.actual)), self.of.actual], np.finfo(float).eps
        return float(-np.log(given.clip(least, 1 - least)).mean())

    @property
    def brier(self) -> float:
        if self.of.scores is None or not self.of.probabilities:
            return np.nan
        classes = self.of.scores.shape[1]
        misses = self.of.scores - (self.of.actual[:, None] == np.arange(classes))
        return float((misses**2).sum(axis=1).mean() / (2 if classes == 2 else 1))

    @cached_property
    def positive_ranking(self) -> Ranking:
        return self.of.ranking(self._positive)

    @property
    def auc_within(self) -> float:
        assert self.of.scores is not None and self.target.within is not None
        is_it, scores = self.of.actual == self._positive, self.of.scores[:, self._positive]
        return auc_within(is_it, scores, self.target.within[self.of.rows]).mean

    def regression(self, metric: Callable[[np.ndarray, np.ndarray], float]) -> float:
        """By one of scikit-learn's metrics. A prediction that overflowed spoils the score, and raises nothing."""
        with config_context(assume_finite=True, skip_parameter_validation=True):
            return metric(self.of.actual, self.of.predicted)

    @property
    def _positive(self) -> int:
        assert self.target.positive is not None
        return self.target.positive

    def of_positive(self, name: str) -> float:
        return float(self.by_class[name][self._positive])

    def averaged(self, name: str, how: str) -> float:
        if how == "micro":  # each row has one class, so all three come to the accuracy
            return self.accuracy
        seen = ~np.isnan(self.by_class[name])
        weights = self.confusion.sum(axis=1)[seen] if how == "weighted" else None
        return float(np.average(self.by_class[name][seen], weights=weights))

    def class_table(self) -> pd.DataFrame:
        titles, rows = {"precision": "Precision", "recall": "Recall", "f1": "F1"}, self.confusion.sum(axis=1)
        return pd.DataFrame(
            {
                "Class": [*self.target.names, *(f"({how} average)" for how in AVERAGES)],
                **{
                    title: [*self.by_class[name], *(self.averaged(name, how) for how in AVERAGES)]
                    for name, title in titles.items()
                },
                "Rows": [*rows, *[rows.sum()] * len(AVERAGES)],
            }
        )

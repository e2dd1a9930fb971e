"""Predictions, with what several metrics share worked out once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.metrics import r2_score

from core.evaluation.losses import deviances, pinball_losses
from core.evaluation.predictions import Predictions
from core.evaluation.ranking import auc_within
from core.evaluation.yardstick import Yardstick, yardstick_of
from core.pipeline.target import Target
from core.portable.ranking import Ranking

AVERAGES = ("micro", "macro", "weighted")


@dataclass(frozen=True)
class Scoring:
    of: Predictions
    target: Target

    @cached_property
    def confusion(self) -> np.ndarray:
        """Actual classes down, predicted across: counts of rows, or sums of their weights."""
        # With sklearn.metrics for this and all that follows from it, importances take 2× as long, and a search 1.8×.
        size = len(self.target.classes)
        return np.bincount(self.of.actual * size + self.of.predicted, self.of.weights, size * size).reshape(size, size)

    @cached_property
    def by_class(self) -> dict[str, np.ndarray]:
        hits, actual, predicted = np.diag(self.confusion), self.confusion.sum(axis=1), self.confusion.sum(axis=0)
        seen = np.where(actual + predicted > 0, 1, np.nan)
        return {
            "precision": seen * hits / np.where(predicted, predicted, 1),
            "recall": seen * hits / np.where(actual, actual, 1),
            "f1": seen * 2 * hits / np.where(actual + predicted, actual + predicted, 1),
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
        return float(-self.of.mean(np.log(given.clip(least, 1 - least))))

    @property
    def brier(self) -> float:
        if self.of.scores is None or not self.of.probabilities:
            return np.nan
        classes = self.of.scores.shape[1]
        misses = self.of.scores - (self.of.actual[:, None] == np.arange(classes))
        return float(self.of.mean((misses**2).sum(axis=1)) / (2 if classes == 2 else 1))

    @cached_property
    def positive_ranking(self) -> Ranking:
        return self.of.ranking(self._positive)

    @property
    def auc_within(self) -> float:
        assert self.of.scores is not None and self.target.within is not None
        is_it, scores = self.of.actual == self._positive, self.of.scores[:, self._positive]
        return auc_within(is_it, scores, self.target.within[self.of.rows], self.of.weights).mean

    @property
    def yardstick(self) -> Yardstick:
        return yardstick_of(self.target)

    @property
    def r2(self) -> float:
        """A prediction that overflowed spoils the score, and raises nothing."""
        if len(self.of.rows) < 2:
            return np.nan
        with config_context(assume_finite=True, skip_parameter_validation=True):
            return r2_score(self.of.actual, self.of.predicted, sample_weight=self.of.weights)

    @cached_property
    def _misses(self) -> np.ndarray:
        # On a fold's rows, sklearn.metrics takes longer to check its arguments than these means take together.
        return self.of.actual - self.of.predicted

    @property
    def rmse(self) -> float:
        return np.sqrt(self.of.mean(self._misses**2))

    @property
    def mae(self) -> float:
        return self.of.mean(np.abs(self._misses))

    @property
    def percentage_error(self) -> float:
        return 100 * self.of.mean(np.abs(self._misses / self.of.actual))

    @property
    def quantile_loss(self) -> float:
        return self.of.mean(pinball_losses(self._misses, self.yardstick.quantile))

    def deviance(self, power: float) -> float:
        with np.errstate(all="ignore"):
            return self.of.mean(deviances(self.of.actual, self.of.predicted.astype(float, copy=False), power))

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
        titles = {"precision": "Precision", "recall": "Recall", "f1": "F1"}
        sizes = {"Rows": np.bincount(self.of.actual, minlength=len(self.target.classes))}
        if self.of.weights is not None:
            sizes["Weight"] = self.confusion.sum(axis=1)
        return pd.DataFrame(
            {
                "Class": [*self.target.names, *(f"({how} average)" for how in AVERAGES)],
                **{
                    title: [*self.by_class[name], *(self.averaged(name, how) for how in AVERAGES)]
                    for name, title in titles.items()
                },
                **{title: [*each, *[each.sum()] * len(AVERAGES)] for title, each in sizes.items()},
            }
        )

"""The metrics, under scikit-learn's scorer names. Errors are positive. One with no meaning on some rows is NaN."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from sklearn import metrics as sk

from core.evaluation.predictions import Predictions
from core.pipeline.target import Target

Problem = Literal["binary", "multiclass", "regression"]
CLASSES: tuple[Problem, ...] = ("binary", "multiclass")


@dataclass(frozen=True)
class Scoring:
    """Predictions, with what several metrics share worked out once."""

    of: Predictions
    target: Target

    @cached_property
    def confusion(self) -> np.ndarray:
        """Actual classes down, predicted across."""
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

    def of_positive(self, name: str) -> float:
        return float(self.by_class[name][self.target.positive].item())

    def ranking(self, metric: Callable[..., float], position: int | None) -> float:
        """A metric of how well one class's score ranks its rows above the rest."""
        assert self.of.scores is not None
        is_it = self.of.actual == position
        return metric(is_it, self.of.scores[:, position]) if 0 < is_it.sum() < len(is_it) else np.nan


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    help: str
    problems: tuple[Problem, ...]
    compute: Callable[[Scoring], float]
    lower_is_better: bool = False


def _mean(values: list[float]) -> float:
    known = [value for value in values if not np.isnan(value)]
    return float(np.mean(known)) if known else np.nan


_ALL = [
    Metric(
        "accuracy",
        "Accuracy",
        "The share of rows predicted rightly. It flatters when one class is most of the rows.",
        CLASSES,
        lambda s: np.trace(s.confusion) / s.confusion.sum(),
    ),
    Metric(
        "balanced_accuracy",
        "Balanced accuracy",
        "The mean of each class's recall, so a rare class counts as much as a common one.",
        CLASSES,
        lambda s: s.by_class["recall"][s.confusion.sum(axis=1) > 0].mean(),
    ),
    Metric(
        "precision",
        "Precision",
        "Of the rows predicted positive, the share that are.",
        ("binary",),
        lambda s: s.of_positive("precision"),
    ),
    Metric(
        "recall",
        "Recall",
        "Of the positive rows, the share that are found.",
        ("binary",),
        lambda s: s.of_positive("recall"),
    ),
    Metric("f1", "F1", "The harmonic mean of precision and recall.", ("binary",), lambda s: s.of_positive("f1")),
    Metric(
        "roc_auc",
        "ROC AUC",
        "The chance that a positive row scores above a negative one. Guessing gives 0.5.",
        ("binary",),
        lambda s: s.ranking(sk.roc_auc_score, s.target.positive),
    ),
    Metric(
        "average_precision",
        "Average precision",
        "The area under the precision-recall curve. Guessing gives the share of positive rows.",
        ("binary",),
        lambda s: s.ranking(sk.average_precision_score, s.target.positive),
    ),
    Metric(
        "f1_macro",
        "F1, macro",
        "The mean of each class's F1.",
        ("multiclass",),
        lambda s: np.nanmean(s.by_class["f1"]),
    ),
    Metric(
        "roc_auc_ovr",
        "ROC AUC, one against the rest",
        "The mean over the classes of the chance that a row of the class scores above another. Guessing gives 0.5.",
        ("multiclass",),
        lambda s: _mean([s.ranking(sk.roc_auc_score, each) for each in range(len(s.target.classes))]),
    ),
    Metric(
        "r2",
        "R²",
        "The share of the target's variance that is explained. Predicting the mean gives 0.",
        ("regression",),
        lambda s: sk.r2_score(s.of.actual, s.of.predicted) if len(s.of.actual) > 1 else np.nan,
    ),
    Metric(
        "rmse",
        "RMSE",
        "The root of the mean squared error, in the target's units. Large misses weigh most.",
        ("regression",),
        lambda s: sk.root_mean_squared_error(s.of.actual, s.of.predicted),
        lower_is_better=True,
    ),
    Metric(
        "mae",
        "MAE",
        "The mean size of a miss, in the target's units.",
        ("regression",),
        lambda s: sk.mean_absolute_error(s.of.actual, s.of.predicted),
        lower_is_better=True,
    ),
]
METRICS = {metric.name: metric for metric in _ALL}


def metrics_for(target: Target) -> list[Metric]:
    """The headline metric first."""
    problem = "regression" if target.task == "regression" else "binary" if len(target.classes) == 2 else "multiclass"
    return [metric for metric in _ALL if problem in metric.problems]


def score(predictions: Predictions, target: Target) -> dict[str, float]:
    scoring = Scoring(predictions, target)
    return {metric.name: float(metric.compute(scoring)) for metric in metrics_for(target)}

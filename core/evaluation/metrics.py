"""The metrics, under scikit-learn's scorer names. Errors are positive. One with no meaning on some rows is NaN."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
from sklearn.metrics import mean_absolute_error, r2_score, root_mean_squared_error

from core.errors import FoldwiseError
from core.evaluation.predictions import Predictions
from core.evaluation.scoring import AVERAGES, Scoring
from core.phrases import quoted
from core.pipeline.target import Target

Scores = dict[str, float]
Problem = Literal["binary", "multiclass", "regression"]
CLASSES: tuple[Problem, ...] = ("binary", "multiclass")


@dataclass(frozen=True)
class Spread:
    """One metric over the folds. A fold in which it has no meaning is NaN, and is not counted."""

    folds: tuple[float, ...]

    @property
    def _known(self) -> list[float]:
        return [value for value in self.folds if not np.isnan(value)] or [np.nan]

    @property
    def mean(self) -> float:
        return float(np.mean(self._known))

    @property
    def std(self) -> float:
        return float(np.std(self._known))


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    help: str
    problems: tuple[Problem, ...]
    compute: Callable[[Scoring], float]
    lower_is_better: bool = False
    average: bool = False
    """Whether it averages over the classes."""

    @property
    def sign(self) -> int:
        return -1 if self.lower_is_better else 1

    def merit(self, value: float) -> float:
        """Higher is better, and a score with no meaning is the worst."""
        return -np.inf if np.isnan(value) else self.sign * value


def _mean(values: list[float]) -> float:
    known = [value for value in values if not np.isnan(value)]
    return float(np.mean(known)) if known else np.nan


_BY_CLASS = {"f1": "F1", "precision": "Precision", "recall": "Recall"}
_AVERAGED = {
    "micro": "over all rows at once, which comes to the accuracy.",
    "macro": "as the plain mean over the classes, so a rare class counts as much as a common one.",
    "weighted": "as the mean over the classes, weighted by their rows.",
}
_ALL = [
    Metric(
        "accuracy",
        "Accuracy",
        "The share of rows predicted rightly. It flatters when one class is most of the rows.",
        CLASSES,
        lambda s: s.accuracy,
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
        lambda s: s.positive_ranking.auc,
    ),
    Metric(
        "average_precision",
        "Average precision",
        "The area under the precision-recall curve. Guessing gives the share of positive rows.",
        ("binary",),
        lambda s: s.positive_ranking.average_precision,
    ),
    Metric(
        "roc_auc_ovr",
        "ROC AUC, one against the rest",
        "The mean over the classes of the chance that a row of the class scores above another. Guessing gives 0.5.",
        ("multiclass",),
        lambda s: _mean([s.of.ranking(each).auc for each in range(len(s.target.classes))]),
    ),
    Metric(
        "roc_auc_within",
        "ROC AUC within groups",
        "The mean of each group's own AUC. Groups with one class are skipped.",
        ("binary",),
        lambda s: s.auc_within,
    ),
    Metric(
        "specificity",
        "Specificity",
        "Of the negative rows, the share predicted negative.",
        ("binary",),
        lambda s: s.specificity,
    ),
    Metric(
        "false_positive_rate",
        "False-positive rate",
        "Of the negative rows, the share that raise a false alarm.",
        ("binary",),
        lambda s: 1 - s.specificity,
        lower_is_better=True,
    ),
    Metric(
        "error_rate",
        "Error rate",
        "The share of rows predicted wrongly.",
        CLASSES,
        lambda s: 1 - s.accuracy,
        lower_is_better=True,
    ),
    Metric(
        "mcc",
        "MCC",
        "Matthews' correlation of predicted and actual classes, from -1 to 1. Guessing gives 0, however rare a class.",
        CLASSES,
        lambda s: s.mcc,
    ),
    Metric(
        "log_loss",
        "Log loss",
        "How surprised the probabilities are by the truth. A confident mistake costs most.",
        CLASSES,
        lambda s: s.log_loss,
        lower_is_better=True,
    ),
    Metric(
        "brier_score",
        "Brier score",
        "The mean squared error of the probabilities.",
        CLASSES,
        lambda s: s.brier,
        lower_is_better=True,
    ),
    *(
        Metric(
            f"{name}_{how}",
            f"{label}, {how}",
            f"{label}, {_AVERAGED[how]}",
            CLASSES,
            partial(Scoring.averaged, name=name, how=how),
            average=True,
        )
        for name, label in _BY_CLASS.items()
        for how in AVERAGES
    ),
    Metric(
        "r2",
        "R²",
        "The share of the target's variance that is explained. Predicting the mean gives 0.",
        ("regression",),
        lambda s: s.regression(r2_score) if len(s.of.rows) > 1 else np.nan,
    ),
    Metric(
        "rmse",
        "RMSE",
        "The root of the mean squared error, in the target's units. Large misses weigh most.",
        ("regression",),
        lambda s: s.regression(root_mean_squared_error),
        lower_is_better=True,
    ),
    Metric(
        "mae",
        "MAE",
        "The mean size of a miss, in the target's units.",
        ("regression",),
        lambda s: s.regression(mean_absolute_error),
        lower_is_better=True,
    ),
]
METRICS = {metric.name: metric for metric in _ALL}
_SCORERS = {
    "matthews_corrcoef": "mcc",
    "neg_log_loss": "log_loss",
    "neg_brier_score": "brier_score",
    "neg_root_mean_squared_error": "rmse",
    "neg_mean_absolute_error": "mae",
}


def metrics_for(target: Target) -> list[Metric]:
    """The headline metric first."""
    problem: Problem = "regression"
    if target.task != "regression":
        problem = "binary" if len(target.classes) == 2 else "multiclass"
    lacking = "roc_auc_within" if target.within is None else None
    return [metric for metric in _ALL if problem in metric.problems and metric.name != lacking]


def metric_name(name: str) -> str:
    """Ours, for one of scikit-learn's scorer names too."""
    return _SCORERS.get(name, name)


def chosen_metric(name: str | None, target: Target) -> str:
    """The named metric, checked against the target, or the usual one."""
    known = [metric.name for metric in metrics_for(target)]
    ours = metric_name(name) if name else known[0]
    if ours not in known:
        raise FoldwiseError(f"{quoted(name)} is no metric for this target. Choose among: {', '.join(known)}.")
    return ours


def score(predictions: Predictions, target: Target) -> dict[str, float]:
    scoring = Scoring(predictions, target)
    return {metric.name: float(metric.compute(scoring)) for metric in metrics_for(target)}

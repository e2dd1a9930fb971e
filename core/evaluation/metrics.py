"""The metrics, under scikit-learn's scorer names. Errors are positive. One with no meaning on some rows is NaN."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from core.errors import FoldwiseError
from core.evaluation._metric import Metric, Problem
from core.evaluation.predictions import Predictions
from core.evaluation.regression_metrics import REGRESSION_METRICS
from core.evaluation.scoring import AVERAGES, Scoring
from core.evaluation.yardstick import Yardstick, lowest_of, yardstick_of
from core.phrases import figure, quoted
from core.pipeline.target import Target

Scores = dict[str, float]
CLASSES: tuple[Problem, ...] = ("binary", "multiclass")


@dataclass(frozen=True)
class Spread:
    """One metric over the folds. A fold in which it has no meaning is NaN, and is not counted.

    An infinite error leaves no fold a value, or a model would gain by failing where the rows are hard.
    """

    folds: tuple[float, ...]
    spoiled: bool = False

    def __post_init__(self) -> None:
        if np.inf in self.folds:
            object.__setattr__(self, "folds", (np.nan,) * len(self.folds))
            object.__setattr__(self, "spoiled", True)

    @property
    def _known(self) -> list[float]:
        return [value for value in self.folds if not np.isnan(value)] or [np.nan]

    @property
    def mean(self) -> float:
        return float(np.mean(self._known))

    @property
    def std(self) -> float:
        return float(np.std(self._known))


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
    *REGRESSION_METRICS,
]
METRICS = {metric.name: metric for metric in _ALL}
_SCORERS = {
    "matthews_corrcoef": "mcc",
    "neg_log_loss": "log_loss",
    "neg_brier_score": "brier_score",
    "neg_root_mean_squared_error": "rmse",
    "neg_mean_absolute_error": "mae",
    "neg_mean_absolute_percentage_error": "percentage_error",
    "neg_mean_poisson_deviance": "poisson_deviance",
    "neg_mean_gamma_deviance": "gamma_deviance",
    "neg_mean_tweedie_deviance": "tweedie_deviance",
    "neg_mean_pinball_loss": "quantile_loss",
    "mean_poisson_deviance": "poisson_deviance",
    "mean_gamma_deviance": "gamma_deviance",
    "mean_tweedie_deviance": "tweedie_deviance",
    "mean_pinball_loss": "quantile_loss",
}


def metrics_for(target: Target) -> list[Metric]:
    """The headline metric first: the model's own loss, if it has one."""
    problem: Problem = "regression"
    if target.task != "regression":
        problem = "binary" if len(target.classes) == 2 else "multiclass"
    lacking = "roc_auc_within" if target.within is None else None
    lowest, own = 0 if target.classes else lowest_of(target), yardstick_of(target).own
    found = [each for each in _ALL if problem in each.problems and each.name != lacking and lowest >= each.least]
    return sorted(found, key=lambda each: each.name != own)


def is_called_for(name: str, yardstick: Yardstick, headline: str | None = None) -> bool:
    """Whether a table of several metrics shows it."""
    return not METRICS[name].special or name in (yardstick.own, headline and metric_name(headline))


def label_of(name: str, yardstick: Yardstick) -> str:
    """With its power or quantile, if it has one."""
    return f"{METRICS[name].label} {yardstick.level(name)}".rstrip()


def why_no_value(name: str, yardstick: Yardstick, where: str = "here") -> str:
    """For a spoiled score."""
    return f"{label_of(name, yardstick)} has no value {where}: {METRICS[name].why_spoiled}"


def metric_name(name: str) -> str:
    """Ours, for one of scikit-learn's scorer names too."""
    return _SCORERS.get(name, name)


def chosen_metric(name: str | None, target: Target) -> str:
    """The named metric, checked against the target, or the usual one."""
    known = [metric.name for metric in metrics_for(target)]
    ours = metric_name(name) if name else known[0]
    if ours not in known:
        outside = target.task == "regression" and ours in METRICS and METRICS[ours].least >= 0
        why = f": {quoted(target.name)} goes down to {figure(lowest_of(target))}" if outside else ""
        raise FoldwiseError(f"{quoted(name)} is no metric for this target{why}. Choose among: {', '.join(known)}.")
    return ours


def score(predictions: Predictions, target: Target) -> dict[str, float]:
    scoring = Scoring(predictions, target)
    return {metric.name: float(metric.compute(scoring)) for metric in metrics_for(target)}

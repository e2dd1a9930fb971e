"""The scores of a guess that ignores the columns."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.evaluation.metrics import Scores, score
from core.evaluation.predictions import Predictions
from core.evaluation.scoring import Scoring
from core.evaluation.weighing import quantiles
from core.evaluation.yardstick import yardstick_of
from core.pipeline.splits import Fold
from core.pipeline.target import Target


def guess_for(metric: str, target: Target) -> str:
    if metric == "quantile_loss":
        return "the median" if (level := yardstick_of(target).quantile) == 0.5 else f"the {level:g} quantile"
    if metric in ("log_loss", "brier_score"):
        return "each class's usual share"
    return "the commonest class" if target.classes else "the mean"


def scores_of_guesses(target: Target, folds: Sequence[Fold]) -> Scores:
    """Several folds are scored as one."""
    found = Predictions.pooled([guesses(target, *fold) for fold in folds])
    if found.scores is None:
        at_the_quantile = Predictions.pooled([guesses(target, *fold, "quantile_loss") for fold in folds])
        return score(found, target) | {"quantile_loss": float(Scoring(at_the_quantile, target).quantile_loss)}
    if len(folds) > 1:  # or a row's own absence would show in its guess
        found = replace(found, scores=np.tile(found.mean(found.scores), (len(found.rows), 1)))
    return score(found, target)


def guesses(target: Target, train: np.ndarray, rows: np.ndarray, metric: str | None = None) -> Predictions:
    """The training rows' mean or quantile, or their commonest class with each class's share as its probability."""
    if metric == "quantile_loss":
        level = quantiles(target.y[train], yardstick_of(target).quantile, target.weights_of(train))
        return Predictions.of(target, rows, np.full(len(rows), level))
    if not target.classes:
        mean = np.average(target.y[train], weights=target.weights_of(train))
        return Predictions.of(target, rows, np.full(len(rows), mean))
    shares = target.shares(train)
    return Predictions.of(target, rows, np.full(len(rows), shares.argmax()), np.tile(shares, (len(rows), 1)))

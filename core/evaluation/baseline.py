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
    return "the commonest class" if target.classes else "the mean"


def scores_of_guesses(target: Target, folds: Sequence[Fold]) -> Scores:
    """Several folds are scored as one."""
    guesses = Predictions.pooled([_guesses(target, *fold) for fold in folds])
    if guesses.scores is None:
        level = yardstick_of(target).quantile
        each = [
            np.full(len(rows), quantiles(target.y[train], level, target.weights_of(train))) for train, rows in folds
        ]
        at_the_quantile = Scoring(replace(guesses, predicted=np.concatenate(each)), target)
        return score(guesses, target) | {"quantile_loss": float(at_the_quantile.quantile_loss)}
    if len(folds) > 1:  # or a row's own absence would show in its guess
        guesses = replace(guesses, scores=np.tile(guesses.mean(guesses.scores), (len(guesses.rows), 1)))
    return score(guesses, target)


def _guesses(target: Target, train: np.ndarray, rows: np.ndarray) -> Predictions:
    """The training rows' mean, or their commonest class with each class's share as its probability."""
    if not target.classes:
        mean = np.average(target.y[train], weights=target.weights_of(train))
        return Predictions.of(target, rows, np.full(len(rows), mean))
    shares = target.shares(train)
    return Predictions.of(target, rows, np.full(len(rows), shares.argmax()), np.tile(shares, (len(rows), 1)))

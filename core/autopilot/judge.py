"""Judging answers for the held-out rows: by a smooth loss to choose, and by the recipe's metric to report."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from core.evaluation.baseline import guesses
from core.evaluation.losses import deviances, pinball_losses
from core.evaluation.metrics import METRICS, Spread, label_of
from core.evaluation.predictions import Predictions
from core.evaluation.scoring import Scoring
from core.evaluation.tradeoff import CUT_METRICS
from core.evaluation.yardstick import yardstick_of
from core.pipeline.dataset import Dataset
from core.pipeline.splits import Fold
from core.pipeline.target import Target
from core.portable.cuts import Cuts
from core.portable.weighted_fit import balanced_weights
from core.recipe.recipe import Recipe
from core.recipe.rule import Rule

_EACH_CLASS_ALIKE = ("balanced_accuracy", "f1_macro", "recall_macro")
_STRETCHES = 60
_BLOCKS, _DRAWS = 300, 2000
_LEAST_PROBABILITY = 1e-6


@dataclass(frozen=True, eq=False)
class Judge:
    """Answers are probabilities, with a column for each class, or predictions. They follow `rows`."""

    target: Target
    metric: str
    rule: Rule | None
    """What chooses the threshold."""
    rows: np.ndarray = field(repr=False)
    """The held-out rows, fold after fold."""
    parts: tuple[slice, ...]
    """Each fold's among them."""
    units: np.ndarray = field(repr=False)
    """Rows that are not independent share one: those of a group, or of a stretch of time."""
    guess: np.ndarray = field(repr=False)
    """The answers of a model that ignores the columns."""

    @classmethod
    def of(cls, dataset: Dataset, recipe: Recipe, folds: Sequence[Fold]) -> Self:
        target, rows = dataset.needing_target(), np.concatenate([check for _, check in folds])
        assert recipe.metric is not None
        rule = recipe.threshold_rule
        for metric in (each for each in CUT_METRICS if each == recipe.metric != "accuracy"):
            rule = rule or Rule("metric", metric=metric)
        ends = np.cumsum([len(check) for _, check in folds])
        parts = tuple(slice(int(end) - len(check), int(end)) for end, (_, check) in zip(ends, folds, strict=True))
        guessed = Predictions.pooled([guesses(target, *fold, recipe.metric) for fold in folds])
        guess = guessed.predicted if guessed.scores is None else guessed.scores
        return cls(
            target, recipe.metric, None if target.positive is None else rule, rows, parts, _units(dataset, rows), guess
        )

    @property
    def label(self) -> str:
        return label_of(self.metric, yardstick_of(self.target))

    @property
    def balances(self) -> bool:
        """Whether each class must count the same, with no threshold to see to that."""
        return self.metric in _EACH_CLASS_ALIKE and self.rule is None

    @property
    def power(self) -> float | None:
        """Of the deviance, if the metric is one."""
        powers = {"poisson_deviance": 1, "gamma_deviance": 2, "tweedie_deviance": yardstick_of(self.target).power}
        return powers.get(self.metric)

    @cached_property
    def actual(self) -> np.ndarray:
        return self.target.y[self.rows]

    @cached_property
    def weights(self) -> np.ndarray:
        weights = np.ones(len(self.rows)) if self.target.weights is None else self.target.weights[self.rows]
        return balanced_weights(self.actual, weights) if self.balances else weights

    def telling(self, answers: np.ndarray, at: slice = slice(None)) -> np.ndarray:
        """The one number of each row that its loss depends on. That of a blend is the blend of these."""
        if not self.target.classes:
            return answers
        return answers[np.arange(len(answers)), self.actual[at]].clip(_LEAST_PROBABILITY).astype(np.float32)

    def losses(self, telling: np.ndarray, at: slice | np.ndarray = slice(None)) -> np.ndarray:
        """Of each row, for one model or for several below each other."""
        if self.target.classes:
            return -np.log(telling)
        if self.power is not None:
            return deviances(self.actual[at], telling, self.power)
        misses = self.actual[at] - telling
        if self.metric == "quantile_loss":
            return pinball_losses(misses, yardstick_of(self.target).quantile)
        if self.metric == "percentage_error":
            return np.abs(misses / self.actual[at])
        return np.abs(misses) if self.metric == "mae" else misses**2

    def row_losses(self, answers: np.ndarray, at: slice = slice(None)) -> np.ndarray:
        return self.losses(self.telling(answers, at), at)

    @cached_property
    def guess_losses(self) -> np.ndarray:
        return self.row_losses(np.full_like(self.guess, 1 / self.guess.shape[1]) if self.balances else self.guess)

    def mean(self, values: np.ndarray, at: slice = slice(None)) -> float:
        return float(np.average(values, weights=self.weights[at]))

    def least_gap(self, gaps: np.ndarray, at: slice = slice(None)) -> float:
        """The low end of a 95% bootstrap interval for the mean of some rows' differences in loss.

        A standard error would not do: one wild miss swells it as much as the mean, and so excuses the model.
        """
        weights, mean = self.weights[at], self.mean(gaps, at)
        blocks = pd.factorize(self.units[at])[0] % _BLOCKS
        sums = np.bincount(blocks, weights * (gaps - mean)) / weights.sum()
        if (count := len(sums)) < 2:
            return -np.inf
        totals = np.random.default_rng(0).choice(sums, (_DRAWS, count)).sum(axis=1)
        return mean + float(np.quantile(totals, 0.025)) * math.sqrt(count / (count - 1))

    def predictions(self, answers: np.ndarray, threshold: float | None = None) -> Predictions:
        if not self.target.classes:
            return Predictions.of(self.target, self.rows, answers)
        found = Predictions.of(self.target, self.rows, answers.argmax(axis=1), answers)
        return found if threshold is None else found.cut_at(threshold, self.target.positive or 0)

    def threshold(self, answers: np.ndarray) -> float | None:
        if self.rule is None or not (ranking := self.predictions(answers).ranking(self.target.positive or 0)).has_both:
            return None
        return Cuts(ranking, True, self.rule.share).best(self.rule)

    def folds(self, answers: np.ndarray, threshold: float | None = None) -> list[Predictions]:
        return list(map(self.predictions(answers, threshold).taking, self.parts))

    def spread(self, folds: Sequence[Predictions]) -> Spread:
        return Spread(tuple(float(METRICS[self.metric].compute(Scoring(fold, self.target))) for fold in folds))

    def score(self, answers: np.ndarray) -> float:
        """The mean over the folds, as an evaluation gives it."""
        return self.spread(self.folds(answers, self.threshold(answers))).mean

    @property
    def baseline(self) -> float:
        return self.spread(self.folds(self.guess)).mean


def _units(dataset: Dataset, rows: np.ndarray) -> np.ndarray:
    structure = dataset.structure.of(rows)
    if structure.times is not None:
        return pd.factorize(pd.Series(structure.times).rank(method="min") * _STRETCHES // (len(rows) + 1))[0]
    return np.arange(len(rows)) if structure.groups is None else pd.factorize(structure.groups)[0]

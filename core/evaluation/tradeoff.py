"""Choosing where to cut the score, from out-of-fold predictions alone. `train.py` carries this code."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import get_args

import numpy as np
import pandas as pd

from core.errors import FoldwiseError
from core.evaluation.predictions import Predictions, usual_threshold
from core.evaluation.ranking import Ranking
from core.phrases import percent
from core.pipeline.target import Target
from core.recipe.rule import CutMetric, Rule

CUT_METRICS: tuple[CutMetric, ...] = get_args(CutMetric)
PARTS = 5


@dataclass(frozen=True)
class Tradeoff:
    """The confusion matrix at every cut, from the one that takes no row to the one that takes all."""

    ranking: Ranking
    probabilities: bool
    share: float | None = None
    """Of positive rows in deployment. The counts are then those expected among as many rows as there are here."""

    @classmethod
    def of(cls, predictions: Predictions, target: Target, share: float | None = None) -> "Tradeoff":
        if target.positive is None:
            raise FoldwiseError("A threshold needs a target of two classes.")
        if not (ranking := predictions.ranking(target.positive)).has_both:
            raise FoldwiseError("The held-out rows are all of one class, so no threshold can be judged.")
        return cls(ranking, predictions.probabilities, share)

    @property
    def rows(self) -> int:
        return int(self.ranking.taken[-1])

    @property
    def usual(self) -> float:
        return usual_threshold(self.probabilities)

    @property
    def span(self) -> tuple[float, float, float]:
        """The ends and the step of a slider over the scores."""
        low, high = (0, 1) if self.probabilities else (np.floor(self.thresholds[-1]), np.ceil(self.thresholds[0]))
        return float(min(low, 0)), float(max(high, 1e-3)), 0.001

    @cached_property
    def thresholds(self) -> np.ndarray:
        """Halfway between neighbouring scores, so that rounding moves no row across."""
        scores = self.ranking.scores[1:]
        ends = (1.0, 0.0) if self.probabilities else (scores[0] + 1e-3, scores[-1] - 1e-3)
        between = np.maximum((scores[:-1] + scores[1:]) / 2, np.nextafter(scores[1:], np.inf))
        return np.concatenate([ends[:1], between, ends[1:]])

    @cached_property
    def counts(self) -> tuple[np.ndarray, ...]:
        """True positives, false positives, false negatives, true negatives."""
        tp, fp = self.ranking.hits.astype(float), self.ranking.false_alarms.astype(float)
        if self.share is not None:
            tp, fp = tp * self.share * self.rows / tp[-1], fp * (1 - self.share) * self.rows / fp[-1]
        return tp, fp, tp[-1] - tp, fp[-1] - fp

    def position(self, threshold: float) -> int:
        return len(self.ranking.scores) - int(np.searchsorted(self.ranking.scores[::-1], threshold)) - 1

    def matrix(self, threshold: float) -> tuple[float, ...]:
        return tuple(float(each[self.position(threshold)]) for each in self.counts)

    def costs(self, rule: Rule) -> np.ndarray:
        return rule.false_positive * self.counts[1] + rule.false_negative * self.counts[2]

    def metric(self, name: str) -> np.ndarray:
        tp, fp, fn, tn = self.counts
        formulas = {
            "recall": lambda: tp / (tp + fn),
            "precision": lambda: tp / (tp + fp),
            "f1": lambda: 2 * tp / (2 * tp + fp + fn),
            "accuracy": lambda: (tp + tn) / self.rows,
            "balanced_accuracy": lambda: (tp / (tp + fn) + tn / (tn + fp)) / 2,
            "mcc": lambda: (tp * tn - fp * fn) / np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)),
        }
        with np.errstate(all="ignore"):
            return np.nan_to_num(formulas[name]())

    def chosen(self, rule: Rule, among: int | None = None) -> float:
        """Of equally good thresholds, the highest. These rows may stand for a larger number, `among`."""
        capacity = rule.top * self.rows / (rule.among or among or self.rows)
        recall, precision = self.metric("recall"), self.metric("precision")
        # No probability lies above 1, so rows that score 1 are taken at any threshold.
        possible = self.thresholds > np.append(self.ranking.scores[1:], -np.inf)
        allowed, merit = {
            "cost": lambda: (True, -self.costs(rule)),
            "metric": lambda: (True, self.metric(rule.metric)),
            "recall": lambda: (recall >= rule.least - 1e-12, precision),
            "precision": lambda: (precision >= rule.least - 1e-12, recall),
            "capacity": lambda: ((taken := self.counts[0] + self.counts[1]) <= capacity + 1e-9, taken),
        }[rule.goal]()
        if not (allowed := allowed & possible).any():
            if rule.goal == "capacity":
                raise FoldwiseError("More rows than that share the highest score. Allow more, or choose another model.")
            raise FoldwiseError(
                f"No threshold gives a {rule.goal} of {percent(rule.least)}; the most is "
                f"{percent(self.metric(rule.goal).max())}. Ask for less."
            )
        return self._rounded(int(np.where(allowed, merit, -np.inf).argmax()))

    def cuts_as_chosen(self, threshold: float, rule: Rule) -> bool:
        """Whether it takes the very rows that the rule's choice takes."""
        try:
            return self.position(threshold) == self.position(self.chosen(rule))
        except FoldwiseError:
            return False

    def _rounded(self, position: int) -> float:
        """With as few digits as keep every row on its side."""
        exact = float(self.thresholds[position])
        return next((cut for digits in range(3, 16) if self.position(cut := round(exact, digits)) == position), exact)


def parts_of(rows: np.ndarray, groups: np.ndarray | None) -> list[np.ndarray]:
    """Masks that stand in for the folds where there is only one. A group stays whole, if there are several."""
    units = np.arange(len(rows)) if groups is None else np.unique(groups[rows], return_inverse=True)[1]
    part = (units if units.any() else np.arange(len(rows))) % PARTS
    return [part == each for each in np.unique(part)]


def cut_by_the_others(
    folds: Sequence[pd.DataFrame], threshold: float, rule: Rule, probabilities: bool, groups: np.ndarray | None
) -> list[np.ndarray]:
    """For each fold, the rows that are flagged at the threshold which the rule chooses without that fold.

    A fold has the columns `row`, `positive` and `score`. The list is empty if the rule did not choose `threshold`.
    """
    pooled = pd.concat(folds).drop_duplicates("row").sort_values("score", ascending=False)
    rows, is_it, scores = (pooled[name].to_numpy() for name in ("row", "positive", "score"))

    def tradeoff(which: np.ndarray | slice) -> Tradeoff:
        return Tradeoff(Ranking.of(is_it[which], scores[which]), probabilities, rule.share)

    def threshold_without(judged: np.ndarray) -> float:
        others = ~np.isin(rows, judged, kind="table")
        if is_it[others].all() or not is_it[others].any():
            return usual_threshold(probabilities)
        try:
            return tradeoff(others).chosen(rule, among=len(rows))
        except FoldwiseError:  # the others cannot meet the rule, so it takes no row
            return np.inf

    def flagged(fold: pd.DataFrame) -> np.ndarray:
        own, cuts = fold["row"].to_numpy(), np.empty(len(fold))
        for part in parts_of(own, groups) if len(folds) == 1 else [np.full(len(fold), True)]:
            cuts[part] = threshold_without(own[part])
        return fold["score"].to_numpy() >= cuts

    if is_it.all() or not is_it.any() or not tradeoff(slice(None)).cuts_as_chosen(threshold, rule):
        return []
    return [flagged(fold) for fold in folds]

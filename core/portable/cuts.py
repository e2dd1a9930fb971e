"""Choosing where to cut the score. A rule has the fields of the recipe's `threshold_rule`."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from core.portable.ranking import Ranking


def usual_threshold(probabilities: bool) -> float:
    return 0.5 if probabilities else 0.0


@dataclass(frozen=True)
class Cuts:
    """The confusion matrix at every cut, from the one that takes no row to the one that takes all."""

    ranking: Ranking
    probabilities: bool
    share: float | None = None
    """Of positive rows in deployment. The counts are then those expected among as many rows as there are here."""

    @property
    def total(self) -> float:
        """The number of rows, or their weight."""
        return float(self.ranking.taken[-1])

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
            tp, fp = tp * self.share * self.total / tp[-1], fp * (1 - self.share) * self.total / fp[-1]
        return tp, fp, tp[-1] - tp, fp[-1] - fp

    def position(self, threshold: float) -> int:
        return len(self.ranking.scores) - int(np.searchsorted(self.ranking.scores[::-1], threshold)) - 1

    def costs(self, rule: Any) -> np.ndarray:
        return rule.false_positive * self.counts[1] + rule.false_negative * self.counts[2]

    def metric(self, name: str) -> np.ndarray:
        tp, fp, fn, tn = self.counts
        formulas = {
            "recall": lambda: tp / (tp + fn),
            "precision": lambda: tp / (tp + fp),
            "f1": lambda: 2 * tp / (2 * tp + fp + fn),
            "accuracy": lambda: (tp + tn) / self.total,
            "balanced_accuracy": lambda: (tp / (tp + fn) + tn / (tn + fp)) / 2,
            "mcc": lambda: (tp * tn - fp * fn) / np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)),
        }
        with np.errstate(all="ignore"):
            return np.nan_to_num(formulas[name]())

    def best(self, rule: Any, among: float | None = None) -> float | None:
        """Of equally good thresholds, the highest; None if none meets the rule. The rows may stand for `among`."""
        capacity = rule.top * self.total / (rule.among or among or self.total)
        recall, precision = self.metric("recall"), self.metric("precision")
        # No probability lies above 1, so rows that score 1 are taken at any threshold.
        possible = self.thresholds > np.append(self.ranking.scores[1:], -np.inf)
        allowed, merit = {
            "cost": lambda: (True, -self.costs(rule)),
            "metric": lambda: (True, self.metric(rule.metric)),
            "recall": lambda: (recall >= rule.least - 1e-12, precision),
            "precision": lambda: (precision >= rule.least - 1e-12, recall),
            "capacity": lambda: ((taken := self.counts[0] + self.counts[1]) <= capacity * (1 + 1e-12), taken),
        }[rule.goal]()
        if not (allowed := allowed & possible).any():
            return None
        return self._rounded(int(np.where(allowed, merit, -np.inf).argmax()))

    def cuts_as_chosen(self, threshold: float, rule: Any) -> bool:
        """Whether it takes the very rows that the rule's choice takes."""
        best = self.best(rule)
        return best is not None and self.position(threshold) == self.position(best)

    def _rounded(self, position: int) -> float:
        """With as few digits as keep every row on its side."""
        exact = float(self.thresholds[position])
        return next((cut for digits in range(3, 16) if self.position(cut := round(exact, digits)) == position), exact)

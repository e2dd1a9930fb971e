"""Rows in order of their score. ROC, precision-recall, lift and every threshold follow from this one sort."""

from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Ranking:
    """For each cut, from above the highest score down to the lowest, what lies at or above it."""

    scores: np.ndarray
    """Distinct and falling, after an infinity that takes no row."""
    hits: np.ndarray
    false_alarms: np.ndarray

    @classmethod
    def of(cls, is_it: np.ndarray, scores: np.ndarray) -> "Ranking":
        # With scikit-learn's confusion_matrix_at_thresholds, importances take 4.6× as long (benchmarks/metrics.py).
        order = np.argsort(-scores)
        ordered = scores[order]
        ends = np.flatnonzero(np.append(ordered[1:] != ordered[:-1], True))
        hits = np.cumsum(is_it[order])[ends]
        return cls(np.append(np.inf, ordered[ends]), np.append(0, hits), np.append(0, ends + 1 - hits))

    @property
    def has_both(self) -> bool:
        return bool(self.hits[-1] and self.false_alarms[-1])

    @property
    def taken(self) -> np.ndarray:
        return self.hits + self.false_alarms

    @property
    def recall(self) -> np.ndarray:
        return self.hits / self.hits[-1]

    @property
    def false_positive_rate(self) -> np.ndarray:
        return self.false_alarms / self.false_alarms[-1]

    @property
    def precision(self) -> np.ndarray:
        return np.append(1, self.hits[1:] / self.taken[1:])

    @property
    def auc(self) -> float:
        return float(np.trapezoid(self.recall, self.false_positive_rate)) if self.has_both else np.nan

    @property
    def average_precision(self) -> float:
        return float(np.diff(self.recall) @ self.precision[1:]) if self.has_both else np.nan


@dataclass(frozen=True)
class GroupedAuc:
    mean: float
    groups: int
    skipped: int
    """Groups with rows of one class only, in which an AUC has no meaning."""


def auc_within(is_it: np.ndarray, scores: np.ndarray, groups: np.ndarray) -> GroupedAuc:
    """By Mann and Whitney's rank sum, for all groups at once. Rows whose group is -1 have none."""
    known = groups >= 0
    is_it, groups = is_it[known], groups[known]
    ranks = pd.Series(scores[known]).groupby(groups).rank().to_numpy()
    rows, positives, sums = (np.bincount(groups, weights) for weights in (None, is_it, ranks * is_it))
    both = (positives > 0) & (positives < rows)
    areas = (sums - positives * (positives + 1) / 2)[both] / (positives * (rows - positives))[both]
    return GroupedAuc(float(areas.mean()) if len(areas) else np.nan, len(areas), int((rows > 0).sum()) - len(areas))

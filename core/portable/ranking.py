"""Rows in order of their score. ROC, precision-recall, lift and every threshold follow from this one sort."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Ranking:
    """For each cut, from above the highest score down to the lowest, what lies at or above it."""

    scores: np.ndarray
    """Distinct and falling, after an infinity that takes no row."""
    hits: np.ndarray
    false_alarms: np.ndarray
    """Counts of rows, or sums of their weights."""

    @classmethod
    def of(cls, is_it: np.ndarray, scores: np.ndarray, weights: np.ndarray | None = None) -> "Ranking":
        # With scikit-learn's confusion_matrix_at_thresholds, importances take 2.5× as long (benchmarks/metrics.py).
        order = np.argsort(-scores)
        ordered = scores[order]
        ends = np.flatnonzero(np.append(ordered[1:] != ordered[:-1], True))
        if weights is None:
            hits = np.cumsum(is_it[order])[ends]
            false_alarms = ends + 1 - hits
        else:
            hits, false_alarms = (np.cumsum((weights * each)[order], dtype=float)[ends] for each in (is_it, ~is_it))
        return cls(np.append(np.inf, ordered[ends]), np.append(0, hits), np.append(0, false_alarms))

    @property
    def weighted(self) -> bool:
        return self.hits.dtype.kind == "f"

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

"""Whether a gap between two recipes is more than noise, though their folds share most of their rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from core.evaluation.metrics import METRICS, Spread
from core.pipeline.splits import Fold

LEVEL = 0.05


@dataclass(frozen=True)
class Gap:
    """How much better one recipe scores than another, with a 95% interval. With one fold, only the mean is known."""

    mean: float
    low: float
    high: float
    p: float

    @property
    def verdict(self) -> str:
        if self.p < LEVEL:
            return "helps" if self.mean > 0 else "hurts"
        return "no measurable effect"


def overlap(folds: Sequence[Fold]) -> float:
    """Validation rows for each training row."""
    return sum(len(check) for _, check in folds) / sum(len(train) for train, _ in folds)


def corrected_gap(ours: Spread, theirs: Spread, metric: str, ratio: float) -> Gap:
    """Nadeau and Bengio's corrected resampled t-test. `ratio` is the folds' `overlap`."""
    gains = METRICS[metric].sign * (np.array(ours.folds) - np.array(theirs.folds))
    gains = gains[~np.isnan(gains)].round(12) + 0.0  # rounding errors are no effect
    if len(gains) < 2:
        return Gap(float(gains[0]) if len(gains) else np.nan, np.nan, np.nan, np.nan)
    mean, error = float(gains.mean()), float(np.sqrt((1 / len(gains) + ratio) * gains.var(ddof=1)))
    if error < 1e-12:
        return Gap(mean, mean, mean, float(abs(mean) < 1e-9))
    reach = error * stats.t.isf(LEVEL / 2, len(gains) - 1)
    return Gap(mean, mean - reach, mean + reach, float(2 * stats.t.sf(abs(mean) / error, len(gains) - 1)))

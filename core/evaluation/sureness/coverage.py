"""How often the intervals, or the sets of classes, hold the actual value of rows that had no part in them."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from core.evaluation.predictions import Predictions
from core.explore.levels import levels_of


@dataclass(frozen=True)
class Reached:
    rows: int
    coverage: float
    low: float
    high: float
    """Of the coverage's 95% confidence interval."""
    size: float
    """The mean width, or the mean number of classes."""

    def to_data(self) -> dict[str, Any]:
        return {name: value if np.isfinite(value) else None for name, value in vars(self).items()}


@dataclass(frozen=True, repr=False)
class Judged:
    """Held-out rows, each with its interval or its set."""

    level: float
    predictions: Predictions
    weights: np.ndarray
    clusters: np.ndarray
    """Rows with one number may hit or miss together."""
    bounds: np.ndarray = field(kw_only=True)
    """A row's lower and upper bound, or for each class whether it is possible."""

    @cached_property
    def covered(self) -> np.ndarray:
        actual = self.predictions.actual
        if self.predictions.scores is not None:
            return self.bounds[np.arange(len(actual)), actual]
        return (self.bounds[:, 0] <= actual) & (actual <= self.bounds[:, 1])

    @cached_property
    def sizes(self) -> np.ndarray:
        return self.bounds[:, 1] - self.bounds[:, 0] if self.predictions.scores is None else self.bounds.sum(axis=1)

    @cached_property
    def overall(self) -> Reached:
        return self.among(np.ones(len(self.weights), bool))

    def among(self, which: np.ndarray) -> Reached:
        covered, weights = self.covered[which], self.weights[which]
        shares, coverage = weights / weights.sum(), float(weights[covered].sum() / weights.sum())
        low, high = _confidence(coverage, covered, shares, pd.factorize(self.clusters[which])[0])
        return Reached(len(covered), coverage, low, high, float(shares @ self.sizes[which]))

    def by_segment(self, column: pd.Series) -> pd.DataFrame:
        """From a column of the dataset's table. Numbers are cut into ranges, and rare levels are pooled."""
        levels = levels_of(column.iloc[self.predictions.rows])
        return pd.DataFrame(
            {"segment": levels.names[code], **self.among(levels.codes == code).to_data()} for code in levels.used
        )

    def by_size(self) -> pd.DataFrame:
        """Of the sets."""
        sizes = np.unique(self.sizes).tolist()
        return pd.DataFrame(
            {"classes": size, "share": self.weights[self.sizes == size].sum() / self.weights.sum()}
            | {"coverage": self.among(self.sizes == size).coverage}
            for size in sizes
        )


def _confidence(coverage: float, covered: np.ndarray, shares: np.ndarray, clusters: np.ndarray) -> tuple[float, float]:
    """Wilson's interval, for as many independent rows as these are worth, after Korn and Graubard."""
    if (count := clusters.max() + 1) < 2:
        return 0.0, 1.0
    variance = (np.bincount(clusters, shares * (covered - coverage)) ** 2).sum()
    if covered.all() or not covered.any():
        rows = 1 / (np.bincount(clusters, shares) ** 2).sum()
    else:
        rows = 1 / max(shares @ shares, variance / (coverage * (1 - coverage)))
    z = stdtrit(count - 1 if count < len(covered) else np.inf, 0.975)
    middle, reach = coverage * rows + z**2 / 2, z * np.sqrt(coverage * (1 - coverage) * rows + z**2 / 4)
    low, high = (middle - reach) / (rows + z**2), (middle + reach) / (rows + z**2)
    return float(np.clip(low, 0, coverage)), float(np.clip(high, coverage, 1))

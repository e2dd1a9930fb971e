"""Rebalancing the classes of weighted rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone


@dataclass(repr=False, eq=False)
class WeightedSampler(BaseEstimator):
    """The estimator draws the rows. Their weights are then scaled, so that each class's sum has the wanted ratio."""

    estimator: Any
    grows: bool
    """Whether light classes gain weight. Otherwise heavy ones lose it."""

    def fit_resample(self, X: Any, y: Any, sample_weight: np.ndarray) -> tuple[Any, Any]:
        classes, rows = np.unique(y, return_inverse=True)[1], np.arange(len(y))
        if classes.any():
            rows = clone(self.estimator).fit_resample(rows[:, None], classes)[0].ravel()
        ratio = 1 if self.estimator.sampling_strategy == "auto" else self.estimator.sampling_strategy
        sums = np.bincount(classes, sample_weight)
        wanted = sums.clip(min=sums.max() * ratio) if self.grows else sums.clip(max=sums.min() / ratio)
        classes, weights = classes[rows], sample_weight[rows]
        self.sample_indices_, self.weights_ = rows, weights * (wanted / np.bincount(classes, weights))[classes]
        return getattr(X, "iloc", X)[rows], y.take(rows)

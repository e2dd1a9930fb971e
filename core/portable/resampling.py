"""Resampling that makes do with very few rows of a class."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone


@dataclass(repr=False, eq=False)
class AdaptedSampler(BaseEstimator):
    estimator: Any

    def needed(self, X: Any, y: Any) -> bool:
        sizes = np.unique(y, return_counts=True)[1]
        return len(sizes) < 2 or sizes.min() <= getattr(self.estimator, "k_neighbors", 0)

    def fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        sampler, sizes = clone(self.estimator), np.unique(y, return_counts=True)[1]
        if len(sizes) < 2:
            return X, y
        if hasattr(sampler, "k_neighbors"):
            sampler.set_params(k_neighbors=min(sampler.k_neighbors, int(sizes.min()) - 1))
        return sampler.fit_resample(X, y)

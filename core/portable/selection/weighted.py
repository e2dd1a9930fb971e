"""`SelectFromModel` and `RFE` on weighted rows."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator

from core.portable.weighted_fit import fit_weighted


def weighted_selection(selector: Any, X: Any, y: Any, weights: np.ndarray, adapt: Any = None) -> Any:
    judge = (adapt(selector, X, y, weights) if adapt else selector).estimator
    selector.set_params(estimator=_WeightedJudge(judge, weights)).fit(X, y).set_params(estimator=judge)
    selector.estimator_ = selector.estimator_.pipeline
    return selector


@dataclass(repr=False, eq=False)
class _WeightedJudge(BaseEstimator):
    pipeline: Any
    weights: np.ndarray

    def fit(self, X: Any, y: Any) -> Self:
        self.named_steps = fit_weighted(self.pipeline, X, y, self.weights).named_steps
        return self

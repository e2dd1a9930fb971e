"""Steps of our own that take row weights."""

from typing import Any, Self

from core.portable.learner import Learner


class WeighingLearner(Learner):
    """Its `learn` finds the rows' weights, or None, in `weights_`."""

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        self.weights_ = sample_weight
        return super().fit(X, y)

    def fit_transform(self, X: Any, y: Any = None, sample_weight: Any = None) -> Any:
        return self.fit(X, y, sample_weight).transform(X)

"""Fitting a blend whose members scikit-learn's vote could not fit as they are."""

from typing import Any, Self

from sklearn.base import BaseEstimator, clone

from core.portable.learner import plain
from core.portable.voting import with_fitted_members
from core.portable.weighted_pipeline import fit_pipeline


class AdaptedBlend(BaseEstimator):
    """Fits each member's pipeline, and keeps the plain vote."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        vote = clone(self.estimator)
        vote.estimators = [
            (name, plain(member.fit(X, y) if sample_weight is None else fit_pipeline(member, X, y, sample_weight)))
            for name, member in vote.estimators
        ]
        self.fitted_ = with_fitted_members(vote, [member for _, member in vote.estimators], X, y)
        return self

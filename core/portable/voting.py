"""scikit-learn's vote over members that are fitted one by one."""

from collections.abc import Sequence
from typing import Any

from sklearn.base import is_classifier
from sklearn.dummy import DummyClassifier, DummyRegressor


def with_fitted_members(vote: Any, fitted: Sequence[Any], X: Any, y: Any) -> Any:
    """A VotingClassifier or VotingRegressor, as if it had fitted these members itself."""
    members, stand_in = vote.estimators, DummyClassifier if is_classifier(vote) else DummyRegressor
    named = {name: member for (name, _), member in zip(members, fitted, strict=True)}
    vote.set_params(estimators=[(name, stand_in()) for name in named]).fit(X, y)  # which notes the classes and columns
    vote.set_params(estimators=members).estimators_ = list(fitted)
    vote.named_estimators_.update(named)
    return vote

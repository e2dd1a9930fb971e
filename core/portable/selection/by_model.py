"""`SelectFromModel` and `RFE` for whole columns. Each takes the stock selector whose settings it follows."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from core.portable.selection.selector import GroupSelector, highest
from core.portable.weighing import WeighingLearner
from core.portable.weighted_fit import fit_weighted


def importances_of(selector: Any, fitted: Any) -> np.ndarray:
    getter = selector.importance_getter
    return (attrgetter(getter) if isinstance(getter, str) else getter)(fitted)


def _importances(selector: Any, X: np.ndarray, y: Any, weights: Any, owner: np.ndarray, groups: int) -> np.ndarray:
    """For each group: the length of its coefficients, or the sum of its importances."""
    found = importances_of(selector, fit_weighted(clone(selector.estimator), X, y, weights))
    if str(selector.importance_getter).endswith("importances_"):
        return np.bincount(owner, found, groups)
    return np.sqrt(np.bincount(owner, np.square(np.atleast_2d(found)).sum(axis=0), groups))


@dataclass(repr=False, eq=False)
class GroupsFromModel(WeighingLearner, GroupSelector):
    selector: Any
    adapt: Any = None
    sources: Sequence[str] = ()
    texts: Sequence[str] = ()

    def choose(self, X: pd.DataFrame, y: Any, groups: dict[str, list[str]]) -> np.ndarray:
        selector = self.adapt(clone(self.selector), X, y, self.weights_) if self.adapt else self.selector
        values, owner = self.design(X, groups)
        self.scores_ = _importances(selector, values, y, self.weights_, owner, len(groups))
        if selector.max_features:
            return highest(self.scores_, selector.max_features)
        return self.scores_ >= (self.scores_.mean() if selector.threshold == "mean" else selector.threshold)


@dataclass(repr=False, eq=False)
class GroupRFE(WeighingLearner, GroupSelector):
    selector: Any
    sources: Sequence[str] = ()
    texts: Sequence[str] = ()

    def choose(self, X: pd.DataFrame, y: Any, groups: dict[str, list[str]]) -> np.ndarray:
        (values, owner), wanted = self.design(X, groups), self.selector.n_features_to_select
        ranks, at_once = np.ones(len(groups), dtype=int), max(int(self.selector.step * len(groups)), 1)
        while len(left := np.flatnonzero(ranks == 1)) > wanted:
            used = np.isin(owner, left)
            sizes = _importances(self.selector, values[:, used], y, self.weights_, owner[used], len(groups))
            weakest = left[np.argsort(sizes[left], kind="stable")]
            ranks[ranks > 1] += 1
            ranks[weakest[: min(at_once, len(left) - wanted)]] = 2
        self.ranking_ = ranks
        return ranks == 1

"""Dropping columns that say little, whatever the target is."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import mode

from core.portable.selection.groups import are_numbers, basis
from core.portable.selection.selector import GroupSelector
from core.portable.weighing import WeighingLearner


@dataclass(repr=False, eq=False)
class EmptyColumnDropper(WeighingLearner, GroupSelector):
    max_share: float = 0.5
    supervised = False

    def choose(self, X: pd.DataFrame, y: Any, groups: dict[str, list[str]]) -> np.ndarray:
        self.scores_ = np.average(X.isna(), axis=0, weights=self.weights_)
        return (self.scores_ <= self.max_share) & X.notna().any().to_numpy()


@dataclass(repr=False, eq=False)
class ConstantColumnDropper(WeighingLearner, GroupSelector):
    max_share: float = 0.99
    sources: Sequence[str] = ()
    texts: Sequence[str] = ()
    supervised = False

    def choose(self, X: pd.DataFrame, y: Any, groups: dict[str, list[str]]) -> np.ndarray:
        if self.weights_ is not None:
            weights = pd.Series(self.weights_, X.index)
            alike = (weights.groupby([X[name] for name in names], dropna=False) for names in groups.values())
            self.scores_ = np.array([(sums := each.sum()).max() / sums.sum() for each in alike])
        elif are_numbers(X, groups):
            self.scores_ = mode(X.to_numpy(float)).count / len(X)  # to which all gaps are one value
        else:
            cells = (X[names if len(names) > 1 else names[0]] for names in groups.values())
            self.scores_ = np.array([each.value_counts(dropna=False).max() / len(each) for each in cells])
        return self.scores_ < self.max_share


@dataclass(repr=False, eq=False)
class CorrelatedColumnDropper(GroupSelector):
    max_correlation: float = 0.9
    sources: Sequence[str] = ()
    texts: Sequence[str] = ()
    supervised = False

    def choose(self, X: pd.DataFrame, y: Any, groups: dict[str, list[str]]) -> np.ndarray:
        sizes = self._correlations(X, groups)
        kept, self.scores_ = np.zeros(len(sizes), dtype=bool), np.zeros(len(sizes))
        for i in range(len(sizes)):
            self.scores_[i] = sizes[i, kept].max(initial=0)
            kept[i] = self.scores_[i] <= self.max_correlation
        return kept

    def _correlations(self, X: pd.DataFrame, groups: dict[str, list[str]]) -> np.ndarray:
        """The root of the share of each row's group that each column's explains. For two numbers, that is |r|."""
        if are_numbers(X, groups):
            with np.errstate(all="ignore"):  # a constant column correlates with nothing
                return np.nan_to_num(np.abs(np.atleast_2d(np.corrcoef(X.to_numpy(float), rowvar=False))))
        bases = [basis(self.numbers(X, names)) for names in groups.values()]
        member, every = np.repeat(np.eye(len(bases)), [each.shape[1] for each in bases], axis=1), np.hstack(bases)
        return np.sqrt(member @ np.square(every.T @ every) @ member.T / member.sum(axis=1, keepdims=True).clip(1))

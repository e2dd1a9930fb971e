"""`SelectKBest` for whole columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_selection import chi2, mutual_info_classif, mutual_info_regression

from core.portable.selection.groups import basis, explained
from core.portable.selection.selector import GroupSelector, highest
from core.portable.selection.sizes import well_sized


@dataclass(repr=False, eq=False)
class BestGroups(GroupSelector):
    """Its scores compare across degrees of freedom, and single numbers rank as they do alone."""

    score_func: str = "f"
    k: int = 10
    classifies: bool = False
    random_state: int = 0
    sources: Sequence[str] = ()
    texts: Sequence[str] = ()

    def choose(self, X: pd.DataFrame, y: Any, groups: dict[str, list[str]]) -> np.ndarray:
        y = np.unique(y, return_inverse=True)[1] if self.classifies else np.asarray(y)
        each = (self.numbers(X, names) for names in groups.values())
        if self.score_func == "f":
            target = basis((y[:, None] == np.unique(y) if self.classifies else y[:, None]).astype(float))
            self.scores_ = np.array([explained(values, target) for values in each])
        else:
            score = self._standard_chi2 if self.score_func == "chi2" else self._information
            self.scores_ = np.array([score(values, y) for values in each])
        return highest(self.scores_, self.k)

    def _standard_chi2(self, values: np.ndarray, y: np.ndarray) -> float:
        freedom = basis(values).shape[1] * (len(np.unique(y)) - 1)
        with np.errstate(all="ignore"):  # a constant column has no score
            return (np.nansum(chi2(values, y)[0]) - freedom) / np.sqrt(2 * freedom) if freedom else np.nan

    def _information(self, values: np.ndarray, y: np.ndarray) -> float:
        """Columns of 0 and 1 are the levels of one category. Of other columns, the most telling counts."""
        information = mutual_info_classif if self.classifies else mutual_info_regression
        if not np.isin(values, (0, 1)).all():
            return information(well_sized(values), y, random_state=self.random_state).max()
        levels = np.unique(values, axis=0, return_inverse=True)[1].reshape(-1, 1)
        if levels.max() + 1 == len(y):
            return np.nan
        return information(levels, y, discrete_features=True, random_state=self.random_state)[0]

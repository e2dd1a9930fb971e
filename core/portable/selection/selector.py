"""What our selectors share."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from core.portable.columns import on
from core.portable.learner import Learner
from core.portable.selection.groups import as_numbers, grouped

NO_REFIT = (
    "This selection saw the target, and scikit-learn has no class that can make it again. Refit with train.py or with "
    "foldwise fit."
)


class GroupSelector(Learner):
    """Keeps or drops each of the `sources` with all that was made of it. Any other column is judged alone."""

    sources: Sequence[str] = ()
    texts: Sequence[str] = ()
    supervised = True

    def choose(self, X: pd.DataFrame, y: Any, groups: dict[str, list[str]]) -> np.ndarray:
        """Whether each group is kept."""
        raise NotImplementedError

    def learn(self, X: pd.DataFrame, y: Any) -> Any:
        self.groups_ = grouped(X.columns, set(self.sources))
        self.support_ = self.choose(X, y, self.groups_)
        dropped = [
            name for names, kept in zip(self.groups_.values(), self.support_, strict=True) if not kept for name in names
        ]
        dropping = on(make_column_selector(f"^(?:{'|'.join(map(re.escape, dropped))})\\Z"), "drop")
        if not self.supervised:
            return dropping
        return Pipeline([("no_refit", FunctionTransformer(feature_names_out="one-to-one")), ("drop", dropping)])

    def fit(self, X: Any, y: Any = None) -> Any:
        super().fit(X, y)
        if isinstance(self.fitted_, Pipeline):
            # A copy would keep this choice, and its cross-validation would leak. So `fit` is made to refuse a setting.
            self.fitted_["no_refit"].set_params(check_inverse=NO_REFIT)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        return self.fit(X, y).transform(X)

    def numbers(self, X: pd.DataFrame, names: list[str]) -> np.ndarray:
        if all(X[name].dtype.kind in "fiub" for name in names):
            return X[names].to_numpy(float)
        return np.hstack([as_numbers(X[name], name in self.texts) for name in names])

    def design(self, X: pd.DataFrame, groups: dict[str, list[str]]) -> tuple[np.ndarray, np.ndarray]:
        """All groups as one array, and for each of its columns the position of its group."""
        parts = [self.numbers(X, names) for names in groups.values()]
        return np.hstack(parts), np.repeat(np.arange(len(parts)), [part.shape[1] for part in parts])


def highest(scores: np.ndarray, count: int) -> np.ndarray:
    """Where scores tie, the later column is kept, as in scikit-learn."""
    ranked = np.argsort(np.nan_to_num(scores, nan=-np.inf), kind="stable")
    return np.isin(np.arange(len(scores)), ranked[-count:])


def refuses_refit(fitted: Any) -> bool:
    return isinstance(fitted, GroupSelector) and isinstance(fitted.fitted_, Pipeline)

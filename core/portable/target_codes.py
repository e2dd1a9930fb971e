"""Target encoding where scikit-learn's own inner folds will not do."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.model_selection import KFold
from sklearn.preprocessing import TargetEncoder

from core.portable.learner import Learner


@dataclass(repr=False, eq=False)
class CrossFitted(Learner):
    """For rows with very few of a class, and for rows in groups or in time."""

    estimator: TargetEncoder
    folds: Any = None
    """From y, a count and a seed: folds that keep to the group and the time, or None if there are none to keep to."""

    def needed(self, X: pd.DataFrame, y: Any) -> bool:
        return repr(self.learn(X, y)) != repr(self.estimator)

    def learn(self, X: pd.DataFrame, y: Any) -> TargetEncoder:
        encoder, cv = clone(self.estimator), self.estimator.cv
        sizes = [len(y)] if encoder.target_type == "continuous" else np.unique(y, return_counts=True)[1]
        if encoder.target_type == "multiclass" and len(sizes) <= 2:
            encoder.set_params(target_type="binary")
        if min(sizes) < cv.n_splits:
            encoder.set_params(cv=KFold(min(cv.n_splits, len(y)), shuffle=True, random_state=cv.random_state))
        return encoder

    def fit_transform(self, X: pd.DataFrame, y: Any = None) -> pd.DataFrame:
        folds = self.folds and self.folds(y, self.estimator.cv.n_splits, self.estimator.cv.random_state)
        if not folds:
            return super().fit_transform(X, y)
        codes = self._from_other_folds(X, np.asarray(y), folds)
        return pd.DataFrame(codes, X.index, self.fit(X, y).get_feature_names_out())

    def _from_other_folds(self, X: pd.DataFrame, y: np.ndarray, folds: Any) -> np.ndarray:
        """Codes from other groups, or from earlier rows alone. The earliest rows have no past, and get the prior."""
        kind, aims = "continuous", [y]
        if self.estimator.target_type != "continuous":
            classes = np.unique(y)
            kind, aims = "binary", [y == each for each in (classes if len(classes) > 2 else classes[-1:])]
        codes = np.empty((*X.shape, len(aims)))
        codes[:] = np.mean(aims, axis=1)
        for fit, check in folds:
            for position, aim in enumerate(aims):
                if kind == "binary" and len(np.unique(aim[fit])) < 2:
                    codes[check, :, position] = aim[fit].mean()
                else:
                    encoder = TargetEncoder(target_type=kind, smooth=self.estimator.smooth).fit(X.iloc[fit], aim[fit])
                    codes[check, :, position] = encoder.transform(X.iloc[check])
        return codes.reshape(len(codes), -1)

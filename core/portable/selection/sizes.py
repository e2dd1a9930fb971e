"""Scoring columns that a sum of squares would blur, such as 202401011230 or 1e-9."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.preprocessing import StandardScaler

from core.portable.learner import Learner


def ill_sized(values: np.ndarray) -> np.ndarray:
    spread, centre = values.std(axis=0), values.mean(axis=0)
    return (np.ptp(values, axis=0) > 0) & ((spread < 1e-4 * np.maximum(np.abs(centre), 1)) | (spread > 1e30))


def well_sized(values: np.ndarray) -> np.ndarray:
    """With those columns standardised that are at risk."""
    at_risk = ill_sized(values)
    return np.where(at_risk, StandardScaler().fit_transform(values), values) if at_risk.any() else values


@dataclass(repr=False, eq=False)
class WellSized(Learner):
    """A selector that judges such columns standardised, and passes them on as they are."""

    estimator: Any

    def needed(self, X: pd.DataFrame, y: Any) -> bool:
        return bool(ill_sized(X.to_numpy(float)).any())

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        judged = pd.DataFrame(well_sized(X.to_numpy(float)), columns=X.columns, copy=False)
        self.fitted_ = clone(self.estimator).set_output(transform="pandas").fit(judged, y)
        return self

    def fit_transform(self, X: pd.DataFrame, y: Any = None) -> pd.DataFrame:
        return self.fit(X, y).transform(X)

"""Capping, blanking or dropping outliers, by bounds learned from the training rows."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from core.portable.weighing import WeighingLearner
from core.portable.weighted_quantiles import weighted_quantile

USUAL_FACTOR = {"iqr": 1.5, "sigma": 3.0, "mad": 3.5}
_MAD_TO_SIGMA = 1.482602218505602


def bounds(values: np.ndarray, rule: str, factor: float | None = None, weights: Any = None) -> tuple[float, float]:
    """A column with no spread by the rule's measure, such as a mostly zero one, has no outliers."""
    if not len(values):
        return -np.inf, np.inf
    if rule == "iqr":
        quantile: Any = np.quantile if weights is None else partial(weighted_quantile, weights=weights)
        low, high = quantile(values, [0.25, 0.75])
        spread = high - low
    elif rule == "sigma":
        low = high = np.average(values, weights=weights)
        spread = np.sqrt(np.average((values - low) ** 2, weights=weights))
    else:
        median: Any = np.median if weights is None else partial(weighted_quantile, shares=0.5, weights=weights)
        low = high = median(values)
        spread = median(np.abs(values - low)) * _MAD_TO_SIGMA
    reach = (factor or USUAL_FACTOR[rule]) * spread if spread > 0 and np.ptp(values) else np.inf
    return float(low - reach), float(high + reach)


def _bounds_of(X: pd.DataFrame, rule: str, factor: float | None, weights: Any) -> tuple[pd.Series, pd.Series]:
    """By name, as a refit may bring other columns."""
    found = []
    for values in X.to_numpy(float).T:
        known = np.isfinite(values)
        found.append(bounds(values[known], rule, factor, None if weights is None else weights[known]))
    both = pd.DataFrame(found, pd.Index(X.columns, dtype=object), range(2), dtype=float)
    return both[0].copy(), both[1].copy()


@dataclass(repr=False, eq=False)
class OutlierCapper(WeighingLearner):
    rule: str = "iqr"
    factor: float | None = None

    def learn(self, X: pd.DataFrame, y: Any) -> Any:
        self.lower_, self.upper_ = _bounds_of(X, self.rule, self.factor, self.weights_)
        below, above = self.past(pd.DataFrame.lt, self.lower_), self.past(pd.DataFrame.gt, self.upper_)
        return Pipeline([("below", below), ("above", above)])

    def past(self, comparison: Any, bound: pd.Series) -> FunctionTransformer:
        replacing = {"cond": partial(comparison, other=bound), "other": bound, "axis": 1}
        return FunctionTransformer(pd.DataFrame.mask, kw_args=replacing, feature_names_out="one-to-one")


class OutlierBlanker(OutlierCapper):
    def past(self, comparison: Any, bound: pd.Series) -> FunctionTransformer:
        return super().past(comparison, bound).set_params(kw_args={"cond": partial(comparison, other=bound)})


@dataclass(repr=False, eq=False)
class OutlierDropper(BaseEstimator):
    """Changes the training rows only."""

    columns: Any = None
    rule: str = "iqr"
    factor: float | None = None

    def fit_resample(self, X: pd.DataFrame, y: Any, sample_weight: Any = None) -> tuple[Any, Any]:
        chosen = X if self.columns is None else X[self.columns(X) if callable(self.columns) else self.columns]
        self.lower_, self.upper_ = _bounds_of(chosen, self.rule, self.factor, sample_weight)
        self.sample_indices_ = np.flatnonzero(~(chosen.lt(self.lower_) | chosen.gt(self.upper_)).any(axis=1))
        self.weights_ = None if sample_weight is None else sample_weight[self.sample_indices_]
        return X.iloc[self.sample_indices_], None if y is None else y.take(self.sample_indices_)

"""Stock transformers, made to do with rows that they could not take as they are set up."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd
from sklearn.base import clone
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from core.portable.columns import on
from core.portable.learner import Learner
from core.portable.naming import renamed


@dataclass(repr=False, eq=False)
class Adapted(Learner):
    estimator: Any
    adapt: Callable[[Any, Any, Any], Any]
    """From a copy of the estimator, X and y: what to fit in its place, or None if it will do."""

    def needed(self, X: Any, y: Any) -> bool:
        return self.adapt(clone(self.estimator), X, y) is not None

    def learn(self, X: Any, y: Any) -> Any:
        adapted = self.adapt(clone(self.estimator), X, y)
        return clone(self.estimator) if adapted is None else adapted


def within_the_rows(projection: Any, X: Any, y: Any) -> Any:
    if (projection.n_components or 0) > X.shape[0]:
        return projection.set_params(n_components=X.shape[0])
    return None


def within_the_classes(lda: Any, X: Any, y: Any) -> Any:
    most = len(pd.unique(y)) - 1
    return lda.set_params(n_components=most) if (lda.n_components or 0) > most else None


def workable_bins(binning: Any, X: pd.DataFrame, y: Any) -> Any:
    too_many, spans = binning.n_bins > len(X), X.max() - X.min()
    binning.set_params(n_bins=min(binning.n_bins, len(X)))
    if ((spans > 0) & (spans < 1e-5)).any():  # it would merge all bins that are under 1e-8 wide
        return make_pipeline(StandardScaler(with_mean=False), binning)
    return binning if too_many else None


def distinct_terms(polynomial: Any, X: pd.DataFrame, y: Any) -> Any:
    """A column called `a b` is numbered, where the product of `a` and `b` would get its name."""
    terms = clone(polynomial).fit(X.head(1)).get_feature_names_out()
    if len(set(terms)) == len(terms):
        return None
    return Pipeline([("inputs", renamed("passthrough", {r"^(.*[ ^].*|1)$": r"\1 (1)"})), ("terms", polynomial)])


def hours_that_occur(dates: Any, X: pd.DataFrame, y: Any) -> Any:
    *others, (name, hours, expected) = dates.transformers
    if name != "hour" or (timed := [column for column in X if X[column].dt.hour.max() > 0]) == expected:
        return None
    return dates.set_params(transformers=[*others, (name, hours, timed)] if timed else others)


def filling_empty_levels(imputer: Any, X: pd.DataFrame, y: Any) -> Any:
    """A category with no value has no most frequent one."""
    empty = [name for name in X if X[name].dtype.kind not in "fiub" and X[name].isna().all()]
    first = SimpleImputer(strategy="constant", fill_value="(missing)", keep_empty_features=True)
    return make_pipeline(on(empty, first), imputer) if empty else None


def filling_empty_numbers(nothing: Any, X: pd.DataFrame, y: Any) -> Any:
    """Boosting takes gaps, but cannot bin a column without values."""
    empty = list(X.columns[X.count() < 2])
    return on(empty, SimpleImputer(strategy="median", keep_empty_features=True)) if empty else None


def with_one_column(selector: Any, X: Any, y: Any) -> Any:
    """`RFE` refuses to keep the only one."""
    return SelectKBest(k="all") if X.shape[1] == 1 else None


def per_row(selector: Any, X: Any, y: Any, weights: Any = None) -> Any:
    """The lasso weighs its penalty against the mean loss, where C does against the summed loss."""
    name, rows = "estimator__model__regressor__alpha", len(y) if weights is None else float(weights.sum())
    return selector.set_params(**{name: selector.get_params()[name] / rows})

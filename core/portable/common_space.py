"""Mixed columns with gaps as numbers on one scale, so that distances between rows mean something."""

from operator import itemgetter, methodcaller
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import PCA
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from core.portable.chaining import chained
from core.portable.giving import giving

LEVELS_KEPT, LEAST_SHARE, AXES_KEPT, FURTHEST = 20, 0.01, 40, 4
LEVEL_WEIGHT = 0.5**0.5
"""Two rows of different levels are then as far apart as two that differ by one standard deviation."""


def sorts_of(X: pd.DataFrame) -> tuple[list[str], list[str], dict[str, list[Any]]]:
    """Of the columns that vary: numbers, dates, and the others with their common levels. Two numbers are levels."""
    numbers = [name for name, column in X.select_dtypes("number").items() if column.nunique() > 2]
    dates = [name for name, column in X.select_dtypes("datetime").items() if column.nunique() > 1]
    others = X.drop(columns=numbers).select_dtypes(exclude="datetime")
    return numbers, dates, {name: levels for name, column in others.items() if (levels := _common_levels(column))}


def _common_levels(column: pd.Series) -> list[Any]:
    codes, levels = pd.factorize(column, use_na_sentinel=False)
    counts = np.bincount(codes)
    common = (counts >= max(LEAST_SHARE * len(column), 2)) & (counts < len(column))
    ranked = sorted(
        zip(-counts[common], levels[common].tolist(), strict=True), key=lambda each: (each[0], str(each[1]))
    )
    return [level for _, level in ranked[:LEVELS_KEPT]]


def common_space(X: pd.DataFrame) -> Pipeline:
    """Fitted on these rows. Its first step leaves the numbers in their own units, and dates in days."""
    numbers, dates, levels = sorts_of(X)
    days = _each("sub", pd.Timestamp(0).as_unit("s")), _each("div", pd.Timedelta(days=1).as_unit("s"))
    filling = _side_by_side(
        ("numbers", SimpleImputer(strategy="median"), numbers),
        ("dates", make_pipeline(*days, SimpleImputer(strategy="median")), dates),
        ("levels", _level_marks(levels), list(levels)),
    )
    filled, measures = filling.fit_transform(X), [*numbers, *dates]
    parts = [("levels", _each("mul", LEVEL_WEIGHT), list(filled.columns[len(measures) :]))]
    if measures:
        scaler = StandardScaler().set_output(transform="pandas").fit(_without_wild_values(filled[measures]))
        scale = make_pipeline(FrozenEstimator(scaler), _each("clip", -FURTHEST, FURTHEST))
        parts.insert(0, ("numbers", scale, measures))
    steps = [("fill", filling), ("scale", scaling := _side_by_side(*parts))]
    if min((scaled := scaling.fit_transform(filled)).shape) > AXES_KEPT:
        steps.append(("axes", PCA(AXES_KEPT, random_state=0).set_output(transform="pandas").fit(scaled)))
    return Pipeline(steps)


def _level_marks(levels: dict[str, list[Any]]) -> FunctionTransformer:
    """One-hot for just these levels. `OneHotEncoder` reads each cell's text, which is far slower."""
    pairs = [(name, level) for name in levels for level in levels[name]]
    tests = {
        f"{name}={level!r}": methodcaller("isna") if pd.isna(level) else methodcaller("eq", level)
        for name, level in pairs
    }
    copying = itemgetter([name for name, _ in pairs]), methodcaller("set_axis", list(tests), axis=1)
    return giving(list(tests), chained(*copying, methodcaller("apply", tests, by_row=False)))


def _without_wild_values(X: pd.DataFrame) -> pd.DataFrame:
    """One mistyped number would otherwise shrink all the others in its column to nothing."""
    low, high = X.quantile(0.01, interpolation="higher"), X.quantile(0.99, interpolation="lower")
    span = (high - low).where(high > low, float("inf"))
    return X.clip(low - span, high + span, axis=1)


def _each(method: str, *arguments: object) -> FunctionTransformer:
    return FunctionTransformer(methodcaller(method, *arguments), feature_names_out="one-to-one")


def _side_by_side(*parts: tuple[str, object, list[str]]) -> ColumnTransformer:
    used = [part for part in parts if part[2]]
    return ColumnTransformer(used, verbose_feature_names_out=False).set_output(transform="pandas")

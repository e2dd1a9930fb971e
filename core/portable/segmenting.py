"""Putting rows into named segments."""

from collections.abc import Mapping
from dataclasses import dataclass
from operator import methodcaller
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from core.portable.common_space import common_space
from core.portable.giving import giving
from core.portable.learner import Learner

ROWS_AT_ONCE = 150_000


@dataclass(repr=False, eq=False)
class Segmenter(Learner):
    """Adds a column with each row's segment. The segments are numbered by size, the largest first."""

    model: Any
    column: str = "segment"
    names: Mapping[str, Any] | None = None
    sample: int = 10_000

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        self.learn_segments(X)
        named = dict(zip(self.by_size_.tolist(), self.names_, strict=True))
        steps = [
            ("space", FrozenEstimator(self.space_)),
            ("cluster", giving([self.column], self.model_.predict)),
            ("label", giving([self.column], methodcaller("apply", methodcaller("map", named)))),
        ]
        parts = [("kept", "passthrough", every := make_column_selector()), ("segment", Pipeline(steps), every)]
        both = ColumnTransformer(parts, verbose_feature_names_out=False)
        self.fitted_ = both.set_output(transform="pandas").fit(X.head(1))
        return self

    def learn_segments(self, X: pd.DataFrame) -> Self:
        rows = X.sample(self.sample, random_state=self.model.random_state) if len(X) > self.sample else X
        self.space_, self.model_ = common_space(rows), clone(self.model)
        found = self.model_.fit_predict(self.space_.transform(rows))
        count = getattr(self.model, "n_clusters", None) or self.model.n_components
        self.by_size_ = np.argsort(-np.bincount(found, minlength=count), kind="stable")
        filled = self.space_["fill"].transform(rows).astype(float)
        self.middles_ = filled.groupby(found).mean().reindex(self.by_size_).reset_index(drop=True)
        self.spreads_, self.sizes_ = filled.std(), np.bincount(found, minlength=count)[self.by_size_]
        self.names_ = segment_names(self.names or {}, self.middles_, self.spreads_)
        return self

    def fit_transform(self, X: pd.DataFrame, y: Any = None) -> pd.DataFrame:
        return self.fit(X).transform(X)

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        starts = range(0, len(X), ROWS_AT_ONCE)
        return pd.concat(self.fitted_.transform(X.iloc[start : start + ROWS_AT_ONCE]) for start in starts)


def segment_names(given: Mapping[str, Any], middles: pd.DataFrame, spreads: pd.Series) -> list[str]:
    """Each given name has a segment's number, or some of its means. Where two claim one segment, neither gets it."""
    claims = {name: at - 1 if isinstance(at, int) else _nearest(at, middles, spreads) for name, at in given.items()}
    names = []
    for position in range(len(middles)):
        claiming, usual = [name for name, at in claims.items() if at == position], f"Segment {position + 1}"
        names.append(claiming[0] if len(claiming) == 1 else f"{usual} (unnamed)" if usual in given else usual)
    return names


def _nearest(means: Mapping[str, float], middles: pd.DataFrame, spreads: pd.Series) -> int | None:
    """None unless it is at most half as far as the next."""
    gaps = ((middles - pd.Series(means, dtype=float)) / spreads).dropna(axis=1, how="all")
    distances = np.nan_to_num(np.linalg.norm(gaps, axis=1), nan=np.inf)
    first, second = np.argsort(distances)[:2]
    return int(first) if distances[first] < distances[second] / 2 else None

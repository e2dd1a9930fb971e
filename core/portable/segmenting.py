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
from core.portable.segment_names import Division

ROWS_AT_ONCE, ROWS_MATCHED = 150_000, 2000


@dataclass(repr=False, eq=False)
class Segmenter(Learner):
    """Adds a column with each row's segment. The segments are numbered by size, the largest first."""

    model: Any
    column: str = "segment"
    names: Mapping[str, int] | None = None
    named_at: Mapping[str, Any] | None = None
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
        filled, ranks = self.space_["fill"].transform(rows).astype(float), np.argsort(self.by_size_)[found]
        some = slice(None, None, len(rows) // ROWS_MATCHED + 1)
        means = filled.groupby(ranks).mean().reindex(range(count)).fillna(filled.mean())
        self.division_ = Division(filled.iloc[some].copy(), ranks[some], means)
        self.names_, self.sizes_ = (
            self.division_.names(self.names or {}, self.named_at),
            np.bincount(ranks, minlength=count),
        )
        return self

    def fit_transform(self, X: pd.DataFrame, y: Any = None) -> pd.DataFrame:
        return self.fit(X).transform(X)

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        starts = range(0, len(X), ROWS_AT_ONCE)
        return pd.concat(self.fitted_.transform(X.iloc[start : start + ROWS_AT_ONCE]) for start in starts)

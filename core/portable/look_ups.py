"""Encoders that look up numbers for each level: ordinal, threshold, count and binary."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from operator import itemgetter, methodcaller
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, OrdinalEncoder

from core.portable.chaining import chained
from core.portable.giving import giving
from core.portable.learner import Learner
from core.portable.ordering import natural_order
from core.portable.weighing import WeighingLearner

GAP, UNSEEN = "(missing)", "(never seen)"


class LookUpEncoder(Learner):
    def codes(self, column: pd.Series, counts: pd.Series) -> pd.DataFrame:
        """The new columns' values for each level, for `GAP` and for `UNSEEN`."""
        raise NotImplementedError

    def learn(self, X: pd.DataFrame, y: Any) -> Pipeline:
        self.codes_ = {name: self.codes(X[name], X[name].astype(object).fillna(GAP).value_counts()) for name in X}
        levels = {name: list(table.index) for name, table in self.codes_.items()}
        sources = [name for name, table in self.codes_.items() for _ in table]
        look_ups = {
            output: methodcaller("map", values.to_dict())
            for table in self.codes_.values()
            for output, values in table.astype(float).items()
        }
        copying = itemgetter(sources), methodcaller("set_axis", list(look_ups), axis=1)  # a column for each output
        looking_up = chained(*copying, methodcaller("apply", look_ups, by_row=False))
        each_column = partial(FunctionTransformer, feature_names_out="one-to-one")
        return Pipeline(
            [
                ("levels", each_column(methodcaller("astype", object))),
                ("gaps", each_column(methodcaller("fillna", GAP))),
                ("unseen", each_column(methodcaller("where", methodcaller("isin", levels), UNSEEN))),
                ("codes", giving(list(look_ups), looking_up)),
            ]
        )


def levels_in_order(column: pd.Series, given: Sequence[str]) -> tuple[list[str], list[str]]:
    """The given order if it speaks of this column, else the column's own, else by name; and the levels left out."""
    ordered = column.dtype == "category" and column.cat.ordered
    levels = column.cat.categories if ordered else sorted(column.dropna().unique(), key=natural_order)
    levels = [level for level in levels if level != GAP]
    if set(given).isdisjoint(levels):
        return levels, []
    return list(given), [level for level in levels if level not in given]


@dataclass(repr=False, eq=False)
class OrderEncoder(LookUpEncoder):
    """As scikit-learn's `OrdinalEncoder`, which would put 10 before 2, and cannot take part of an order."""

    categories: Sequence[str] = ()
    values: Sequence[float] = ()
    max_categories: int | None = None
    min_frequency: float | None = None
    unknown_value: float | None = -1
    encoded_missing_value: float | None = -1

    def codes(self, column: pd.Series, counts: pd.Series) -> pd.DataFrame:
        levels, left_out = levels_in_order(column, self.categories)
        # Whoever sets the code of a level never seen has said what a level left out becomes.
        left_out = left_out if self.unknown_value == -1 else []
        codes: dict[str, Any]
        if self.values and levels == list(self.categories):
            codes = dict(zip(levels, self.values, strict=True)) | dict.fromkeys(left_out)
        else:
            levels += [] if self.values else left_out
            rare = self._rare(column, levels)
            codes = {level: code for code, level in enumerate(level for level in levels if level not in rare)}
            codes |= dict.fromkeys(sorted(rare, key=natural_order), len(codes))
        codes = {GAP: self.encoded_missing_value} | codes | {UNSEEN: self.unknown_value}
        return pd.DataFrame({column.name: pd.Series(codes, dtype=float)})

    def _rare(self, column: pd.Series, levels: list[str]) -> set[str]:
        known = column[column.isin(levels)].astype(object).to_frame()
        if known.empty or not (self.max_categories or self.min_frequency):
            return set()
        pooling = OrdinalEncoder(
            categories=[levels], max_categories=self.max_categories, min_frequency=self.min_frequency
        )
        (rare,) = pooling.fit(known).infrequent_categories_
        return set() if rare is None else set(rare)


@dataclass(repr=False, eq=False)
class ThresholdEncoder(LookUpEncoder):
    categories: Sequence[str] = ()

    def codes(self, column: pd.Series, counts: pd.Series) -> pd.DataFrame:
        placed, left_out = levels_in_order(column, self.categories)
        levels = [*placed, *left_out]
        ranks = pd.Series(range(len(levels)), levels, dtype=float).reindex(list(dict.fromkeys([*levels, GAP, UNSEEN])))
        steps = levels[:-1] or levels or [GAP]
        return pd.DataFrame(
            {f"{column.name}: over {level}": (ranks > i).where(ranks.notna()) for i, level in enumerate(steps)},
            dtype=float,
        )


@dataclass(repr=False, eq=False)
class CountEncoder(WeighingLearner, LookUpEncoder):
    normalize: bool = False

    def codes(self, column: pd.Series, counts: pd.Series) -> pd.DataFrame:
        if self.weights_ is not None:
            sums = pd.Series(self.weights_).groupby(column.astype(object).fillna(GAP).to_numpy()).sum()
            counts = sums.sort_values(ascending=False)
        counts = counts / counts.sum() if self.normalize else counts
        return counts.reindex([*counts.index, UNSEEN], fill_value=0).to_frame(column.name)


class BinaryEncoder(LookUpEncoder):
    def codes(self, column: pd.Series, counts: pd.Series) -> pd.DataFrame:
        levels = sorted(counts.index, key=natural_order)
        numbers, bits = np.append(np.arange(len(levels)) + 1, 0), range(len(levels).bit_length())
        return pd.DataFrame({f"{column.name}: bit {bit + 1}": numbers >> bit & 1 for bit in bits}, [*levels, UNSEEN])

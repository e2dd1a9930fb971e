"""Blending rows with the typical rows, before the fitted steps or, where that gives the same, after them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from core.explain.shapley import Design

Steps = Sequence[tuple[str, Any]]


def through(steps: Steps, X: Any) -> Any:
    for _, step in steps:
        X = X if isinstance(step, str) else step.transform(X)
    return X


@dataclass(frozen=True)
class Blender:
    stacked: pd.DataFrame
    """The rows, and below them the typical rows."""
    rows: int
    feature: np.ndarray
    """For each column, the position of the feature that it was made of."""
    steps: Steps
    """Those that a blend still has to go through."""
    marks: np.ndarray
    """For each of `stacked` and each feature, a random number that stands for its value."""

    @classmethod
    def of(cls, rows: pd.DataFrame, partners: pd.DataFrame, feature: np.ndarray, steps: Steps) -> Self:
        stacked, random = pd.concat([rows, partners], ignore_index=True), np.random.default_rng(0)
        marks = np.zeros((len(stacked), feature.max() + 1), np.uint64)
        for (_, column), position in zip(stacked.items(), feature, strict=True):
            marks[:, position] += random.integers(2**64, size=len(stacked) + 1, dtype=np.uint64)[column.factorize()[0]]
        return cls(stacked, len(rows), feature, steps, marks)

    def distinct(self, rows: np.ndarray, plan: Design) -> tuple[Any, np.ndarray]:
        """The plan's blends of these rows, each once and prepared; and for each row, where its blends are among them.

        Many are the same, as rows share levels and zeros.
        """
        keys = np.where(plan.own, self.marks[rows, None], self.marks[self.rows + plan.partner]).sum(axis=2)
        _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
        row, blend = np.divmod(firsts, len(plan.own))
        return self.prepared(rows[row], self.rows + plan.partner[blend], plan.own[blend]), places.reshape(keys.shape)

    def prepared(self, row: np.ndarray, other: np.ndarray, own: np.ndarray) -> Any:
        """As the model takes them: each row of `stacked` with its `own` features, and the rest from another."""
        if self.steps or not _all_numbers(self.stacked):
            columns = zip(self.stacked.items(), np.where(own[:, self.feature].T, row, other), strict=True)
            return through(self.steps, pd.DataFrame({name: _taken(column, at) for (name, column), at in columns}))
        values = np.ascontiguousarray(self.stacked, dtype=float)
        blends = values[other]
        np.copyto(blends, values[row], where=own[:, self.feature])
        return pd.DataFrame(blends, columns=self.stacked.columns, copy=False)

    def past_the_steps(self) -> Self:
        """So that only the model sees each blend. As it is, if a step makes a column of several features.

        That shows when each feature of each row in turn gets another value.
        """
        plain = through(self.steps, self.stacked)
        if not _all_numbers(plain):
            return self
        values, (rows, features) = plain.to_numpy(float), self.marks.shape
        unlike_the_first = self.marks != self.marks[0]
        other = np.where(unlike_the_first, 0, unlike_the_first.argmax(axis=0)).ravel()
        own = np.tile(~np.eye(features, dtype=bool), (rows, 1))
        tried = self.prepared(np.arange(rows).repeat(features), other, own).to_numpy(float)
        moved = _differs(tried.reshape(rows, features, -1), values[:, None]).any(axis=0)
        if (moved.sum(axis=0) != _differs(values, values[0]).any(axis=0)).any():
            return self
        return replace(
            self, stacked=pd.DataFrame(values, columns=plain.columns), feature=moved.argmax(axis=0), steps=()
        )


def _all_numbers(X: Any) -> bool:
    return isinstance(X, pd.DataFrame) and all(dtype.kind in "fiub" for dtype in X.dtypes)


def _taken(column: pd.Series, positions: np.ndarray) -> pd.Series:
    return pd.Series(column.array.take(positions), dtype=column.dtype)


def _differs(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return (one != other) & ~(np.isnan(one) & np.isnan(other))

"""A table's columns shuffled, so that it has no groups but is otherwise like itself."""

import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression
from scipy.stats import norm, rankdata

from core.portable.common_space import sorts_of
from core.table.table import as_floats

_LEAST_DISTINCT = 15
_CLEAR_DIP = 1.2
"""The largest gap between a column's distribution and the nearest with one hump, times the root of its rows."""


class Shuffler:
    """Numbers and dates keep their rank correlations (Iman and Conover, 1982), or any long cloud would pass for groups.

    A number with two humps of its own would keep them under any shuffle, so its values are evened out to one.
    """

    def __init__(self, X: pd.DataFrame, seed: int) -> None:
        numbers, dates, self._levels = sorts_of(X)
        self._X, self._random = X, np.random.default_rng(seed).spawn(1)[0]  # made-up rows may share the seed
        filled = {name: X[name].fillna(X[name].median()) for name in (*numbers, *dates)}
        self._sorted = {name: np.sort(column.to_numpy()) for name, column in filled.items()}
        self._sorted |= {name: one_humped(self._sorted[name]) for name in numbers}
        ranks = np.array([rankdata(as_floats(column)) for column in filled.values()]).reshape(-1, len(X)).T
        self._scores = norm.ppf(ranks / (len(X) + 1))

    def shuffled(self) -> pd.DataFrame:
        rows = len(self._X)
        made = {name: self._X[name].array[self._random.permutation(rows)] for name in self._levels}
        if self._sorted:
            _, sizes, axes = np.linalg.svd(self._scores - self._scores.mean(axis=0), full_matrices=False)
            noise = self._random.normal(size=(rows, len(sizes)))
            scores = np.linalg.qr(noise - noise.mean(axis=0))[0] * sizes @ axes
            places = scores.argsort(axis=0).argsort(axis=0).T
            made |= {name: values[at] for (name, values), at in zip(self._sorted.items(), places, strict=True)}
        return pd.DataFrame({name: made.get(name, column.array) for name, column in self._X.items()})


def one_humped(values: np.ndarray) -> np.ndarray:
    """Sorted values as they are or, if they clearly have several humps, with spacings that fall and then rise."""
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) < _LEAST_DISTINCT:
        return values
    # Each run of ties is spread over its rounding, which is not to pass for a hump.
    within = np.concatenate([(np.arange(count) + 0.5) / count - 0.5 for count in counts])
    spread = np.sort(values + within * np.median(np.diff(distinct)))
    spacings, shares = np.diff(spread), np.linspace(0, 1, len(values))

    def around(peak: int) -> np.ndarray:
        falling, rising = isotonic_regression(spacings[:peak], increasing=False), isotonic_regression(spacings[peak:])
        return spread[0] + np.concatenate([[0], falling.x, rising.x]).cumsum()

    def gap(evened: np.ndarray) -> float:
        return float(np.abs(np.interp(spread, evened, shares) - shares).max())

    nearest = min(map(around, np.linspace(1, len(spacings) - 1, 21, dtype=int)), key=gap)
    return nearest if gap(nearest) * np.sqrt(len(values)) > _CLEAR_DIP else values

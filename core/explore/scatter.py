"""Two numeric columns: their points or, when there are many, a grid of counts; and a trend."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from core.explore.thinning import thinned

MOST_POINTS = 4000
LOWESS_BINS = 500
Trend = Literal["lowess", "linear", "none"]


@dataclass(frozen=True)
class Grid:
    x_edges: np.ndarray
    y_edges: np.ndarray
    counts: np.ndarray
    """A row for each bin of y."""


@dataclass(frozen=True)
class Pairs:
    """The rows in which both columns are finite."""

    x: np.ndarray
    y: np.ndarray

    @classmethod
    def of(cls, x: np.ndarray, y: np.ndarray) -> "Pairs":
        both = np.isfinite(x) & np.isfinite(y)
        return cls(x[both], y[both])

    @property
    def correlation(self) -> float:
        if len(self.x) < 2 or not (np.ptp(self.x) and np.ptp(self.y)):
            return np.nan
        x, y = self.x - self.x.mean(), self.y - self.y.mean()
        return float(np.clip(_dot(x, y) / np.sqrt(_dot(x, x)) / np.sqrt(_dot(y, y)), -1, 1))

    @property
    def steps(self) -> bool:
        """Whether x has only a few values, each many times. A smooth trend is then the mean at each."""
        return all(len(pd.unique(x)) <= min(20, len(self.x) / 5) for x in (self.x[:1000], self.x))

    def cells(self, columns: int, rows: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each pair's cell in a grid, numbered row by row; and the grid's edges along x and y."""
        (across, x_edges), (up, y_edges) = _binned(self.x, columns), _binned(self.y, rows)
        return up * (len(x_edges) - 1) + across, x_edges, y_edges

    def grid(self, columns: int = 90, rows: int = 60) -> Grid:
        cells, x_edges, y_edges = self.cells(columns, rows)
        shape = len(y_edges) - 1, len(x_edges) - 1
        return Grid(x_edges, y_edges, np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape))

    def trend(self, kind: Trend, sliced: bool = False) -> tuple[np.ndarray, np.ndarray] | None:
        """If `sliced` or past `MOST_POINTS` rows, LOWESS runs through the means of equal slices of all the rows."""
        if kind == "none" or len(self.x) < 3 or not np.ptp(self.x):
            return None
        if kind == "linear":
            x, ends = self.x - self.x.mean(), np.array([self.x.min(), self.x.max()])
            return ends, self.y.mean() + _dot(x, self.y) / _dot(x, x) * (ends - self.x.mean())
        from statsmodels.nonparametric.smoothers_lowess import lowess

        if self.steps:  # with so many ties, a neighbourhood has no width
            means = pd.Series(self.y).groupby(self.x).mean()
            return means.index.to_numpy(), means.to_numpy()
        order = np.argsort(self.x, kind="stable")
        x, y = self.x[order], self.y[order]
        if len(x) > (LOWESS_BINS if sliced else MOST_POINTS):
            starts = np.linspace(0, len(x), LOWESS_BINS + 1, dtype=int)
            x, y = (np.add.reduceat(each, starts[:-1]) / np.diff(starts) for each in (x, y))
            x = np.maximum.accumulate(x)  # the means of tied values differ by rounding, and LOWESS needs them in order
        with np.errstate(all="ignore"):  # ties can still fill a neighbourhood
            smooth = lowess(y, x, frac=0.4, it=0, is_sorted=True)
        smooth = smooth[np.isfinite(smooth[:, 1])]
        return thinned(smooth[:, 0], smooth[:, 1])


def _dot(one: np.ndarray, other: np.ndarray) -> float:
    """Without BLAS, whose threads take far longer than the sum while a fit keeps the cores busy."""
    return np.einsum("i,i", one, other)


def _binned(values: np.ndarray, bins: int) -> tuple[np.ndarray, np.ndarray]:
    low, high = values.min(), values.max()
    if high == low or (high - low < bins and not np.any(values > np.floor(values))):
        low, high, bins = low - 0.5, high + 0.5, int(high - low) + 1
    positions = np.minimum(((values - low) * (bins / (high - low))).astype(np.intp), bins - 1)
    return positions, np.linspace(low, high, bins + 1)

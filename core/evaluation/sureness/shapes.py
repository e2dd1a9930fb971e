"""The shapes that a column's effect on the width may take. They depend on the features alone, and on no miss."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.evaluation.sureness.width import ByLevel, Curve, as_numbers

_KNOTS = np.array([0, 0.01, *np.arange(1, 15) / 15, 0.99, 1])
_RAMPS = np.array([(0, 3), (0, 8), (7, 15), (12, 15), (4, 6), (7, 8), (9, 11)]) / 15
"""The ranks between which each rises."""
_FEWEST_ROWS, _MOST_LEVELS = 10, 12
_LARGEST = 1e100
"""So that no slope overflows."""
_MOST_WIDENING = np.log(2)
"""For each column that lies outside all that was seen."""


@dataclass(frozen=True)
class Shapes:
    table: np.ndarray
    """A row for each shape: its value at each knot or level, then at other levels if there are levels, and at a gap."""
    values: np.ndarray
    """A row for each shape: its value in each of the column's rows."""
    knots: np.ndarray | None = None
    levels: tuple[str, ...] = ()

    def effect(self, amounts: np.ndarray) -> Curve | ByLevel:
        """Of so much of each shape."""
        *effects, gap = (amounts @ self.table).round(5).tolist()
        if self.knots is None:
            return ByLevel(effects=dict(zip(self.levels, effects[:-1], strict=True)), other=effects[-1], gap=gap)
        return _carried_on(self.knots.tolist(), effects, gap)


def shapes_of(column: pd.Series) -> Shapes:
    return _of_levels(column) if isinstance(column.dtype, pd.CategoricalDtype) else _of_numbers(as_numbers(column))


def _of_numbers(values: np.ndarray) -> Shapes:
    """A slope in the value and one in its rank, a bowl, some ramps, and a mark for gaps."""
    values, gaps = np.where(np.abs(values) < 1 / _LARGEST, 0, values.clip(-_LARGEST, _LARGEST)), np.isnan(values)
    known = np.zeros(1) if gaps.all() else np.sort(values[~gaps])
    quantiles = np.interp(_KNOTS * (len(known) - 1), np.arange(len(known)), known)
    knots = np.unique(quantiles)
    rank = (np.searchsorted(known, knots) + np.searchsorted(known, knots, "right")) / (2 * len(known))
    slope = (np.clip(knots, *quantiles[[1, -2]]) - quantiles[1]) / (quantiles[-2] - quantiles[1] or 1)
    ramps = np.clip(rank, _RAMPS[:, :1], _RAMPS[:, 1:])
    curves = np.array([rank, slope, (rank - 0.5) ** 2, *ramps] if len(knots) > 2 else [rank])
    near = _nearness(values, gaps, knots)
    table = np.zeros((len(curves) + int(gaps.sum() >= _FEWEST_ROWS), len(knots) + 1))
    table[: len(curves), :-1] = curves - (curves @ near[:-1].sum(axis=1))[:, None] / len(known)
    table[len(curves) :, -1] = 1
    return Shapes(table, table.astype(np.float32) @ near, knots)


def _nearness(values: np.ndarray, gaps: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """How each value is shared between the two knots around it. The last row marks the gaps."""
    places = np.where(gaps, len(knots), np.interp(values, knots, np.arange(len(knots))))
    below, each = places.astype(int), np.arange(len(values))
    near = np.zeros((len(knots) + 2, len(values)), np.float32)
    near[below, each], near[below + 1, each] = below + 1 - places, places - below
    return near[:-1]


def _of_levels(column: pd.Series) -> Shapes:
    """Each common level against their mean, so that an unseen one is not taken for any. Then rare levels, and gaps."""
    codes = column.array.codes
    counts = np.bincount(codes[codes >= 0])
    common = np.argsort(-counts, kind="stable")[: min(_MOST_LEVELS, (counts >= _FEWEST_ROWS).sum())]
    count = len(common)
    places = np.full(len(counts) + 1, count)
    places[common], places[-1] = np.arange(count), count + 1
    table = np.eye(count + 2, dtype=np.float32)
    table[:count, :count] -= counts[common, None] / counts[common].sum()
    table = table[np.bincount(places[codes], minlength=count + 2) >= _FEWEST_ROWS]
    return Shapes(table, table[:, places[codes]], levels=tuple(column.cat.categories[common]))


def _carried_on(knots: list[float], effects: list[float], gap: float) -> Curve:
    """An effect that rises toward an end goes on rising beyond it, for as far again as that is from the middle."""
    middle = len(knots) // 2
    knot, effect = knots[middle], effects[middle]
    low, high = (round(end + min(max(end - effect, 0), _MOST_WIDENING), 5) for end in (effects[0], effects[-1]))
    if low > effects[0]:
        knots, effects = [2 * knots[0] - knot, *knots], [low, *effects]
    if high > effects[-1]:
        knots, effects = [*knots, 2 * knots[-1] - knot], [*effects, high]
    return Curve(knots=knots, effects=effects, gap=gap)

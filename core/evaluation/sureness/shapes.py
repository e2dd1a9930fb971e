"""The shapes that a column's effect on the width may take. They depend on the features alone, and on no miss."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.evaluation.sureness.width import ByLevel, Curve, as_numbers

_KNOTS = np.array([0, 0.02, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.98, 1])
_FEWEST_ROWS, _MOST_LEVELS = 10, 12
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
            return ByLevel(effects={k: v for k, v in zip(self.levels, effects[:-1], strict=True) if v}, gap=gap)
        return _carried_on(self.knots.tolist(), effects, gap)


def shapes_of(column: pd.Series) -> Shapes:
    return _of_levels(column) if isinstance(column.dtype, pd.CategoricalDtype) else _of_numbers(as_numbers(column))


def _of_numbers(values: np.ndarray) -> Shapes:
    """A slope in the value and one in its rank, a bowl, a ramp over each third, and a mark for gaps."""
    gaps = np.isnan(values)
    known = np.zeros(1) if gaps.all() else np.sort(values[~gaps])
    quantiles = np.interp(_KNOTS * (len(known) - 1), np.arange(len(known)), known)
    knots = np.unique(quantiles)
    rank = (np.searchsorted(known, knots) + np.searchsorted(known, knots, "right")) / (2 * len(known))
    slope = (np.clip(knots, *quantiles[[1, -2]]) - quantiles[1]) / (quantiles[-2] - quantiles[1] or 1)
    ramps = [np.clip(rank, low, high) for low, high in ((0, 0.35), (0.35, 0.65), (0.65, 1))]
    curves = np.array([rank, slope, (rank - 0.5) ** 2, *ramps] if len(knots) > 2 else [rank])
    found = np.array([np.interp(values, knots, curve) for curve in curves])
    found[:, gaps] = 0
    means = found.sum(axis=1, keepdims=True) / len(known)
    table, found = np.pad(curves - means, ((0, 0), (0, 1))), (found - means) * ~gaps
    if gaps.sum() >= _FEWEST_ROWS:
        table, found = np.vstack([table, np.eye(len(knots) + 1)[-1]]), np.vstack([found, gaps])
    return Shapes(table, found, knots)


def _of_levels(column: pd.Series) -> Shapes:
    """A mark for each common level, and one for gaps."""
    codes = column.array.codes
    counts = np.bincount(codes[codes >= 0])
    common = [code for code in np.argsort(-counts, kind="stable")[:_MOST_LEVELS] if counts[code] >= _FEWEST_ROWS]
    marked = np.array([*common, *([-1] if (codes < 0).sum() >= _FEWEST_ROWS else [])], dtype=int)
    table = marked[:, None] == np.array([*common, -2, -1])
    return Shapes(table, marked[:, None] == codes, levels=tuple(column.cat.categories[common]))


def _carried_on(knots: list[float], effects: list[float], gap: float) -> Curve:
    """An effect that rises toward an end goes on rising beyond it, for as far again as that is from the middle."""
    middle = len(knots) // 2
    knot, effect = knots[middle], effects[middle]
    low, high = (round(end + min(max(end - effect, 0), _MOST_WIDENING), 5) for end in (effects[0], effects[-1]))
    if low > effects[0] and np.isfinite(further := 2 * knots[0] - knot):
        knots, effects = [further, *knots], [low, *effects]
    if high > effects[-1] and np.isfinite(further := 2 * knots[-1] - knot):
        knots, effects = [*knots, further], [*effects, high]
    return Curve(knots=knots, effects=effects, gap=gap)

"""Whether one column all but repeats another."""

import numpy as np
import pandas as pd

from core.explore.levels import MISSING, Levels
from core.explore.links import Link, Measured

TWINS = 0.95
_CUT_FROM = 0.7


def are_twins(a: Measured, b: Measured, found: Link) -> bool:
    """By the strength of their link, or since the levels of one are ranges of the other, as age groups are."""
    if found.beyond_chance >= TWINS:
        return True
    if isinstance(a, Levels):
        a, b = b, a
    return found.strength >= _CUT_FROM and isinstance(a, np.ndarray) and isinstance(b, Levels) and _is_cut(a, b)


def _is_cut(values: np.ndarray, levels: Levels) -> bool:
    ends = pd.Series(values).groupby(levels.codes).agg(["min", "max"]).dropna().sort_values("min")
    ends = ends[[levels.names[code] != MISSING for code in ends.index]]
    return len(ends) > 1 and bool((ends["max"].to_numpy()[:-1] < ends["min"].to_numpy()[1:]).all())

"""A test of a link that holds far out in its tail, which picking the best of thousands of pairs asks for.

There the usual tests fail on skewed numbers and rare values: one row that is extreme in both columns gives a tiny p.
"""

import numpy as np
import pandas as pd

from core.explore.levels import Levels
from core.explore.links import Measured, filled_cells, link


def ranks(values: np.ndarray) -> np.ndarray:
    """Ties share the mean of theirs, and what is not finite has none."""
    return pd.Series(np.where(np.isfinite(values), values, np.nan)).rank().to_numpy()


def rank_p(a: Measured, b: Measured) -> float:
    """Numbers count by their ranks. Two sets of levels must pass the likelihood ratio test as well as χ²."""
    known = np.logical_and.reduce([_known(a), _known(b)])
    if known.sum() < 3:
        return 1.0
    a, b = _tamed(a, known), _tamed(b, known)
    p = link(a, b).p
    if np.isnan(p):
        return 1.0
    return max(p, _likelihood_ratio_p(a, b)) if isinstance(a, Levels) and isinstance(b, Levels) else p


def _known(values: Measured) -> np.ndarray:
    return np.ones(len(values.codes), dtype=bool) if isinstance(values, Levels) else np.isfinite(values)


def _tamed(values: Measured, rows: np.ndarray) -> Measured:
    """A number that is mostly one value has lopsided ranks too. It counts as below that value, at it, or above."""
    if isinstance(values, Levels):
        return Levels(values.column, values.names, values.codes[rows])
    values = values[rows]
    usual = np.median(values)
    if np.mean(values == usual) <= 0.5:
        return ranks(values)
    return Levels("", ("below", "at", "above"), np.sign(values - usual).astype(int) + 1)


def _likelihood_ratio_p(a: Levels, b: Levels) -> float:
    from scipy.special import chdtrc

    i, j, observed = filled_cells(a, b)
    across, within = np.bincount(i, observed), np.bincount(j, observed)
    value = 2 * observed @ np.log(observed * observed.sum() / across[i] / within[j])
    return float(chdtrc((np.count_nonzero(across) - 1) * (np.count_nonzero(within) - 1), max(value, 0)))

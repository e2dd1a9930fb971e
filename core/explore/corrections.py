"""Allowing for how many tests were made."""

from collections.abc import Sequence

import numpy as np


def holm(p_values: Sequence[float]) -> np.ndarray:
    """Adjusted for how many are known. statsmodels' own runs the garbage collector, which stalls a page."""
    adjusted = np.array(p_values, dtype=float)
    rising = np.argsort(adjusted)[: np.count_nonzero(~np.isnan(adjusted))]
    adjusted[rising] = np.maximum.accumulate(adjusted[rising] * np.arange(len(rising), 0, -1)).clip(max=1)
    return adjusted

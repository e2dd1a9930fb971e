"""Handing a long frame to scikit-learn in the form in which it works fastest. The results are the same."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

_CELLS_IN_CACHE = 250_000


def coded(X: pd.DataFrame, names: Sequence[str]) -> tuple[pd.DataFrame, list[np.ndarray]]:
    """These columns as positions among their levels, and the levels in an encoder's own order: sorted, then the gap.

    An encoder handles text a cell at a time, and integers all at once.
    """
    positions, found = np.empty((len(X), len(names)), dtype=np.intp, order="F"), []
    for at, name in enumerate(names):
        codes, seen = pd.factorize(X[name])
        levels, places = np.unique(np.asarray(seen, dtype=object), return_inverse=True)
        positions[:, at] = np.append(places, len(levels))[codes]
        found.append(np.append(levels, np.nan) if codes.min() < 0 else levels)
    as_codes = pd.DataFrame(positions, X.index, list(names), copy=False)
    return pd.concat([X.drop(columns=list(names)), as_codes], axis=1)[X.columns], found


def row_major(X: Any) -> Any:
    """A frame of numbers as one array. pandas would gather it by columns, and a model copy it again by rows."""
    if not isinstance(X, pd.DataFrame) or len(X) <= (rows := max(_CELLS_IN_CACHE // X.shape[1], 2000)):
        return X
    values = np.empty(X.shape)
    for start in range(0, len(X), rows):
        values[start : start + rows] = X.iloc[start : start + rows].to_numpy(float)
    return pd.DataFrame(values, X.index, X.columns, copy=False)

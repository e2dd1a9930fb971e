"""Keeping the levels with the most weight, where an encoder pools the rest."""

from typing import Any

import numpy as np
import pandas as pd


def heaviest_levels(encoder: Any, X: pd.DataFrame, y: Any, weights: np.ndarray) -> Any:
    """It counts rows, so it is fitted on each level once, and once more on those that it is to keep."""
    shown = []
    for _, column in X.items():
        codes = pd.factorize(column.astype(object), sort=True, use_na_sentinel=False)[0]
        rows = np.unique(codes, return_index=True)[1][np.argsort(np.bincount(codes, weights), kind="stable")]
        shown.append(np.append(rows, rows[::-1][: encoder.max_categories - 1][::-1]))
    longest = max(map(len, shown))
    padded = [np.pad(rows, (0, longest - len(rows)), "edge") for rows in shown]
    columns = [X[name].iloc[rows].reset_index(drop=True) for name, rows in zip(X, padded, strict=True)]
    return encoder.fit(pd.concat(columns, axis=1))

"""Numbering the groups of a group role."""

import numpy as np
import pandas as pd


def group_codes(column: pd.Series) -> np.ndarray:
    """A row without a group is a group of its own."""
    codes, found = pd.factorize(column, sort=True)
    return np.where(codes < 0, len(found) + np.arange(len(codes)), codes)

"""Standardising an array, for the steps and models that do so for themselves."""

import numpy as np


def centre_and_spread(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of each column. One that does not vary gets a spread of 1."""
    return values.mean(axis=0), np.where(np.ptp(values, axis=0) > 0, values.std(axis=0), 1)

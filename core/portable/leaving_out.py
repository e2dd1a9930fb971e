"""Folds that leave out each row or group in turn, or those that a bootstrap does not draw."""

import numpy as np


def leaving_out(units: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    return [(np.flatnonzero(units != one), np.flatnonzero(units == one)) for one in np.unique(units)]


def bootstrap_folds(units: np.ndarray, rounds: int, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """Rows, or whole groups, drawn with replacement. Those never drawn validate."""
    random, (distinct, unit) = np.random.default_rng(seed), np.unique(units, return_inverse=True)
    if len(distinct) < 3:
        raise ValueError("There are too few rows or groups for the bootstrap.")
    folds: list[tuple[np.ndarray, np.ndarray]] = []
    while len(folds) < rounds:
        times = np.bincount(random.integers(len(distinct), size=len(distinct)), minlength=len(distinct))[unit]
        if not times.all():
            folds.append((np.repeat(np.arange(len(units)), times), np.flatnonzero(times == 0)))
    return folds

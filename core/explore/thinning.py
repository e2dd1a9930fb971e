"""Keeping a curve's shape in few points."""

import numpy as np

MOST_POINTS = 300


def thinned(x: np.ndarray, y: np.ndarray, most: int = MOST_POINTS) -> tuple[np.ndarray, np.ndarray]:
    """Points evenly spaced along the curve as it is drawn, with its ends and its highest point among them."""
    if len(x) <= most:
        return x, y
    steps = np.abs(np.diff(x)) / (np.ptp(x) or 1) + np.abs(np.diff(y)) / (np.ptp(y) or 1)
    along = np.concatenate([[0], np.cumsum(steps)])
    after = np.searchsorted(along, np.linspace(0, along[-1], most - 2))
    kept = np.unique([*after, int(y.argmax()), len(x) - 1])
    return x[kept], y[kept]

"""Standardising an array, for the steps and models that do so for themselves."""

import numpy as np


def centre_and_spread(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of each column. One that does not vary gets a spread of 1."""
    return values.mean(axis=0), np.where(np.ptp(values, axis=0) > 0, values.std(axis=0), 1)


def well_sized(values: np.ndarray) -> np.ndarray:
    """With those columns standardised that float32 or a sum of squares would blur, such as 202401011230 or 1e-9."""
    centre, spread = centre_and_spread(values)
    at_risk = (spread < 1e-4 * np.maximum(np.abs(centre), 1)) | (spread > 1e30)
    return np.where(at_risk, (values - centre) / spread, values) if at_risk.any() else values

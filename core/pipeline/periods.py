"""The times that some rows span, in words."""

import numpy as np
import pandas as pd

from core.pipeline.dataset import Dataset


def period(dataset: Dataset, time: str, rows: np.ndarray) -> str:
    times = dataset.table.frame[time].iloc[rows]
    return f"{moment(times.min(), times)} to {moment(times.max(), times)}"


def moment(time: float | pd.Timestamp, among: pd.Series) -> str:
    """With its time of day only among times of a few days."""
    if not isinstance(time, pd.Timestamp):
        return f"{time:.10g}"
    return str(time)[: 16 if among.max() - among.min() < pd.Timedelta(days=7) and time != time.normalize() else 10]

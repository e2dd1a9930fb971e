"""Dates as an unbroken run of hours, days, weeks, months or years."""

from datetime import datetime
from itertools import pairwise
from typing import Literal, get_args

import numpy as np
import pandas as pd

from core.explore.levels import Levels

Period = Literal["hour", "day", "week", "month", "year", "decade", "century"]
USUAL_MOST = 600
# NumPy's unit, how many of them make a period, and how many of them 1970 began after a period did.
_STEPS: dict[Period, tuple[str, int, int]] = {
    "hour": ("h", 1, 0),
    "day": ("D", 1, 0),
    "week": ("D", 7, 3),
    "month": ("M", 1, 0),
    "year": ("Y", 1, 0),
    "decade": ("Y", 10, 0),
    "century": ("Y", 100, 70),
}


def periods_of(column: pd.Series, wanted: Period | None = None, most: int = USUAL_MOST) -> tuple[Levels, Period]:
    """Of a column without gaps: the wanted period, or the next longer one of which there are at most `most`.

    With none wanted, it is the shortest of which most have rows. A week starts on Monday.
    """
    values, every = column.to_numpy(), get_args(Period)
    ends = np.array([values.min(), values.max()])
    for period in every[every.index(wanted or "hour") :]:
        unit, step, since = _STEPS[period]
        first, last = (ends.astype(f"M8[{unit}]").view("int64") + since) // step
        size = last - first + 1
        if size > (most if wanted else min(most, USUAL_MOST)) and period != every[-1]:
            continue
        edges = (np.arange(first, last + 2) * step - since).view(f"M8[{unit}]")
        codes = np.searchsorted(edges[1:-1].astype(values.dtype), values, side="right")
        whole_days = period == "hour" and ends[0] == ends[1] == ends[0].astype("M8[D]")
        if wanted or unit == "Y" or (np.count_nonzero(np.bincount(codes)) > size * 2 / 3 and not whole_days):
            break
    moments = np.clip(edges.astype("M8[us]"), np.datetime64(datetime.min), np.datetime64(datetime.max))
    names = np.char.replace(moments[:-1].astype("M8[m]" if unit == "h" else f"M8[{unit}]").astype(str), "T", " ")
    spans = list(pairwise(moments.tolist()))
    return Levels(str(column.name), tuple(names.tolist()), codes.astype(np.int32), ordered=True, spans=spans), period

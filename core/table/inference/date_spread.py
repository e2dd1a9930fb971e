"""What a column's dates, taken together, show of their order and their century."""

from math import inf, lgamma, log, log2

import numpy as np
import pandas as pd

from core.table.notation.calendar import FIRST_YEAR
from core.table.options import DateOrder

PRESENT = 2026
"""Not the clock's year, since a saved recipe must read its file alike on any day."""
STRONG, BEYOND_DOUBT = 6, 20
"""Leads of one order over another, in bits."""

_PLACES = {"day": [2, 1, 0], "month": [2, 0, 1], "year": [0, 1, 2]}


def days_in(parts: np.ndarray, order: DateOrder) -> np.ndarray:
    """The dates that rows of three numbers give in an order, or NaT."""
    year, month, day = parts[:, _PLACES[order]].T
    year = np.where(year < 100, in_century(year, FIRST_YEAR), year)
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
    fits = (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months)
    return np.where(fits, days, np.datetime64("NaT", "D"))


def surprise(days: np.ndarray) -> float:
    """The bits that it takes to tell these dates, in this order. Real dates take few: they are close, or regular."""
    slips, days = int(np.isnat(days).sum()), pd.unique(days[~np.isnat(days)])
    if not len(days):
        return inf
    count, index = len(days), pd.DatetimeIndex(days)
    daily = _choices(_slots(days), count)
    # The same few days of each month or year. Those other than the first and the last are a surprise themselves.
    usual = index.is_month_start.all() or index.is_month_end.all()
    each = 1 if usual else index.day.nunique()
    monthly = _choices(_slots(days.astype("datetime64[M]")) * each, count) + (0 if usual else 3 + _choices(31, each))
    steps = np.diff(days).astype(int)
    # A file may be sorted by its dates as text, so the order of the rows counts for little.
    disorder = min(_choices(count - 1, min((steps > 0).sum(), (steps < 0).sum())), STRONG)
    return min(daily, monthly) + disorder + STRONG * (index.year.max() > PRESENT) + BEYOND_DOUBT * slips


def _slots(times: np.ndarray) -> int:
    """The places from the first time to the last, at the longest step that meets them all."""
    steps = (times - times.min()).astype(int)
    return int(steps.max() // max(np.gcd.reduce(steps), 1)) + 1


def _choices(places: int, taken: int) -> float:
    return (lgamma(places + 1) - lgamma(taken + 1) - lgamma(places - taken + 1)) / log(2)


def in_century(years: np.ndarray, first_year: int) -> np.ndarray:
    return (years - first_year) % 100 + first_year


def first_year_of(years: np.ndarray, near: int, latest: int, earliest: int = 1900) -> int:
    """Where to start the hundred years: at `near`, unless that parts a run of years and a wide gap is elsewhere."""
    ring = np.unique(in_century(years, earliest))
    gaps = np.diff(ring, prepend=ring[-1] - 100)
    here = gaps[np.searchsorted(ring, near) % len(ring)]
    gaps = np.where(ring - gaps + 100 <= latest, gaps, 0)
    return int(ring[gaps.argmax()]) if here <= 5 and gaps.max() >= max(2 * here, 8) else near


def around(earliest: int, latest: int) -> int:
    """The first of a hundred years that hold these, with room on both sides and little of the future."""
    last = max(PRESENT, latest + 10)
    return (last if last - 99 <= earliest - 10 else max(latest, (earliest + latest + 99) // 2)) - 99


def bits_against_days(numbers: np.ndarray) -> float:
    """How unlikely it is that so many days of the month lie so close together."""
    width = int(np.ptp(numbers)) + 1
    return -len(numbers) * log2(width / 31) - log2(32 - width)

"""Sums, extremes and other figures of the events in each row's window, in one pass whatever its length.

A figure is made of its own window's events alone, so no other row changes even its last digit.
"""

from typing import Any

import numpy as np
import pandas as pd

from core.portable.keys import FOREVER, NOWHERE, places
from core.portable.recording import noted

_RUNNING = {"sum": ("cumsum", np.add), "min": ("cummin", np.minimum), "max": ("cummax", np.maximum)}


class Windows:
    """For each of the `ends`, the events of its key with end − width ≤ time < end. Both are given as places."""

    def __init__(self, ends: Any, width: float, events: Any, values: Any) -> None:
        order = np.argsort(events, kind="stable")
        # One more event, in no window, so that every position points at one.
        self.events, self.values = np.append(events[order], FOREVER), np.append(values[order], np.nan)
        self.ends, self.width = np.where(np.isnan(ends), NOWHERE, ends), width
        self.start = np.searchsorted(self.events, self.ends - places(0, width))
        self.stop = np.searchsorted(self.events, self.ends)
        self.count = self.stop - self.start

    def total(self, how: str) -> Any:
        """The sum, min or max. Time is cut into blocks of the width: a window ends one, and starts the next."""
        running, combined = _RUNNING[how]
        blocks = places(self.events.real, self.events.imag // self.width if self.width < FOREVER else 0)
        opens = np.append(True, blocks[1:] != blocks[:-1])
        numbers, last = np.cumsum(opens), self.stop - 1
        found = noted(pd.Series, self.values).groupby(numbers).transform(running).to_numpy()[last]
        if self.width < FOREVER:
            backwards = noted(pd.Series, self.values[::-1]).groupby(numbers[::-1]).transform(running)
            rest = backwards.to_numpy()[::-1][self.start]
            in_one = np.where(opens[self.start], found, rest)
            found = np.where(numbers[self.start] == numbers[last], in_one, combined(rest, found))
        return np.where(self.count > 0, found, 0 if how == "sum" else np.nan)

    def distinct(self) -> Any:
        """Each event counts until it leaves the window, or until its value comes again."""
        codes, times = noted(pd.factorize, self.values, use_na_sentinel=False)[0], self.events.imag
        again = noted(pd.Series, times).groupby(self.events.real * codes.size + codes).shift(-1).to_numpy()
        leaving = places(self.events.real, np.fmin(times + self.width, again))
        return self.stop - np.searchsorted(np.sort(leaving), self.ends)

    def earlier(self, periods: int) -> Any:
        """The value so many events before the end."""
        return self.values[np.where(self.count >= periods, self.stop - periods, -1)]

    def since(self, first: bool) -> Any:
        """From the first or the last event to the end."""
        at = self.start if first else self.stop - 1
        return np.where(self.count > 0, self.ends.imag - self.events.imag[at], np.nan)

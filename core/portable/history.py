"""A figure of the earlier rows that have a row's key: those with t − delay − days ≤ time < t − delay."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from core.portable.chaining import Function
from core.portable.keys import TICKS_A_DAY, in_ticks, key_codes, key_column, places, ticks_of
from core.portable.recording import noted
from core.portable.windows import Windows

PAST = "past"
"""The name of the training table, as one that is looked into."""


@dataclass(frozen=True)
class History:
    name: str
    gives: str
    table: str
    kinds: dict[str, str]
    """Of that table's columns that it reads."""
    key: list[str]
    other_key: list[str]
    matching: list[str]
    time: str | None
    other_time: str | None
    """Without the two, the order is the file's."""
    column: str | None = None
    ones: list[Any] | None = None
    """If given, these values of the column are 1, and the others 0."""
    where: Function | None = None
    days: float | None = None
    delay: float = 0
    periods: int = 1
    ticks: float | None = None
    with_new_rows: bool = False
    """Whether rows that are scored together are each other's past as well."""

    @property
    def inputs(self) -> list[str]:
        own = [*self.key, *([self.time] if self.time else [])]
        return list(dict.fromkeys([*own, *(self.kinds if self.with_new_rows else ())]))

    @property
    def is_lag(self) -> bool:
        return self.gives in ("lag", "difference")

    @property
    def gives_kind(self) -> str:
        return self.kinds[self.column] if self.column and self.gives == "last" else "numeric"

    def only(self, names: Collection[str]) -> Self:
        return self

    def carried(self, table: pd.DataFrame) -> dict[str, pd.Series]:
        """What it needs of the table: the keys, times and values of the rows that meet the condition."""
        rows = table if self.where is None else table[np.asarray(self.where(table), bool)]
        found = {name: rows[name].reset_index(drop=True) for name in (self.other_time, self.column) if name}
        return found | {n: key_column(rows[n], how) for n, how in zip(self.other_key, self.matching, strict=True)}

    def answers(self, rows: Any, past: Any) -> dict[str, Any]:
        others = [[past[name] for name in self.other_key]]
        if self.with_new_rows:
            others.append(
                [key_column(rows[name], how) for name, how in zip(self.other_key, self.matching, strict=True)]
            )
        keys, past_keys, *new_keys = key_codes([rows[name] for name in self.key], self.matching, *others)
        times = self.times(rows, self.time) if self.time else self._lines(rows, past)
        if self.key and self.time:  # a few rows need little of a long past
            near = np.flatnonzero(np.isfinite(past_keys))
            past, past_keys = (
                {name: past[name].take(near) for name in (self.other_time, self.column) if name},
                past_keys[near],
            )
        events, values = self.events(past, places(past_keys, self.times(past, self.other_time)))
        if self.with_new_rows:
            new = places(new_keys[0], self.times(rows, self.other_time) if self.time else times)
            if self.where is not None:
                new = np.where(noted(np.asarray, noted(self.where, rows), bool), new, np.nan)
            events, values = _together(events, values, *self.events(rows, new), self.is_lag)
        found = self.figures(places(keys, times), events, values)
        if self.gives == "difference":
            found = rows[self.column].to_numpy() - found
        dtype = {"numeric": float}.get(self.gives_kind, object)
        return {self.name: noted(pd.Series, found, rows.index, dtype)}

    def times(self, rows: Any, name: str | None) -> Any:
        return ticks_of(rows[name], self.ticks) if name else noted(np.arange, rows[self.column].size, dtype=float)

    def events(self, rows: Any, where: Any) -> tuple[Any, Any]:
        """Of rows at these places, those that count, and their values. Only a lag counts a row with a gap."""
        counts = np.isfinite(where)
        if self.column is None:
            return where[counts], where.real[counts]
        column = rows[self.column]
        if not self.is_lag:
            counts = counts & column.notna().to_numpy()
        column = column[counts]
        if self.ones is not None:
            return where[counts], column.isin(self.ones).to_numpy(float)
        return where[counts], column.to_numpy(float if self.kinds[self.column] == "numeric" else object)

    def figures(self, rows: Any, events: Any, values: Any) -> Any:
        """For rows at these places. One without a key or a time has none."""
        delay = in_ticks(self.delay, self.ticks)
        windows = Windows(rows - places(0, delay), in_ticks(self.days, self.ticks), events, values)
        match self.gives:
            case "count":
                found = windows.count
            case "sum" | "min" | "max":
                found = windows.total(self.gives)
            case "mean" | "share":
                found = windows.total("sum") / np.where(windows.count > 0, windows.count, np.nan)
            case "distinct":
                found = windows.distinct()
            case "since_last" | "since_first":
                found = (windows.since(self.gives == "since_first") + delay) / (self.ticks or TICKS_A_DAY)
            case _:
                found = windows.earlier(self.periods)
        return np.where(np.isnan(rows), np.nan, found)

    def _lines(self, rows: Any, past: Any) -> Any:
        """In the file's order, rows go on where it ended. Several that start as it did are that file again."""
        new, old = rows[self.column].to_numpy(), past[self.column].to_numpy()
        shared = noted(slice, np.minimum(new.size, old.size))
        again = np.logical_and(new.size > 1, np.allclose(new[shared], old[shared], rtol=1e-9, atol=0, equal_nan=True))
        return self.times(rows, None) + np.where(again, -new.size, old.size)


def _together(old: Any, old_values: Any, new: Any, new_values: Any, renewing: bool) -> tuple[Any, Any]:
    """No row counts twice: at a key and time that both have, those count that are more, or else the old ones.

    With `renewing` the new ones then do, so that a series can be scored with other values.
    """
    taken = _found(new, new) + renewing > _found(new, old)
    kept = _found(old, new[taken]) == 0
    return np.append(old[kept], new[taken]), np.append(old_values[kept], new_values[taken])


def _found(wanted: Any, among: Any) -> Any:
    """How often each is there."""
    among = np.sort(among)
    return np.searchsorted(among, wanted, "right") - np.searchsorted(among, wanted)

"""A join's or a history's columns for the rows of a table, some keys at a time so that little memory is needed."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from core.portable.history import PAST, History
from core.portable.joining import Join
from core.portable.keys import key_codes, key_column, places

Fetch = Join | History
Timeline = list[tuple[np.ndarray, np.ndarray]]
"""In parts, each with all rows of its keys: their positions and their places, in order."""
_Remembered = Callable[[list[str], str | None, Callable[[], Timeline]], Timeline]
_AT_ONCE = 100_000


def fetched(how: Fetch, rows: pd.DataFrame, source: pd.DataFrame, remembered: _Remembered) -> pd.DataFrame:
    """`source` is the table that it looks into. `remembered` spares histories of one key and time their sorting."""
    if isinstance(how, Join):
        return pd.DataFrame(how.answers(rows, how.carried(source)), copy=False)
    parts, asking = max(len(rows), len(source)) // _AT_ONCE + 1, rows
    if how.table == PAST and (how.key, how.time) == (how.other_key, how.other_time):
        own = past = remembered(
            how.key, how.time, lambda: _timeline(_own_keys(source, how.key), how.times(source, how.time), parts)
        )
        asking = source
    else:
        others = [key_column(source[name], each) for name, each in zip(how.other_key, how.matching, strict=True)]
        keys, past_keys = key_codes([rows[name] for name in how.key], how.matching, others)
        own = _timeline(keys, how.times(rows, how.time), parts)
        past = _timeline(past_keys, how.times(source, how.other_time), parts)
    counts = None if how.where is None else np.asarray(how.where(source), bool)
    found = np.full(len(asking), np.nan, float if how.gives_kind == "numeric" else object)
    for (positions, wanted), (taken, events) in zip(own, past, strict=True):
        if counts is not None:
            taken, events = taken[counts[taken]], events[counts[taken]]
        values = {how.column: pd.Series(source[how.column].array.take(taken))} if how.column else {}
        found[positions] = how.figures(wanted, *how.events(values, events))
    if how.gives == "difference":
        found = source[how.column].to_numpy() - found
    return pd.DataFrame({how.name: pd.Series(found, asking.index, found.dtype, copy=False)}, copy=False)


def _own_keys(rows: pd.DataFrame, names: list[str]) -> np.ndarray:
    keys = np.zeros(len(rows))
    for column in (rows[name] for name in names):
        codes = column.cat.codes.to_numpy() if column.dtype == "category" else pd.factorize(column)[0]
        if np.nanmax(keys, initial=0) * len(rows) >= 2**52:  # past what a float tells apart
            keys = np.where(np.isnan(keys), np.nan, pd.factorize(keys)[0])
        keys *= int(codes.max()) + 1
        keys += codes
        keys[codes < 0] = np.nan
    return keys


def _timeline(keys: np.ndarray, times: np.ndarray, parts: int) -> Timeline:
    keys = np.broadcast_to(keys, times.shape)
    known = np.flatnonzero(np.isfinite(keys) & np.isfinite(times)).astype(np.int32)
    part = (keys[known].astype(np.int64) % parts).astype(np.uint16)
    found = []
    for positions in np.split(known[np.argsort(part, kind="stable")], np.bincount(part, minlength=parts).cumsum()[:-1]):
        unsorted = places(keys[positions], times[positions])
        order = np.argsort(unsorted, kind="stable")
        found.append((positions[order], unsorted[order]))
    return found

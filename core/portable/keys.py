"""Finding rows by their key and their time.

A row's place is one complex number: its key's code, plus i times its time. NumPy sorts and searches those by key, then
by time.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from core.portable.recording import noted

TICKS_A_DAY = 86_400e6
FOREVER = 1e30
NOWHERE = -1
"""A key's code that no row has."""


def places(keys: Any, times: Any) -> Any:
    """Not a number where the key or the time is missing."""
    return keys + times * np.complex128(1j)


def ticks_of(column: Any, ticks: float | None) -> Any:
    """Times as whole numbers, in which the ends of a window are exact. Numbers have so many ticks to their unit."""
    if ticks:
        return np.round(column.astype(float).to_numpy() * ticks)
    return (column.to_numpy("datetime64[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "us")


def in_ticks(days: float | None, ticks: float | None) -> float:
    return FOREVER if days is None else max(float(np.round(min(days * (ticks or TICKS_A_DAY), FOREVER))), days > 0)


def respelled(column: Any, matching: str) -> tuple[Any, Any]:
    """Each row's code, or -1, and the keys that the codes stand for.

    Dates, floats and text match as they are. Otherwise `matching` says what to overlook: leading zeros, case, or all
    but the numbers that the keys spell.
    """
    found = noted(pd.factorize, column)
    codes, keys = found[0], found[1]
    if plain := {"dates": "datetime64[us]", "floats": float, "text": object}.get(matching):
        return codes, keys.astype(plain)
    if matching == "numbers":
        keys = noted(pd.to_numeric, keys.astype(object), errors="coerce").astype(float)
    if "zeros" in matching:
        keys = keys.astype("str").str.replace(r"^0*(\d+)(?:\.0+)?$", r"\1", regex=True)
    if "case" in matching:
        keys = keys.astype("str").str.casefold()
    merged = noted(pd.factorize, keys if matching == "numbers" else keys.astype(object))
    return np.append(merged[0], -1)[codes], merged[1]


def key_column(column: Any, matching: str) -> Any:
    """Respelled, with each key stored once."""
    return noted(pd.Series, noted(pd.Categorical.from_codes, *respelled(column, matching)))


def key_codes(columns: Sequence[Any], matching: Sequence[str], *others: Sequence[Any]) -> list[Any]:
    """A number for each row's key, first for these columns, then for the others, which `key_column` has respelled.

    A key that has a gap, or that these columns lack, is not a number.
    """
    found: list[Any] = [0.0] * (1 + len(others))
    for position, (column, how) in enumerate(zip(columns, matching, strict=True)):
        own, keys = respelled(column, how)
        coded = [other[position].array for other in others]
        parts = [own, *(np.append(keys.get_indexer(each.categories), -1)[each.codes] for each in coded)]
        found = [so_far * keys.size + _or_gaps(part) for so_far, part in zip(found, parts, strict=True)]
        if position:  # so that the numbers stay small
            seen = noted(pd.Index, found[0]).dropna().unique()
            found = [_or_gaps(seen.get_indexer(each)) for each in found]
    return found


def _or_gaps(codes: Any) -> Any:
    return np.where(codes < 0, np.nan, codes)

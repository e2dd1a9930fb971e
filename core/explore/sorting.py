"""Rows in the order of a column. Equal rows keep their order, and gaps go last in either direction."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from core.table.notation.plain import level_texts
from core.table.table import Table

_NUMBER = r"^[-+]?[0-9]+(\.[0-9]+)?$"
_EXACT_DIGITS = 15


@dataclass(frozen=True)
class Order:
    column: str
    descending: bool = False


def level_ranks(table: Table, name: str) -> np.ndarray | None:
    """A number for each of a column's levels, by which they sort as `natural_order` does, but at once for millions."""
    column = table.column(name)
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return None
    levels = level_texts(column)
    if not len(levels):
        return np.zeros(0, np.int64)
    if _are_plain_counts(levels):
        return levels.cast(pa.int64()).to_numpy()
    numbers = pc.if_else(pc.match_substring_regex(levels, _NUMBER), levels, "inf").cast(pa.float64())
    padded = pc.replace_substring_regex(pc.utf8_lower(levels), "[0-9]+", "0" * 20 + r"\0")
    keys = {"number": numbers, "words": pc.replace_substring_regex(padded, "0*([0-9]{20,})", r"\1"), "text": levels}
    ranks = np.empty(len(levels), np.int32)
    ranks[pc.sort_indices(pa.table(keys), [(key, "ascending") for key in keys]).to_numpy()] = np.arange(len(levels))
    return ranks


def _are_plain_counts(levels: pa.Array) -> bool:
    lengths = pc.binary_length(levels)
    padded = pc.and_(pc.starts_with(levels, "0"), pc.greater(lengths, 1))
    digits = pc.all(pc.ascii_is_decimal(levels)).as_py()
    return digits and pc.max(lengths).as_py() <= _EXACT_DIGITS and not pc.any(padded).as_py()


def in_order(
    table: Table, rows: np.ndarray, order: Order | None, part: slice = slice(None), ranks: np.ndarray | None = None
) -> np.ndarray:
    """These positions, sorted, or a `part` of that, for which the others are not sorted. `ranks` saves finding them."""
    if order is None:
        return rows[part]
    ranks = level_ranks(table, order.column) if ranks is None else ranks
    keys = _keys(table.column(order.column), rows, order.descending, ranks)
    start, stop, _ = part.indices(len(rows))
    if start >= stop:
        return rows[:0]
    low, high = (np.partition(keys, at)[at] for at in (start, stop - 1))
    between = np.flatnonzero((keys > low) & (keys < high))
    pieces = [np.flatnonzero(keys == low), between[np.argsort(keys[between], kind="stable")]]
    if high > low:
        pieces.append(np.flatnonzero(keys == high))
    before = np.count_nonzero(keys < low)
    return rows[np.concatenate(pieces)[start - before : stop - before]]


def _keys(column: pd.Series, rows: np.ndarray, descending: bool, ranks: np.ndarray | None) -> np.ndarray:
    """Whole numbers that rise in the wanted order."""
    sign, last = -1 if descending else 1, np.iinfo(np.int64).max
    if ranks is not None:
        return np.append(sign * ranks, last)[column.array.codes[rows]]
    values = column.to_numpy()[rows]
    if values.dtype.kind == "M":
        gaps, keys = np.isnat(values), values.view(np.int64)
    else:  # a float's bits rise with its size, whatever its sign
        gaps, keys = np.isnan(values), np.abs(values, dtype=float).view(np.int64)
        np.negative(keys, out=keys, where=values < 0)
    keys *= sign
    np.putmask(keys, gaps, last)
    return keys

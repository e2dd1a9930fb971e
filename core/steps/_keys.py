"""What joins and histories share: the table that they look into, and how its keys and times meet this one's."""

import math

import numpy as np
import pandas as pd

from core.errors import FoldwiseError
from core.phrases import counted, listed, quoted
from core.portable.history import PAST
from core.portable.keys import respelled
from core.table.table import Table

_SAMPLED = 1000


def further_table(table: Table, name: str | None) -> Table:
    if name is None:
        raise FoldwiseError("no table is chosen. Add one, and choose it.")
    if name not in table.further:
        raise FoldwiseError(
            f"there is no table called {quoted(name)}{f', only {listed(table.further)}' if table.further else ''}. "
            f"Add it on the page Join and history, or give it with {quoted(f'--with {name}=FILE')}."
        )
    return table.further[name]


def column_of(other: Table, name: str, called: str) -> pd.Series:
    if name not in other.kinds and called != PAST:
        raise FoldwiseError(
            f"the table {quoted(called)} has no column {quoted(name)}. Choose among {listed(other.kinds, 8)}."
        )
    return other.column(name)


def matchings(table: Table, on: list[str], other: Table, other_on: list[str], called: str) -> list[str]:
    """For each pair of keys, what does not tell two of their values apart."""
    if len(on) != len(other_on):
        raise FoldwiseError(
            f"it has {counted(len(on), 'key')} here and {len(other_on)} in {quoted(called)}. Choose as many in each."
        )
    return [
        _matching(table.column(own), column_of(other, theirs, called), called, table is other and own == theirs)
        for own, theirs in zip(on, other_on, strict=True)
    ]


def _matching(own: pd.Series, theirs: pd.Series, called: str, same: bool) -> str:
    sorts = {sort_of(own), sort_of(theirs)}
    if sorts == {"dates"}:
        return "dates"
    if sorts == {"numbers"}:
        return "floats"
    if sorts == {"text"}:
        return "text" if same else _loosest(own, theirs)
    if sorts == {"text", "numbers"} and _are_numbers(own if sort_of(own) == "text" else theirs):
        return "numbers"
    raise FoldwiseError(
        f"the keys are of different kinds: {quoted(own.name)} holds {_described(own)}, and {quoted(theirs.name)} in "
        f"{quoted(called)} holds {_described(theirs)}. Choose other keys, or correct how one of them is read."
    )


def _loosest(own: pd.Series, theirs: pd.Series) -> str:
    """Leading zeros count only if they tell two of the other table's keys apart, and case if it does in either."""
    own, theirs = (pd.Series(each.cat.categories) for each in (own, theirs))
    loose = {"zeros": [theirs], "case": [own, theirs]}
    spare = [how for how, sides in loose.items() if all(len(respelled(each, how)[1]) == len(each) for each in sides)]
    return " and ".join(spare) or "text"


def _are_numbers(column: pd.Series) -> bool:
    """Mostly, and none so long that a float would take it for its neighbour."""
    numbers = pd.to_numeric(column.cat.categories[:: len(column.cat.categories) // _SAMPLED + 1], errors="coerce")
    return bool(len(numbers)) and numbers.notna().mean() >= 0.5 and np.nanmax(np.abs(numbers)) < 2**53


def sort_of(column: pd.Series) -> str:
    return {"f": "numbers", "M": "dates"}.get(column.dtype.kind, "text")


def _described(column: pd.Series) -> str:
    values = column.cat.categories if sort_of(column) == "text" else column.dropna().head(1)
    return sort_of(column) + (f" such as {quoted(shown(next(iter(values))))}" if len(values) else "")


def shown(key: object) -> str:
    return f"{key:.15g}" if isinstance(key, float) else str(key).removesuffix(" 00:00:00")


def ticks_for(table: Table, time: str, other: Table, other_time: str, called: str) -> float | None:
    """None for dates. For numbers, the ticks to their unit: as many as keep 13 digits."""
    own, theirs = _as_time(table.column(time)), _as_time(column_of(other, other_time, called))
    if sort_of(own) != sort_of(theirs):
        raise FoldwiseError(
            f"the times are of different kinds: {quoted(time)} holds {sort_of(own)}, and {quoted(other_time)} in "
            f"{quoted(called)} holds {sort_of(theirs)}. Choose others, or correct how one of them is read."
        )
    if sort_of(own) == "dates":
        return None
    largest = theirs[np.isfinite(theirs)].abs().max()
    return 10.0 ** min(13 - math.ceil(math.log10(largest)), 100) if largest > 0 else 1e6


def _as_time(column: pd.Series) -> pd.Series:
    if sort_of(column) != "text":
        return column
    if len(column.cat.categories) and column.cat.categories.str.fullmatch("[0-9]+").all():  # such as a row counter
        return column.astype(float)
    raise FoldwiseError(f"{quoted(column.name)} cannot give the order. Choose a date or a number.")

"""Categories that come in another case than they were trained in.

The pickle may hold no lambda, and each `map` of pandas costs as much as the rest of the typing. So one pass of Python's
own `map` both trims the texts and looks them up.
"""

from collections.abc import Callable
from functools import partial, reduce
from itertools import repeat
from operator import attrgetter, call, methodcaller
from typing import Any

import numpy as np
import pandas as pd

from core.export.typers.aliases import yes_and_no
from core.portable.chaining import Function
from core.portable.picking import pick
from core.table.table import Table

SPACES = ("\xa0", "  ", " ")
"""What may stand for a space. The plain one comes last, so that each trained text stays itself."""


def trained_texts(table: Table, name: str) -> list[str]:
    """The column's levels and their merged spellings, unless case tells two levels apart, or a level from a gap.

    Digits have no case, and a yes and a no have calls of their own.
    """
    read = table.as_read or table
    if (spelling := read.spellings[name]).kind not in ("categorical", "boolean"):
        return []
    levels = read.frame[name].cat.categories
    if not levels.str.contains(r"[^\d.\-]").any() or yes_and_no(read.frame[name], spelling):
        return []
    meanings = {level: level for level in levels.tolist()} | spelling.aliases | dict.fromkeys(spelling.missing, "")
    folded = {text.casefold(): level for text, level in meanings.items()}
    if any(folded[text.casefold()] != level for text, level in meanings.items()):
        return []
    return [text for text, level in meanings.items() if level]


def lookup(texts: list[str]) -> Callable[..., Any]:
    return {text.replace(" ", space).casefold(): text for space in SPACES for text in texts}.get


def in_trained_case(columns: Any, lookups: Any) -> Function:
    """In place of `AS_TEXT`: for each trimmed text, its column's `lookup(text.casefold(), text)`. A gap is a blank."""
    as_arrays = methodcaller("astype", "str"), methodcaller("to_numpy", object, na_value=""), np.transpose
    trim = _each(str.strip), partial(map, list), list
    look_up = _merged(partial(map, map, lookups), _each(str.casefold), list)
    as_array = partial(map, partial(np.fromiter, dtype=object)), list, np.column_stack
    cells = _chain(columns, *as_arrays, *trim, *look_up, *as_array)
    return _chain(columns, *_merged(partial(pd.DataFrame, columns=columns, dtype=object), cells, attrgetter("index")))


def _each(function: Function) -> Function:
    """On each cell of each column."""
    return partial(map, partial(map, function))


def _merged(merge: Callable[[Any, Any], Any], first: Function, second: Function) -> list[Function]:
    """The calls that give `merge(first(x), second(x))`."""
    return [repeat, partial(map, call, [first, second]), partial(reduce, merge)]


def _chain(columns: list[str], *calls: Function) -> Function:
    """As `chained`, whatever output scikit-learn is set to give."""
    return pick(columns, *calls).set_output(transform="default").transform.__call__

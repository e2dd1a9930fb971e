"""Expressions for `DataFrame.eval`, which is how a pickle holds a computation without holding code.

Foldwise writes them from a checked syntax tree. A user's text gets in only through `written` and `alias`.
"""

import ast
import functools
import keyword
import operator
from collections.abc import Sequence
from operator import itemgetter, methodcaller
from typing import Any

import numpy as np
import pandas as pd

from core.portable.chaining import Function, chained

_NUMPY = "abs sqrt log log10 log1p exp sin cos floor ceil minimum maximum isfinite timedelta64 nan"
_OPERATORS = "add sub mul truediv floordiv mod pow and_ or_ invert"
LIBRARY: dict[str, Any] = {
    **{name: getattr(np, name) for name in _NUMPY.split()},
    **{name: getattr(operator, name) for name in _OPERATORS.split()},
    **{name: getattr(pd, name) for name in ("Series", "Timestamp", "to_numeric", "to_timedelta")},
    "reduce": functools.reduce,
}
"""All that an expression may name, besides its columns and `index`."""
_OWN_NAMES = ("index", "inf", "Inf", "datetime", "list", "tuple")
"""To which `eval` gives a meaning of its own."""


def written(value: Any) -> str:
    """A constant, or a list of them. pandas takes a backtick for the start of a name."""
    if isinstance(value, list):
        return f"[{', '.join(map(written, value))}]"
    if isinstance(value, pd.Timestamp):
        return f"Timestamp({value.isoformat()!r})"
    return repr(value).replace("`", r"\x60")


def alias(column: str, position: int) -> str:
    """The column's own name, if an expression can have it."""
    plain = column.isascii() and column.isidentifier() and not keyword.iskeyword(column)
    taken = column in LIBRARY or column in _OWN_NAMES or column.startswith(("_", "column_"))
    return column if plain and not taken else f"column_{position + 1}"


def evaluating(expression: str) -> Function:
    """From a frame to the expression's value or, if its lines are assignments, to the frame with those columns."""
    names = {node.id for node in ast.walk(ast.parse(expression)) if isinstance(node, ast.Name)}
    used = {name: thing for name, thing in LIBRARY.items() if name in names}
    return methodcaller("eval", expression, engine="python", parser="python", resolvers=[used])


def evaluating_on(columns: Sequence[str], expression: str) -> Function:
    """The same, for an expression that knows these columns by their `alias`."""
    aliases = [alias(name, position) for position, name in enumerate(columns)]
    renaming = [] if aliases == list(columns) else [methodcaller("set_axis", aliases, axis=1)]
    return chained(itemgetter(list(columns)), *renaming, evaluating(expression))

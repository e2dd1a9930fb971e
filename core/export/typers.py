"""The pandas calls that give raw cells their type, from each column's `Spelling`.

One row read alone gets other dtypes than the whole file did, so nothing here trusts the dtype that it is given. A
regular expression costs much on each text and nothing on a number or a date, so levels get one only at need.
"""

import re
from functools import partial
from operator import methodcaller
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from core.export.aliases import aliases_of, yes_and_no
from core.pipeline.columns import unique
from core.portable.chaining import Function, chained
from core.table.notation import markers
from core.table.notation.numbers import BARE_SECONDS, misplaced_mark, parse_numbers
from core.table.notation.spelling import FORMULA_START, GUARD, Spelling
from core.table.table import Table

GAPS_AT = 1
"""Which of the calls for numbers and dates takes the markers for gaps."""

AS_TEXT: list[Function] = [
    methodcaller("astype", "str"),
    methodcaller("map", str.strip, na_action="ignore"),
    methodcaller("astype", object),
    methodcaller("copy"),  # into one block, which pandas masks in one go
]
"""How the calls for all other kinds start."""

_NAMES = {
    "numeric": "numbers",
    "datetime": "dates",
    "categorical": "categories",
    "boolean": "booleans",
    "identifier": "identifiers",
    "text": "free_text",
}
_PLAIN: Function = methodcaller("apply", np.asarray)
"""A Categorical, whose values cannot be replaced freely, becomes a plain column."""


class Typer(NamedTuple):
    calls: list[Function]
    """Each takes a DataFrame, and gives one with the same columns."""
    columns: list[str]


def typers(table: Table, columns: list[str]) -> dict[str, Typer]:
    """One for all of these columns of the file that are written alike, named after their kind."""
    read, computed_on = table.as_read or table, {name for how in table.derivations for name in how.inputs}
    alike: dict[str, Typer] = {}
    named: dict[str, Typer] = {}
    for name in columns:
        spelling = read.spellings[name]
        if spelling.kind in ("numeric", "datetime"):
            calls = _as_values(spelling)
        else:
            calls = _as_levels(read.frame[name], spelling, name in computed_on)
        if (key := _signature(calls)) not in alike:
            alike[key] = named[unique(_NAMES[spelling.kind], named, "{}_{}")] = Typer(calls, [])
        alike[key].columns.append(name)
    return named or {"nothing": Typer([], [])}  # a union needs a part


def _signature(calls: list[Function]) -> str:
    """A `methodcaller` has no equality, and the `repr` of a chain is slow and cut short."""
    return repr([call if isinstance(call, methodcaller) else "chain" for call in calls])


def _as_values(spelling: Spelling) -> list[Function]:
    own = _own_markers(spelling)
    written = [*spelling.missing, *(f"'{text}" for text in own if re.match(FORMULA_START, text))]
    gaps = _replacing(rf"^\s*(?:{'|'.join(map(re.escape, written))})\s*$", np.nan)
    # Our own CSV files put an apostrophe before a formula.
    trim = _replacing(rf"^'(?={FORMULA_START})|^\s+|\s+$", "")
    repairs = [_replacing(*repair) for repair in spelling.repairs]
    if spelling.durations:
        spans: list[Function] = [_replacing(*BARE_SECONDS), methodcaller("apply", pd.to_timedelta)]
        return [_as_text_unless("timedelta"), gaps, trim, *spans, methodcaller("div", np.timedelta64(1, "s"))]
    if spelling.kind == "datetime":
        cells = _as_text_unless("datetime") if repairs or own else _PLAIN
        dates = methodcaller("apply", pd.to_datetime, format="mixed" if repairs else "ISO8601", utc=True)
        return [cells, gaps, trim, *repairs, dates, methodcaller("apply", np.asarray, dtype="datetime64[us]")]

    decimal = spelling.decimal or "."
    if misplaced := misplaced_mark(spelling.repairs, decimal):
        repairs.insert(misplaced[0], _replacing(misplaced[1], r"not written as in training: \1"))
    calls: list[Function] = [_PLAIN, gaps, *([trim, *repairs] if repairs else []), methodcaller("astype", float)]
    if own and (sentinels := [float(n) for n in parse_numbers(pa.array(own), decimal) if np.isfinite(n)]):
        calls.append(methodcaller("replace", sentinels, np.nan))
    return calls


def _as_text_unless(dtype: str) -> Function:
    """Turns a number such as 20240304 into text, and leaves the columns that have the dtype already."""
    typed = chained(methodcaller("select_dtypes", dtype), pd.notna)
    others = chained(methodcaller("select_dtypes", exclude=dtype), methodcaller("astype", "str"))
    return chained(_PLAIN, methodcaller("where", typed, others))


def _as_levels(column: pd.Series, spelling: Spelling, computed_on: bool) -> list[Function]:
    answers = yes_and_no(column, spelling)
    aliases = {
        text: level
        for text, level in aliases_of(column, spelling).items()
        if not any(re.match(words, text) and level == meant for words, meant in answers)
    }
    calls = list(AS_TEXT)
    if _may_be_guarded(column, spelling, computed_on):
        calls.append(_replacing(*GUARD))
    if aliases:
        respell = methodcaller("mask", methodcaller("isin", list(aliases)), methodcaller("map", aliases))
        calls.append(methodcaller("apply", respell))
    calls.append(methodcaller("mask", methodcaller("isin", list(spelling.missing))))
    if answers:  # a Categorical maps each distinct text only once
        saying = [methodcaller("map", partial(re.sub, *answer), na_action="ignore") for answer in answers]
        calls += [methodcaller("astype", "category"), *saying, methodcaller("astype", object)]
    return calls


def _may_be_guarded(column: pd.Series, spelling: Spelling, computed_on: bool) -> bool:
    """Whether to take off the apostrophe that our own CSV files put before a formula.

    To an encoder, an unseen level is the same either way. A column that had such apostrophes in training keeps them.
    """
    levels, own = column.cat.categories, _own_markers(spelling)

    def starts(pattern: str) -> bool:
        texts = (*own, *spelling.aliases)
        return any(re.match(pattern, text) for text in texts) or bool(levels.str.match(pattern).any())

    return (computed_on or spelling.kind == "text" or starts(FORMULA_START)) and not starts(GUARD[0])


def _own_markers(spelling: Spelling) -> list[str]:
    """The user's, and the odd cells that were read as missing."""
    return [text for text in spelling.missing if text not in markers.AMONG_VALUES]


def _replacing(pattern: str, replacement: Any) -> Function:
    """Acts on text cells only, so what pandas has already parsed passes unchanged."""
    return methodcaller("replace", pattern, replacement, regex=True)

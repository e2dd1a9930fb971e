"""The pandas calls that give raw cells their type, from each column's `Spelling`.

One row read alone gets other dtypes than the whole file did, so nothing here trusts the dtype that it is given. A
regular expression costs much on each text and nothing on a number or a date, so levels get one only at need.
"""

import io
import pickle
from operator import methodcaller
from typing import NamedTuple

from core.export.typers.dates import as_dates
from core.export.typers.levels import as_levels
from core.export.typers.numbers import as_numbers
from core.phrases import unique
from core.portable.chaining import Function
from core.table.table import Table

_NAMES = {
    "numeric": "numbers",
    "datetime": "dates",
    "categorical": "categories",
    "boolean": "booleans",
    "identifier": "identifiers",
    "text": "free_text",
}


class Typer(NamedTuple):
    calls: list[Function]
    """Each takes a DataFrame, and gives one with the same columns."""
    columns: list[str]


def typers(table: Table, columns: list[str]) -> dict[str, Typer]:
    """One for all of these columns of the file that are written alike, named after their kind."""
    read, computed_on = table.as_read or table, {name for how in table.derivations for name in how.inputs}
    alike: dict[bytes, Typer] = {}
    named: dict[str, Typer] = {}
    for name in columns:
        spelling = read.spellings[name]
        if spelling.kind == "numeric":
            calls = as_numbers(spelling)
        elif spelling.kind == "datetime":
            calls = as_dates(spelling)
        else:
            calls = as_levels(read.frame[name], spelling, name in computed_on)
        if spelling.blank:
            calls.append(methodcaller("fillna", 0.0 if spelling.kind == "numeric" else spelling.blank))
        if (key := _signature(calls)) not in alike:
            alike[key] = named[unique(_NAMES[spelling.kind], named, "{}_{}")] = Typer(calls, [])
        alike[key].columns.append(name)
    return named or {"nothing": Typer([], [])}  # a union needs a part


def _signature(calls: list[Function]) -> bytes:
    """A `methodcaller` has no equality, and the `repr` of a chain shows nothing."""
    pickler = pickle.Pickler(written := io.BytesIO())
    pickler.fast = True  # so that equal texts are written alike, whether or not they are one object
    pickler.dump(calls)
    return written.getvalue()

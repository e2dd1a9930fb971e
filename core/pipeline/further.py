"""Reading a recipe's further tables."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from core.errors import FoldwiseError
from core.phrases import listed, quoted
from core.portable.history import PAST
from core.recipe.recipe import FurtherTable, Recipe
from core.table.read import read_table
from core.table.source import Source
from core.table.table import Table


def tables_named(recipe: Recipe) -> list[str]:
    """By its table steps, whether those are on or off."""
    named = (step.params.get("table") for step in recipe.table)
    return list(dict.fromkeys(name for name in named if isinstance(name, str) and name != PAST))


@contextmanager
def reading(name: str) -> Iterator[None]:
    try:
        yield
    except FoldwiseError as error:
        raise type(error)(f"The table {quoted(name)} cannot be read. {error}") from error


def with_further(table: Table, source: Source, recipe: Recipe, given: Mapping[str, Source]) -> Table:
    """The table of the `source`, with those that the recipe looks into. Each that is given must be one of them."""
    named = tables_named(recipe)
    if spare := [name for name in given if name not in named]:
        takes = f"It looks into {listed(named)}." if named else "Give a recipe that joins it, or leave it out."
        raise FoldwiseError(f"No step of the recipe looks into a table called {quoted(spare[0])}. {takes}")
    further = {}
    for name in named:
        about = recipe.tables.get(name, FurtherTable())
        if file := given.get(name, source if about.same_file else None):
            with reading(name):
                further[name] = read_table(file, about.read)
    return replace(table, further=further) if further else table


def doubts_about(tables: Mapping[str, Table]) -> list[str]:
    """On how they were read. That a table's key is an identifier is no news."""
    return [
        f"In {quoted(name)}: {note.text}"
        for name, each in tables.items()
        for note in each.notes
        if note.check and not (note.columns and set(note.columns) <= set(each.names("identifier")))
    ]

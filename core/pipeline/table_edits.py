"""Adding a further table to a recipe, and taking it out."""

import re
from pathlib import PurePath

from core.errors import FoldwiseError
from core.phrases import quoted, unique
from core.portable.history import PAST
from core.recipe.recipe import FurtherTable, Recipe
from core.table.options import ReadOptions
from core.table.source import Source

MOST_TABLES = 20


def name_for(title: str) -> str:
    """From a file's or a sheet's name, one that `--with NAME=FILE` takes without quotes."""
    name = re.sub(r"\W+", "_", title).strip("_")[:40] or "table"
    return f"{name}_table" if name == PAST else name


def with_file(recipe: Recipe, file: Source, main: Source) -> Recipe:
    """Under the name that a step is waiting for, if that is the file's. A table of that name gives way to it."""
    if file.digest == main.digest:
        raise FoldwiseError(
            "That is the main table's own file. For its earlier rows, use History; for another sheet, choose that."
        )
    name = name_for(PurePath(file.name).name.partition(".")[0])
    return (
        with_newer_file(recipe, name, file)
        if name in recipe.tables
        else _with(recipe, name, FurtherTable(sha256=file.digest))
    )


def with_newer_file(recipe: Recipe, name: str, file: Source) -> Recipe:
    about = recipe.tables.get(name, FurtherTable())
    return _with(
        recipe,
        name,
        about.but(sha256=file.digest, same_file=False, read=ReadOptions() if about.same_file else about.read),
    )


def with_sheet(recipe: Recipe, sheet: str, of: str | None) -> Recipe:
    """Of the main table's workbook, or of a further table's."""
    about = FurtherTable(same_file=True) if of is None else recipe.tables[of]
    return _with(recipe, unique(name_for(sheet), recipe.tables, "{}_{}"), about.but(read=ReadOptions(sheet=sheet)))


def without_table(recipe: Recipe, name: str) -> Recipe:
    if users := [number for number, step in recipe.active("table") if step.params.get("table") == name]:
        raise FoldwiseError(f"Step {users[0]} looks into {quoted(name)}. Remove that step first, or switch it off.")
    return recipe.but(tables={other: about for other, about in recipe.tables.items() if other != name})


def _with(recipe: Recipe, name: str, about: FurtherTable) -> Recipe:
    if len(tables := recipe.tables | {name: about}) > MOST_TABLES:
        raise FoldwiseError(f"A recipe takes at most {MOST_TABLES} further tables. Remove one first.")
    return recipe.but(tables=tables)

"""`foldwise.read`, and the arguments that every function takes."""

import os
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from core.errors import FoldwiseError
from core.phrases import counted
from core.recipe.counters import read_by
from core.recipe.recipe import VERSION, Recipe
from core.table.from_frame import source_of_frame
from core.table.options import Kind
from core.table.source import Source

Location = str | os.PathLike[str]
Data: TypeAlias = Location | pd.DataFrame
RecipeLike = Recipe | Mapping[str, Any] | Location


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """A table as Foldwise understands it."""

    frame: pd.DataFrame
    """Numbers are floats, dates are datetimes, and every other column is a Categorical of text."""
    kinds: dict[str, Kind]
    """What each column was taken for, such as `numeric` or `identifier`."""
    notes: list[str]
    """Each guess and repair of the reader, the doubtful ones first."""

    def __repr__(self) -> str:
        size = f"Table of {counted(len(self.frame), 'row')} and {counted(len(self.kinds), 'column')}"
        return "\n".join([size, *(f"Note: {note}" for note in self.notes)])


def read(data: Data, recipe: RecipeLike | None = None) -> Table:
    """Reads a file or a DataFrame as the app does.

    Args:
        data: The path of a table's file, such as CSV, Excel or Parquet, or a DataFrame.
        recipe: One whose `read` options overrule the reader's guesses: a `Recipe`, a dict or a path.
    """
    table = read_by(recipe_of(recipe), source_of(data))
    return Table(table.frame, table.kinds, [note.text for note in table.notes])


def path_of(location: Location) -> Path:
    """With `~` for the home folder, as in pandas."""
    if not isinstance(location, str | os.PathLike):
        raise FoldwiseError(f"Give a path, not {type(location).__name__}.")
    return Path(os.path.expanduser(location))  # noqa: PTH111  (pathlib raises on a name like ~data.csv)


def source_of(data: Data) -> Source:
    if isinstance(data, pd.DataFrame):
        return source_of_frame(data)
    if isinstance(data, str | os.PathLike):
        return Source.from_path(path_of(data))
    raise FoldwiseError(f"The data must be a path or a pandas DataFrame, not {type(data).__name__}.")


def sources_of(tables: Mapping[str, Data] | None) -> dict[str, Source]:
    if not isinstance(tables, Mapping | None):
        raise FoldwiseError(f"The tables must be a dict of names and their data, not {type(tables).__name__}.")
    return {str(name): source_of(data) for name, data in (tables or {}).items()}


def recipe_of(recipe: RecipeLike | None) -> Recipe:
    if recipe is None:
        return Recipe()
    if isinstance(recipe, Recipe):
        return recipe
    if isinstance(recipe, Mapping):
        return Recipe.from_data({"version": VERSION, **recipe})
    if isinstance(recipe, str | os.PathLike):
        return Recipe.from_json(Source.from_path(path_of(recipe)).data)
    raise FoldwiseError(f"The recipe must be a Recipe, a dict or a path, not {type(recipe).__name__}.")


def warn_of(doubts: Iterable[str]) -> None:
    """As from the line that called the public function."""
    for doubt in doubts:
        warnings.warn(doubt, stacklevel=3)

"""The rows that a pickle carries for its joins and histories: what they are, and putting newer ones in their place."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from core.errors import FoldwiseError
from core.phrases import counted, joined, listed, quoted
from core.pipeline.further import doubts_about, reading
from core.pipeline.table_phase import blaming, step_title
from core.portable.carrying import carrying
from core.portable.history import PAST, History
from core.portable.joining import Join
from core.recipe.recipe import FurtherTable, Recipe
from core.steps._base import Derive
from core.steps._keys import shown
from core.steps.catalog import STEPS
from core.steps.join import check_repeats
from core.table.fetching import Fetch
from core.table.options import ReadOptions
from core.table.read import read_cells, type_cells
from core.table.source import Source
from core.table.table import Table


@dataclass(frozen=True)
class Carrier:
    """A step of a pickle that looks into a table."""

    name: str
    how: Fetch
    rows: dict[str, pd.Series]

    @property
    def size(self) -> int:
        return len(next(iter(self.rows.values())))

    @property
    def times(self) -> pd.Series | None:
        return self.rows[self.how.other_time].dropna() if self.how.other_time else None


def carriers(pipeline: Any) -> list[Carrier]:
    steps = [(name, step) for name, step in getattr(pipeline, "steps", ()) if hasattr(step, "settings_")]
    return [
        Carrier(name, (Join if "on" in step.settings_ else History)(**step.settings_), step.rows_)
        for name, step in steps
    ]


def title_of(table: str) -> str:
    return "the training table" if table == PAST else f"the table {quoted(table)}"


def holdings(pipeline: Any) -> str | None:
    """Which of the user's rows it holds, and how many."""
    tables: dict[str, list[Carrier]] = {}
    for each in carriers(pipeline):
        tables.setdefault(each.how.table, []).append(each)
    parts = [
        f"{counted(max(each.size for each in steps), 'row')} of {title_of(table)} "
        f"({listed(dict.fromkeys(name for each in steps for name in each.rows), 12)})"
        for table, steps in tables.items()
    ]
    if not parts:
        return None
    return f"The pickle holds rows of your data, which anyone who has it can read: {joined(parts, len(parts))}."


def renewed(pipeline: Pipeline, recipe: Recipe, newer: Mapping[str, Source]) -> tuple[Pipeline, list[str]]:
    """With these tables in place of those that it carries, and the doubts about them. Nothing is learned anew."""
    names = list(dict.fromkeys(each.how.table for each in carriers(pipeline)))
    if spare := [name for name in newer if name not in names and PAST not in newer]:
        takes = f"It looks into {listed(names)}." if names else "It looks into none, so leave it out."
        raise FoldwiseError(f"The pipeline looks into no table called {quoted(spare[0])}. {takes}")
    if PAST in newer and PAST not in names:
        raise FoldwiseError(f"The pipeline has no history of its own table, so leave {quoted(PAST)} out.")
    tables = {name: _read(name, source, recipe, carriers(pipeline)) for name, source in newer.items()}
    doubts = doubts_about(tables)
    steps, stored = dict(pipeline.steps), list[pd.Series]()
    for old in (each for each in carriers(pipeline) if each.how.table in tables):
        with blaming(f"The newer table {quoted(old.how.table)}"):
            table = tables[old.how.table]
            if isinstance(old.how, History) and old.how.table == PAST:
                table = _past_for(old.how, recipe, tables)
            if lacking := [name for name in old.how.kinds if name not in table.kinds]:
                raise FoldwiseError(
                    f"it lacks {listed(lacking)}, which the pipeline reads. It has {listed(table.kinds)}."
                )
            if isinstance(old.how, Join):
                check_repeats(old.how, table)
            steps[old.name] = carrying(old.how, table.frame, list(steps[old.name].get_feature_names_out()), stored)
        doubts += _shorter(old, replace(old, rows=steps[old.name].rows_))
    return Pipeline(list(steps.items())), list(dict.fromkeys(doubts))


def _read(name: str, source: Source, recipe: Recipe, steps: list[Carrier]) -> Table:
    """With the kinds that its columns had in training."""
    options = recipe.read if name == PAST else recipe.tables.get(name, FurtherTable()).read
    kinds: dict[str, Any] = dict(recipe.seen) if name == PAST else {}
    kinds |= {column: kind for each in steps if each.how.table == name for column, kind in each.how.kinds.items()}
    with reading(name):
        try:
            cells = read_cells(source, options)
        except FoldwiseError:  # it may be saved in another way, such as a sheet in a file of its own
            cells = read_cells(source, ReadOptions())
        table = type_cells(source, cells, options)
        changed = [column for column, kind in kinds.items() if table.kinds.get(column, kind) != kind]
        for column in changed:
            options = options.with_column(column, kind=kinds[column])
        return type_cells(source, cells, options) if changed else table


def _past_for(how: History, recipe: Recipe, tables: Mapping[str, Table]) -> Table:
    """The newer rows after the table steps that come before this one. Only a step that it needs must work."""
    table, failed = replace(tables[PAST], further=tables), None
    for number, step in recipe.active("table"):
        if not isinstance(entry := STEPS[step.kind], Derive):
            continue
        try:
            with blaming(step_title(number, step)):
                made = entry.derive(entry.resolve(step.params), table)
                if made[0].name == how.name:
                    break
                if not (made[0].fetch and table.kinds.keys() >= how.kinds.keys()):  # spares the other histories
                    table = table.deriving(made, number)
        except FoldwiseError as error:
            failed = failed or error
    if failed and not table.kinds.keys() >= how.kinds.keys():
        raise failed
    return table


def _shorter(old: Carrier, new: Carrier) -> Iterator[str]:
    """A newer table takes the place of the old one, and so must reach as far back as the windows do."""
    if isinstance(old.how, History) and old.times is not None and new.times is not None:
        start, was = new.times.min(), old.times.min()
        reach = np.inf if old.how.days is None else old.how.days + old.how.delay
        if start > was and not in_days(old.times.max() - start) >= reach:
            yield (
                f"The newer table {quoted(old.how.table)} starts at {shown(start)}, and the one that it replaces at "
                f"{shown(was)}. The rows before are no longer counted: if they should be, put them into the file."
            )


def in_days(span: Any) -> Any:
    """A difference of numbers stays as it is."""
    is_time = isinstance(span, pd.Timedelta) or getattr(span, "dtype", np.dtype(float)).kind == "m"
    return span / pd.Timedelta(days=1) if is_time else span

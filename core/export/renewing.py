"""Putting newer tables in place of those that a pickle carries. Nothing is learned anew."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from core.errors import FoldwiseError
from core.export.carried import Carrier, carriers, in_days
from core.formula.truth import truth_of
from core.phrases import figure, listed, quoted
from core.pipeline.further import doubts_about, reading
from core.pipeline.table_phase import blaming
from core.portable.carrying import carrying
from core.portable.history import PAST, History
from core.portable.joining import Join
from core.recipe.recipe import FurtherTable, Recipe
from core.steps._base import Derive
from core.steps._keys import shown
from core.steps.catalog import STEPS
from core.steps.join import repeats_in
from core.table.notation.spelling import Spelling
from core.table.options import ReadOptions
from core.table.read import read_cells, type_cells
from core.table.source import Source
from core.table.table import Table

_FEW_LEVELS = 50


def renewed(pipeline: Pipeline, recipe: Recipe, newer: Mapping[str, Source]) -> tuple[Pipeline, list[str]]:
    """Also returns the doubts about the newer tables."""
    present = {each.name: each for each in carriers(pipeline)}
    names = list(dict.fromkeys(each.how.table for each in present.values()))
    # The past's own steps may look into a table that the pickle has no use for, such as one of outcomes.
    if spare := [name for name in newer if name not in names and (name == PAST or PAST not in newer)]:
        takes = f"It looks into {listed(names)}." if names else "It looks into none, so leave it out."
        raise FoldwiseError(f"The pipeline looks into no table called {quoted(spare[0])}. {takes}")
    tables = {name: _read(name, source, recipe, list(present.values())) for name, source in newer.items()}
    steps, stored, doubts = dict(pipeline.steps), list[pd.Series](), doubts_about(tables)
    for old in [each for each in present.values() if each.how.table in tables]:
        with blaming(f"The newer table {quoted(old.how.table)}"):
            table = tables[old.how.table]
            if isinstance(old.how, History) and old.how.table == PAST:
                table = _past_for(old.how, recipe, tables, list(present.values()))
            rows = _as_in_training(table, old)
        steps[old.name] = carrying(old.how, rows, list(steps[old.name].get_feature_names_out()), stored)
        present[old.name] = new = replace(old, rows=steps[old.name].rows_)
        doubts += [*_shorter(old, new), *_moved(old, new)]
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
            options = options.with_column(column, kind="categorical" if kinds[column] == "boolean" else kinds[column])
        return type_cells(source, cells, options) if changed else table


def _past_for(how: History, recipe: Recipe, tables: Mapping[str, Table], steps: list[Carrier]) -> Table:
    """The newer rows after the table steps that come before this one, as far as they have the columns for them."""
    table = replace(tables[PAST], further=tables)
    for number, step in recipe.active("table"):
        if not isinstance(entry := STEPS[step.kind], Derive):
            continue
        if (name := step.params.get("table")) not in (None, *tables):
            table = _with_carried(table, [each for each in steps if each.how.table == name])
            continue
        with suppress(FoldwiseError):
            made = entry.derive(entry.resolve(step.params), table)
            if made[0].name == how.name:
                break
            if not (made[0].fetch and table.kinds.keys() >= how.kinds.keys()):  # spares the other histories
                table = table.deriving(made, number)
    return table


def _with_carried(table: Table, steps: list[Carrier]) -> Table:
    """With the columns that the pickle's own steps fetch from a table that was not given."""
    for each in (each for each in steps if table.kinds.keys() >= set(each.how.inputs)):
        found = {
            name: values for name, values in each.how.answers(table.frame, each.rows).items() if name not in table.kinds
        }
        kinds: dict[str, Any] = {
            name: {"f": "numeric", "M": "datetime"}.get(found[name].dtype.kind, "categorical") for name in found
        }
        typed = {
            name: values.astype("str").astype("category") if values.dtype == object else values
            for name, values in found.items()
        }
        frame = pd.concat([table.frame, pd.DataFrame(typed, table.frame.index)], axis=1)
        table = replace(table, frame=frame, spellings=table.spellings | {name: Spelling(kinds[name]) for name in found})
    return table


def _as_in_training(table: Table, old: Carrier) -> pd.DataFrame:
    """With its levels spelled as they were. Raises if the step could make no sense of it."""
    if lacking := [name for name in old.how.kinds if name not in table.kinds]:
        raise FoldwiseError(f"it lacks {listed(lacking)}, or what that is computed from. It has {listed(table.kinds)}.")
    if isinstance(old.how, Join) and (repeats := repeats_in(old.how, table)):
        raise FoldwiseError(f"{repeats} Keep one row for each key.")
    rows, ones = table.frame.copy(deep=False), getattr(old.how, "ones", None) or []
    for name, trained in old.values.items():
        if trained.count() and not rows[name].count():
            raise FoldwiseError(
                f"{quoted(name)} has no value that can be read as in training. Write it as it was then."
            )
        if trained.dtype == "category":
            known, levels = list(dict.fromkeys([*trained.cat.categories, *ones])), list(rows[name].cat.categories)
            spelled = _spelled(levels, known)
            if ones and set(spelled.values()).isdisjoint(known):
                raise FoldwiseError(
                    f"{quoted(name)} holds {listed(levels, 3)}, and none of training's {listed(known, 3)}. Respell it."
                )
            rows[name] = rows[name].map(spelled, na_action="ignore")
    return rows


def _spelled(levels: list[str], known: list[str]) -> dict[str, str]:
    """For each level, the known one that it is, in any case or as another word for yes or no; or else itself."""
    same = {level.casefold(): level for level in known}
    if (words := truth_of(known)) and (own := truth_of(levels)):
        meaning = {words[level.lower()]: level for level in known}
        same |= {word: meaning[truth] for word, truth in own.items() if truth in meaning}
    exact = set(known)
    return {level: level if level in exact else same.get(level.casefold(), level) for level in levels}


def _moved(old: Carrier, new: Carrier) -> Iterator[str]:
    for (name, was), now in zip(old.values.items(), new.values.values(), strict=True):
        where = f"In the newer table {quoted(old.how.table)}, {quoted(name)}"
        if was.dtype.kind == "f" and was.nunique() > 1 and not was.min() <= now.median() <= was.max():
            yield f"{where} has moved: its median was {figure(was.median())}, and is {figure(now.median())}."
        elif was.dtype == "category" and was.nunique() <= _FEW_LEVELS and (unseen := sorted({*now.dropna()} - {*was})):
            yield f"{where} has the new {'level' if len(unseen) == 1 else 'levels'} {listed(unseen, 3)}."


def _shorter(old: Carrier, new: Carrier) -> Iterator[str]:
    """A newer table takes the place of the old one, and so must reach as far back as the windows do."""
    if isinstance(old.how, History) and old.times is not None and new.times is not None:
        was, now = (each.astype(float) if old.how.ticks else each for each in (old.times, new.times))
        reach = np.inf if old.how.days is None else old.how.days + old.how.delay
        if now.min() > was.min() and not in_days(was.max() - now.min()) >= reach:
            yield (
                f"The newer table {quoted(old.how.table)} starts at {shown(now.min())}, and the one that it replaces "
                f"at {shown(was.min())}. The rows before are no longer counted: if they should be, put them into it."
            )

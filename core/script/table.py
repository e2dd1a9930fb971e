"""The part of `train.py` that makes raw rows into features and a target."""

from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from sklearn.preprocessing import FunctionTransformer

from core import parts
from core.export.front import history_guard, spelled_as, typings
from core.pipeline.dataset import Dataset
from core.pipeline.stages import columns_taken
from core.pipeline.table_phase import step_columns
from core.recipe.recipe import Recipe
from core.script import kit
from core.script.literals import Code, Writer
from core.steps._base import Derive, RowFilter
from core.steps.catalog import STEPS, summary
from core.table.table import Table


class TableCode(NamedTuple):
    constants: list[str]
    lines: list[str]
    """They prepare `rows`. The first one types the columns."""
    front: list[Any]
    """The parts that do the same inside the pickle."""


@dataclass
class _TableSteps:
    table: Table
    """One row, after the steps so far."""
    constants: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    derived: list[Code] = field(default_factory=list)
    """The constant that holds each derivation."""
    inputs: list[str] = field(default_factory=list)


def table_code(dataset: Dataset, recipe: Recipe, write: Writer) -> TableCode:
    table, features = dataset.table.as_read or dataset.table, columns_taken(dataset, recipe)
    steps = _table_steps(table, recipe, write)
    required = [name for name in (recipe.target, *recipe.with_role("time")) if name and recipe.target]
    read = dict.fromkeys([*features, *required, *recipe.with_role("group"), *steps.inputs])
    needed = [name for name in read if name in table.kinds]
    types = [(parts.chained(*(step.func for _, step in how.steps)), names) for how, names in typings(table, needed)]
    names = [spelled] if (spelled := spelled_as(table, needed)) else []

    def typed(columns: list[str]) -> str:
        more = [Code("*FEATURES"), *columns[len(features) :]] if columns[: len(features)] == features else columns
        return write.call(kit.typed, Code("FEATURES") if columns == features else more, Code("TYPES"), *names)

    own, derivations = dataset.table.traced(features)
    wanted = {id(how) for how in derivations}
    return TableCode(
        [
            f"FEATURES = {write(features)}",
            "# How the file writes its gaps, numbers, dates and categories.",
            f"TYPES = {write(types)}",
            *steps.constants,
        ],
        [f"rows = {typed(needed)}.fit_transform(raw)", *steps.lines, *(_known(steps.table, name) for name in required)],
        [
            Code(f"{typed(own)}.fit(raw.head())"),
            *(part for _, part in history_guard(recipe)),
            *(steps.derived[i] for i, how in enumerate(dataset.table.derivations) if id(how) in wanted),
            write.call(FunctionTransformer, write.call(itemgetter, Code("FEATURES"))),
        ],
    )


def _table_steps(table: Table, recipe: Recipe, write: Writer) -> _TableSteps:
    done = _TableSteps(table.taking(np.arange(1), "columns"))
    for _, step in recipe.active("table"):
        entry = STEPS[step.kind]
        params = entry.resolve(step.params)
        if isinstance(entry, Derive):
            for how in entry.derive(params, done.table):
                done.derived.append(name := Code(f"DERIVED_{len(done.derived) + 1}"))
                done.constants.append(f"# {entry.label}: {summary(step)!r}"[:200])
                done.constants.append(f"{name} = {write.call(parts.derive, how.name, how.function)}")
                done.lines.append(f"rows = {name}.transform(rows)")
                done.table = done.table.deriving(how, name)
                done.inputs += how.inputs
        elif isinstance(entry, RowFilter) and entry.condition:
            inputs, condition = entry.condition(params, done.table, step_columns(done.table, step, recipe))
            done.lines.append(f"rows = rows[{write.applied(condition, 'rows')}]")
            done.inputs += inputs
    return done


def _known(table: Table, name: str) -> str:
    finite = ".replace([np.inf, -np.inf], np.nan)" * (table.kinds[name] == "numeric")
    return f"rows = rows[rows[{name!r}]{finite}.notna()]"


def target_code(dataset: Dataset, write: Writer) -> str:
    target = dataset.target
    if target is None:
        return "None"
    column, numeric = f"rows[{target.name!r}]", dataset.table.kinds[target.name] == "numeric"
    if not target.classes or (target.classes == target.names and not numeric):
        return column
    written = map(float, target.names) if numeric else target.names
    return f"{column}.map({write(dict(zip(written, target.classes, strict=True)))})"

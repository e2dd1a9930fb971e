"""The part of `train.py` that makes a file into features and a target. It prints the steps of `core.export.front`."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import FeatureUnion, Pipeline

from core.export.front import Computing, deriving, history_guard, naming, renamings, renumbering
from core.export.script.literals import Code, Writer
from core.export.typers import typers
from core.export.typers.levels import AS_TEXT
from core.export.usage import reading_lines, stray_arguments
from core.pipeline.dataset import Dataset
from core.pipeline.stages import columns_taken
from core.pipeline.table_phase import step_columns
from core.portable.giving import giving
from core.portable.picking import pick
from core.portable.strays import without_strays
from core.recipe.recipe import Recipe
from core.steps._base import Derive, RowFilter
from core.steps.catalog import STEPS, summary
from core.table.table import Table

_WIDTH = 120
_SHORT = 30
"""A list of names that is no longer than this needs no constant."""


class TableCode(NamedTuple):
    constants: list[str]
    lines: list[str]
    """They prepare `rows`. The first one types the columns."""
    front: list[tuple[str, Code]]
    """The named steps that do the same inside the pickle."""


@dataclass
class _TableSteps:
    table: Table
    """One row, after the steps so far."""
    constants: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    formulas: list[Any] = field(default_factory=list)
    """The constant that holds each derivation's function."""
    inputs: list[str] = field(default_factory=list)


def reading_code(table: Table, write: Writer) -> list[str]:
    """The lines that read the file at `path` into `raw`. They look for stray rows only if this file had some."""
    table = table.as_read or table
    imports, lines = reading_lines(table, "raw")
    write.preamble.imports.update(f"import {module}" for module in imports)
    if table.origin.stray_texts or table.origin.blank_rows or table.origin.long_rows:
        lines.append(f"raw = {write.call(without_strays, Code('raw'), **stray_arguments(table))}")
    return [*lines, *(f"raw = {write.applied(call, 'raw')}" for call in renamings(table, table.names()))]


def table_code(dataset: Dataset, recipe: Recipe, write: Writer) -> TableCode:
    table, features = dataset.table, columns_taken(dataset, recipe)
    read, (columns, derivations) = table.as_read or table, table.traced(features)
    steps = _table_steps(read, recipe, write)
    required = [name for name in (recipe.target, *recipe.with_role("time")) if name and recipe.target]
    wanted = dict.fromkeys([*columns, *required, *recipe.with_role("group"), *steps.inputs])
    others = [name for name in wanted if name in read.kinds][len(columns) :]

    constants = [_filled("FEATURES = [", list(map(write, features)), "]")]
    raw = Code("FEATURES" if columns == features else "COLUMNS")
    if columns != features:
        constants.append(_filled("COLUMNS = [", list(map(write, columns)), "]"))
    typing, typed = _typing(table, columns, others, write)

    def step(computing: Computing) -> tuple[str, Code]:
        more = computing.columns[len(columns) :]
        return computing.name, write.call(giving, [Code(f"*{raw}"), *more] if more else raw, computing.function)

    fit = f".fit(raw[{raw}].head())"  # for `feature_names_in_`
    first = [*map(step, naming(table, columns)), ("types", Code("TYPES"))]
    guard = history_guard(recipe, derivations, columns)
    order = write.call(pick, raw, *renumbering(derivations, guard))
    parts = [*((name, Code(part + fit)) for name, part in first), ("order", order), *map(step, guard)]
    front = [("front", Code("front"))]
    if derivations:
        constant = dict(zip(map(id, table.derivations), steps.formulas, strict=True))
        front += map(step, deriving(columns, [replace(how, function=constant[id(how)]) for how in derivations]))
        front.append(("features", write.call(pick, Code("FEATURES"))))
    lines = [f"rows = {typed}", *steps.lines, *(_known(steps.table, name) for name in required)]
    lines.append(f"front = {write.call(Pipeline, parts)}")
    return TableCode([*constants, *typing, *steps.constants], lines, front)


def _typing(table: Table, columns: list[str], others: list[str], write: Writer) -> tuple[list[str], str]:
    """The statements that make `TYPES` for the columns, and the expression that types them and the others in `raw`."""
    names: list[str] = []
    calls, picks, typed = [], [], f"{write(clone)}(TYPES).transform(raw)"
    as_text, in_front = _filled("AS_TEXT = [", list(map(write, AS_TEXT)), "]"), set(columns)
    for group, typer in typers(table, [*columns, *others]).items():
        written = list(map(write, typer.calls))
        if typer.calls[: len(AS_TEXT)] == AS_TEXT:
            written[: len(AS_TEXT)] = ["*AS_TEXT"]
            calls.append(as_text)
        calls.append(_filled(f"AS_{group.upper()} = [", written, "]"))
        how = Code(f"*AS_{group.upper()}")
        if rest := [name for name in typer.columns if name not in in_front]:
            typed += f".join({write.call(pick, rest, how)}.transform(raw))"
        own = Code(write(listed := [name for name in typer.columns if name in in_front]))
        if len(own) > _SHORT:
            names.append(_filled(f"{group.upper()} = [", list(map(write, listed)), "]"))
            own = write.constants[tuple(listed)] = Code(group.upper())
        if listed or not columns:
            picks.append(write((group, write.call(pick, own, how))))
    return [
        *names,
        "# How the file writes its gaps, numbers, dates and categories.",
        *dict.fromkeys(calls),
        f"TYPES = {write.call(FeatureUnion, [], verbose_feature_names_out=False)}.set_output(transform='pandas')",
        _filled("TYPES.transformer_list = [", picks, "]"),
    ], typed


def _filled(opening: str, items: list[str], closing: str) -> str:
    """A statement in few lines, where the formatter would give each item one. An over-long item ends its line."""
    lines = [opening + "".join(items[:1])]
    for item in items[1:]:
        over_long = len(opening + item) > _WIDTH and len(lines[-1]) < _WIDTH / 2
        if over_long or len(f"{lines[-1]}, {item},") <= _WIDTH:
            lines[-1] += f", {item}"
        else:
            lines.append(" " * len(opening) + item)
    statement = ",\n".join(lines) + closing
    return statement if len(statement) <= _WIDTH else f"{statement}  # fmt: skip"


def _table_steps(table: Table, recipe: Recipe, write: Writer) -> _TableSteps:
    done = _TableSteps(table.taking(np.arange(1), "columns"))
    for _, step in recipe.active("table"):
        entry = STEPS[step.kind]
        params = entry.resolve(step.params)
        if isinstance(entry, Derive):
            for how in entry.derive(params, done.table):
                done.formulas.append(name := Code(f"DERIVED_{len(done.formulas) + 1}"))
                done.constants.append(f"# {entry.label}: {summary(step)!r}"[:200])
                done.constants.append(f"{name} = {write(how.function)}")
                done.lines.append(f"rows[{how.name!r}] = {name}(rows)")
                done.table = done.table.deriving(how, name)
                done.inputs += how.inputs
        elif isinstance(entry, RowFilter) and entry.condition:
            inputs, condition = entry.condition(params, done.table, step_columns(done.table, step, recipe))
            done.lines.append(f"rows = rows[{write.applied(condition, 'rows')}]")
            done.inputs += inputs
    return done


def _known(table: Table, name: str) -> str:
    if table.kinds[name] == "numeric":
        return f"rows = rows[np.isfinite(rows[{name!r}])]"
    return f"rows = rows[rows[{name!r}].notna()]"


def target_code(dataset: Dataset, write: Writer) -> str:
    target = dataset.target
    if target is None:
        return "None"
    column, numeric = f"rows[{target.name!r}]", dataset.table.kinds[target.name] == "numeric"
    if not target.classes or (target.classes == target.names and not numeric):
        return column
    written = map(float, target.names) if numeric else target.names
    return f"{column}.map({write(dict(zip(written, target.classes, strict=True)))})"

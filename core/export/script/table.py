"""The part of `train.py` that makes a file into features and a target. It prints the steps of `core.export.front`."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from sklearn.base import clone
from sklearn.pipeline import FeatureUnion, Pipeline

from core.export.front import Computing, Fetching, deriving, history_guard, naming, renamings, renumbering
from core.export.script.literals import Code, Writer
from core.export.typers import typers
from core.export.typers.any_case import SPACES, in_trained_case, trained_texts
from core.export.typers.levels import AS_TEXT
from core.export.usage import had_strays, reading_lines, stray_arguments
from core.phrases import unique
from core.pipeline.dataset import Dataset
from core.pipeline.stages import columns_taken
from core.pipeline.table_phase import one_row, step_columns
from core.portable.carrying import carrying
from core.portable.giving import giving
from core.portable.history import PAST
from core.portable.picking import pick
from core.portable.strays import without_strays
from core.recipe.recipe import Recipe
from core.steps._base import Derive, RowFilter
from core.steps.catalog import STEPS, summary
from core.table.fetching import Fetch
from core.table.table import Derivation, Table

_WIDTH = 120
_IN_TRAINED_CASE = "The next call is `get(text.casefold(), text)` on each cell, in a form that pickles."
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
    if had_strays(table):
        lines.append(f"raw = {write.call(without_strays, Code('raw'), **stray_arguments(table))}")
    return [*lines, *(f"raw = {write.applied(call, 'raw')}" for call in renamings(table, table.names()))]


def table_code(dataset: Dataset, recipe: Recipe, write: Writer) -> TableCode:
    table, features = dataset.table, columns_taken(dataset, recipe)
    read, (columns, derivations) = table.as_read or table, table.traced(features)
    guard = history_guard(recipe, columns)
    carriers = {each.number: each for each in deriving(columns, derivations, guard) if isinstance(each, Fetching)}
    raw = Code("FEATURES" if columns == features else "COLUMNS")

    def given(step: Computing | Fetching) -> object:
        return [Code(f"*{raw}"), *more] if (more := step.columns[len(columns) :]) else raw

    steps = _table_steps(table, recipe, write, {number: (each.how, given(each)) for number, each in carriers.items()})
    required = [name for name in (recipe.target, *recipe.with_role("time")) if name and recipe.target]
    weight = recipe.with_role("weight") if dataset.schema.weighted else []
    wanted = dict.fromkeys([*columns, *required, *recipe.with_role("group"), *weight, *steps.inputs])
    others = [name for name in wanted if name in read.kinds][len(columns) :]

    constants = [_filled("FEATURES = [", list(map(write, features)), "]")]
    if columns != features:
        constants.append(_filled("COLUMNS = [", list(map(write, columns)), "]"))
    typing, typed = _typing(table, columns, others, write)

    def step(each: Computing | Fetching) -> tuple[str, Code]:
        if isinstance(each, Fetching):
            return each.name, Code(f"step_{each.number}")
        return each.name, write.call(giving, given(each), each.function)

    fit = f".fit(raw[{raw}].head())"  # for `feature_names_in_`
    first = [*map(step, naming(table, columns)), ("types", Code("TYPES"))]
    order = write.call(pick, raw, *renumbering(derivations, guard))
    parts = [*((name, Code(part + fit)) for name, part in first), ("order", order), *map(step, guard)]
    front = [("front", Code("front"))]
    if derivations:
        constant = dict(zip(map(id, table.derivations), steps.formulas, strict=True))
        front += map(step, deriving(columns, [replace(how, function=constant[id(how)]) for how in derivations], guard))
        front.append(("features", write.call(pick, Code("FEATURES"))))
    lines = ["\n".join(typed), *steps.lines, *(_known(steps.table, name) for name in required)]
    lines += [line for name in weight for line in _counting(name)]
    lines.append(f"front = {write.call(Pipeline, parts)}")
    return TableCode([*constants, *typing, *steps.constants], lines, front)


def _typing(table: Table, columns: list[str], others: list[str], write: Writer) -> tuple[list[str], list[str]]:
    """The statements that make `TYPES` for the columns, and those that type them and the others in `raw`."""
    names: list[str] = []
    lines: list[str] = []
    calls, picks, typed, in_front = [], [], f"{write(clone)}(TYPES).transform(raw)", set(columns)
    for group, typer in typers(table, [*columns, *others]).items():
        constant, are_texts = group.upper(), typer.calls[: len(AS_TEXT)] == AS_TEXT
        start = [Code("*AS_TEXT")] if are_texts else []
        rest_of_calls = typer.calls[len(AS_TEXT) :] if are_texts else typer.calls
        calls.append(_unformatted(f"AS_{constant} = {write(rest_of_calls)}"))
        how = Code(f"*AS_{constant}")
        if rest := [name for name in typer.columns if name not in in_front]:
            typed += f".join({write.call(pick, rest, *start, how)}.transform(raw))"
        own = Code(write(listed := [name for name in typer.columns if name in in_front]))
        if len(own) > _SHORT:
            names.append(_filled(f"{constant} = [", list(map(write, listed)), "]"))
            own = write.constants[tuple(listed)] = Code(constant)
        if any((texts := {name: trained_texts(table, name) for name in listed}).values()):
            levels = Code(unique("LEVELS", [line.partition("[")[0] for line in lines], "{}_{}"))
            start = [Code(f"AS_{levels}")]
            calls.append(f"{levels} = []  # set in main. {_IN_TRAINED_CASE}")
            calls.append(_unformatted(f"{start[0]} = {write(in_trained_case(own, levels))}"))
            lines.append(f"{levels}[:] = {_lookups(own, texts, write)}")
        if listed or not columns:
            picks.append(write((group, write.call(pick, own, *start, how))))
    as_text = [_unformatted(f"AS_TEXT = {write(AS_TEXT)}")] if "*AS_TEXT" in "".join([typed, *picks]) else []
    return [
        *names,
        "# How the file writes its gaps, numbers, dates and categories.",
        *as_text,
        *calls,
        f"TYPES = {write.call(FeatureUnion, [], verbose_feature_names_out=False)}.set_output(transform='pandas')",
        _filled("TYPES.transformer_list = [", picks, "]"),
    ], [*lines, f"rows = {typed}"]


def _lookups(columns: Code, texts: dict[str, list[str]], write: Writer) -> str:
    """Each column's `lookup`, made of the texts in `raw`, which may be too many to list."""
    key, cells = "s.casefold()", "for s in raw[name].astype(str).str.strip().dropna()"
    if any(" " in text for each in texts.values() for text in each):
        key, cells = 's.replace(" ", space).casefold()', f"for space in {write(SPACES)} {cells}"
    if as_written := [name for name, each in texts.items() if not each]:
        cells += f" if name not in {write(as_written)}"
    return f"[{{{key}: s {cells}}}.get for name in {columns}]"


def _filled(opening: str, items: list[str], closing: str) -> str:
    """A statement in few lines, where the formatter would give each item one."""
    lines = [opening + "".join(items[:1])]
    for item in items[1:]:
        if len(f"{lines[-1]}, {item},") <= _WIDTH:
            lines[-1] += f", {item}"
        else:
            lines.append(" " * len(opening) + item)
    return _unformatted(",\n".join(lines) + closing)


def _unformatted(statement: str) -> str:
    return statement if len(statement) <= _WIDTH else f"{statement}  # fmt: skip"


def _table_steps(table: Table, recipe: Recipe, write: Writer, carriers: dict[int, tuple[Fetch, object]]) -> _TableSteps:
    """`carriers` has the steps that look into a table in the pickle, by number, each with the columns that it gives."""
    done, steps = _TableSteps(one_row(table)), list(recipe.active("table"))
    # A history looks into all rows. So until the last, columns are made for all, and a filter only notes its rows.
    last = max((how.step[0] for how in table.derivations if how.fetch and how.fetch.table == PAST), default=0)
    waiting = [number for number, step in steps if number < last and isinstance(STEPS[step.kind], RowFilter)]
    done.lines += ["stored = []"] if carriers else []
    for number, step in steps:
        entry, made = STEPS[step.kind], [how for how in table.derivations if how.step[0] == number]
        if isinstance(entry, Derive):
            done.constants.append(f"# {entry.label}: {summary(step)!r}"[:200])
            if fetch := made[0].fetch:
                _fetching(done, made, fetch, carriers.get(number), write)
            else:
                _computing(done, made, write)
            done.table = done.table.deriving(made, number)
        elif isinstance(entry, RowFilter) and entry.condition:
            params = entry.resolve(step.params)
            inputs, condition = entry.condition(params, done.table, step_columns(done.table, step, recipe))
            if number in waiting:
                done.lines.append("kept = rows" if number == waiting[0] else "kept = rows.loc[kept.index]")
            rows = "kept" if number in waiting else "rows"
            done.lines.append(f"{rows} = {rows}[{write.applied(condition, rows)}]")
            done.inputs += inputs
        if waiting and number == last:
            done.lines.append("rows = rows.loc[kept.index]")
    return done


def _computing(done: _TableSteps, made: list[Derivation], write: Writer) -> None:
    for how in made:
        done.formulas.append(name := Code(f"DERIVED_{len(done.formulas) + 1}"))
        done.constants.append(f"{name} = {write(how.function)}")
        done.lines.append(f"rows[{how.name!r}] = {name}(rows)")
        done.inputs += how.inputs


def _fetching(
    done: _TableSteps, made: list[Derivation], fetch: Fetch, carrier: tuple[Fetch, object] | None, write: Writer
) -> None:
    number, kind = made[0].step
    name, other = Code(f"{kind.upper()}_{number}"), Code("rows" if fetch.table == PAST else f"tables[{fetch.table!r}]")
    done.constants.append(f"{name} = {write(fetch)}")
    if carrier:
        needed = (
            name if carrier[0] == fetch else Code(f"{name}.only({write(list(getattr(carrier[0], 'columns', ())))})")
        )
        done.lines.append(f"step_{number} = {write.call(carrying, needed, other, carrier[1], Code('stored'))}")
    done.lines.append(
        f"for name, values in {name}.answers(rows, {name}.carried({other})).items():\n    rows[name] = values"
    )
    done.formulas += [name] * len(made)
    done.inputs += [*fetch.inputs, *(fetch.kinds if fetch.table == PAST else ())]


def _known(table: Table, name: str) -> str:
    if table.kinds[name] == "numeric":
        return f"rows = rows[np.isfinite(rows[{name!r}])]"
    return f"rows = rows[rows[{name!r}].notna()]"


def _counting(weight: str) -> list[str]:
    message = f"The weight {weight!r} is missing, infinite or negative in some rows. Correct them, or filter them out."
    return [
        f"if not rows[{weight!r}].between(0, np.inf, inclusive='left').all():",
        f"    parser.error({message!r})",
        f"rows = rows[rows[{weight!r}] > 0]",
    ]


def target_code(dataset: Dataset, write: Writer) -> str:
    target = dataset.target
    if target is None:
        return "None"
    column, numeric = f"rows[{target.name!r}]", dataset.table.kinds[target.name] == "numeric"
    if not target.classes or (target.classes == target.names and not numeric):
        return column
    written = map(float, target.names) if numeric else target.names
    return f"{column}.map({write(dict(zip(written, target.classes, strict=True)))})"

"""Which of a plan's columns a step works on, and which it gives."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace

from core.errors import FoldwiseError
from core.phrases import joined, quoted, unique
from core.recipe.params import Params
from core.recipe.recipe import Step
from core.steps._base import Transform
from core.steps._columns import ANYTHING, Column, ColumnType, Inputs, Names, pattern_of
from core.steps._selecting import judges_whole

_DENSE = "with these settings it would make sparse columns dense. Choose other columns, or scale without centring."
_MOST_AXES_NAMED = 1000


def with_members(columns: Sequence[Column], step: Step) -> tuple[Column, ...]:
    """With a column of its own for each member of a family that the step names, such as `island=Dream` or `PC2`."""
    if isinstance(step.columns, str):
        return tuple(columns)
    known = set().union(*(column.sources for column in columns))
    asked, found = [name for name in step.columns if name not in known], list[Column]()
    for column in columns:
        found += [member for name in asked for member in _members(column, name)]
        found.append(column)
    return tuple(found)


def _members(column: Column, name: str) -> Iterator[Column]:
    families = [source for source in column.sources if ANYTHING in source and name in Names([source])]
    if not families:
        return
    if column.type == "sparse":
        raise FoldwiseError(f"{quoted(name)} is one of many sparse columns. Choose the column that they are made of.")
    family = max(families, key=len)
    if column.name.startswith(family):
        own = name + column.name.removeprefix(family)
        yield replace(column, name=own, sources=column.sources | {name, own}, certain=False)


def chosen_by(step: Step, columns: Sequence[Column], takes: tuple[ColumnType, ...]) -> list[Column]:
    """The step's columns as they are now. The name of a column that is gone stands for what was made of it."""
    if step.columns == "sparse" and "sparse" not in takes:
        raise FoldwiseError(_DENSE)
    if isinstance(step.columns, str):
        if step.columns not in ("all", *takes):
            raise FoldwiseError(f"it takes {joined(takes)} columns, not {step.columns} ones. Choose other columns.")
        wanted = {"all": takes, "numeric": ("numeric", "sparse")}.get(step.columns, (step.columns,))
        return [each for each in columns if each.type in takes and each.type in wanted and not each.is_answer]

    present = set(step.columns) & {column.name for column in columns}
    gone = set(step.columns) - present
    chosen = [each for each in columns if each.name in present or (gone & each.sources and not each.is_answer)]
    if "sparse" not in takes and "numeric" in takes and any(column.type == "sparse" for column in chosen):
        raise FoldwiseError(_DENSE)
    if wrong := [column for column in chosen if column.name in present and column.type not in takes]:
        raise FoldwiseError(
            f"it takes {joined(takes)} columns, and {quoted(wrong[0].name)} is {wrong[0].type} at that point. "
            "Choose other columns, or change the order of the steps."
        )
    return [column for column in chosen if column.type in takes]


def outputs_of(entry: Transform, params: Params, inputs: Inputs) -> list[Column]:
    complete = entry.gapless or entry.needs_complete or all(column.complete for column in inputs.columns)
    complete = complete and not entry.makes_gaps
    if entry.selects:
        whole = judges_whole(params)
        return [replace(each, certain=False, complete=each.complete if whole else complete) for each in inputs.columns]
    mixes = entry.axes or entry.mixes or entry.adds
    everything = frozenset[str]().union(*(each.sources for each in inputs.columns if mixes))
    if entry.adds:
        name, certain = entry.adds(inputs), any(each.certain for each in inputs.columns)
        added = Column(name, "categorical", everything | {name}, certain, True, is_answer=inputs.schema.task is None)
        return [*inputs.columns, added]
    if entry.axes:
        count = params["n_components"] or 0
        numbers = map(str, range(1, int(count) + 1)) if 1 <= count <= _MOST_AXES_NAMED else [ANYTHING]
        return [Column(name := entry.axes + end, "numeric", everything | {name}, False, complete) for end in numbers]

    ends, made = entry.outputs(params, inputs) if entry.outputs else ("",), []
    for column in inputs.columns:
        for end in ends:
            name, order = column.name + end, entry.levels(params, column) if entry.levels else ()
            if end:
                made.append(Column(name, "numeric", (everything or column.sources) | {name}, False, complete))
            elif entry.keeps_types:
                made.append(replace(column, complete=complete, order=order or column.order))
            else:
                certain = column.certain and (len(ends) == 1 or entry.mixes)
                made.append(
                    Column(name, "categorical" if order else "numeric", column.sources, certain, complete, order)
                )
    return made


def kept_apart(made: Sequence[Column], inputs: Inputs, others: Sequence[Column]) -> tuple[list[Column], dict[str, str]]:
    """A new column is numbered if another may have its name. Gives the columns, and the replacements that do so."""
    own, taken = set(inputs.names), Names([column.name for column in others])
    families = Names([column.name for column in made if column.is_family and column.name not in own])
    names = {column.name for column in (*made, *others)}
    clashing = [column.name for column in others if not column.is_family and column.name in families]
    replacements = {rf"^({re.escape(name)})\Z": _numbering(name, names) for name in clashing}
    apart = []
    for column in made:
        clashes = column.name in (taken.exactly if column.is_family else taken)
        if clashes and column.name not in own:
            replacements[rf"^({pattern_of(column.name)})\Z"] = _numbering(column.name, names)
            name = unique(column.name, names, "{} ({})")
            column = replace(column, name=name, sources=column.sources - {column.name} | {name})
        apart.append(column)
    return apart, replacements


def _numbering(name: str, taken: Container[str]) -> str:
    return r"\1" + unique(name, taken, "{} ({})").removeprefix(name)


def all_unique(names: Iterable[str], beside: Iterable[str]) -> list[str]:
    """The names, numbered where they would repeat each other or one of those beside them."""
    taken, given = set(beside), []
    for name in names:
        given.append(unique(name, taken, "{} ({})"))
        taken.add(given[-1])
    return given

"""The steps that learn nothing, run once before the split."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
from scipy.sparse.linalg import ArpackError

from core.errors import FoldwiseError, first_line, minding_memory
from core.phrases import listed, quoted
from core.pipeline.renaming import final_names
from core.recipe.recipe import Recipe, Step
from core.steps._base import Derive, RowFilter
from core.steps._columns import ColumnType
from core.steps.catalog import STEPS
from core.table.options import Kind
from core.table.table import Table, digest_of

TYPE_OF: dict[Kind, ColumnType] = {
    "numeric": "numeric",
    "categorical": "categorical",
    "boolean": "categorical",
    "identifier": "categorical",
    "datetime": "datetime",
    "text": "text",
}


@contextmanager
def blaming(culprit: str) -> Iterator[None]:
    """Turns a failure, ours or a library's, into a message that says which part of the recipe it came from."""
    try:
        with minding_memory():
            yield
    except FoldwiseError as error:
        blamed = type(error)(f"{culprit} cannot apply: {error}")
        blamed.culprit = culprit
        raise blamed from error
    except (ValueError, TypeError, IndexError, ArithmeticError, ArpackError) as error:
        raise FoldwiseError(
            f"{culprit} cannot apply: {quoted(first_line(error), most=300)} Change its settings, or remove it."
        ) from error


def types_of(table: Table) -> dict[str, ColumnType]:
    return {name: TYPE_OF[kind] for name, kind in table.kinds.items()}


def step_title(number: int | None, step: Step) -> str:
    label = STEPS[step.kind].label
    return label if number is None else f"Step {number} ({label})"


def run_table_phase(
    table: Table, recipe: Recipe, upto: int | None = None, latest: dict[str, Table] | None = None
) -> Table:
    """All of the table steps, or those before the position `upto`.

    `latest` has what the steps that make columns gave in the last whole run, so that an edit reruns only what follows.
    """
    latest, made, further = {} if latest is None else latest, {}, {n: each.digest for n, each in table.further.items()}
    for number, step in recipe.but(table=recipe.table[:upto]).active("table"):
        key = digest_of(table.digest, further, number, step.model_dump_json())
        table = latest.get(key) or run_table_step(table, recipe, number, step)
        if isinstance(STEPS[step.kind], Derive):
            made[key] = table
    if made and (upto is None or upto >= len(recipe.table)):
        latest.clear()
        latest.update(made)
    return table


def run_table_step(table: Table, recipe: Recipe, number: int, step: Step) -> Table:
    """One of the recipe's table steps, on the table that those before it have made."""
    entry = STEPS[step.kind]
    with blaming(step_title(number, step)):
        if not isinstance(entry, RowFilter | Derive):
            raise FoldwiseError('it learns from the data, so it belongs under "steps" in the recipe.')
        params, table = entry.resolve(step.params), replace(table, file=table.file or replace(table, further={}))
        if isinstance(entry, Derive):
            after = _derived(table, entry, number, step)
            remark = entry.remark and entry.remark(params, table)
            return (
                replace(after, remarks=(*after.remarks, f"{step_title(number, step)}: {remark}")) if remark else after
            )
        columns = step_columns(table, step, recipe)
        keep = entry.keep(params, table, columns)
        if not keep.any():
            raise FoldwiseError("it would leave no rows. Loosen it, or choose other columns.")
        return table.taking(keep, (step.model_dump_json(), columns))


def _derived(table: Table, entry: Derive, number: int, step: Step) -> Table:
    made = [replace(how, step=(number, step.kind)) for how in entry.derive(entry.resolve(step.params), table)]
    for how in made:
        if not how.name.strip():
            raise FoldwiseError("the new column has no name. Give it one.")
        if how.name in table.kinds and not entry.replaces:
            raise FoldwiseError(f"there is already a column called {quoted(how.name)}. Choose another name.")
    with np.errstate(all="ignore"):  # a value with no result, such as log(0), becomes a gap
        return table.deriving(made, step.model_dump_json())


def one_row(table: Table) -> Table:
    """As it was read, for telling which columns the steps make."""
    return replace(table.as_read or table.taking(np.arange(1), "columns"), further=table.further, file=None)


def dropped_rows(before: Table, after: Table) -> np.ndarray:
    """Positions in `before`."""
    return np.flatnonzero(~before.frame.index.isin(after.frame.index))


def step_columns(table: Table, step: Step, recipe: Recipe) -> list[str]:
    if not isinstance(step.columns, str):
        if unknown := [name for name in step.columns if name not in table.kinds]:
            raise FoldwiseError(f"the table has no column {listed(unknown)}. Choose other columns.")
        return list(step.columns)
    ignored = set(recipe.with_role("ignore")) - _spent_on_target(table, recipe)
    left_out = {*ignored, *recipe.with_role("id")}
    unused = {name for name, final in final_names(table, recipe).items() if final in left_out}
    unused.update(table.names("identifier"))
    return [name for name, kind in table.kinds.items() if name not in unused and step.columns in ("all", TYPE_OF[kind])]


def _spent_on_target(table: Table, recipe: Recipe) -> set[str]:
    """The columns that a derived target is computed from. They are no features, but the rows still rest on them."""
    if recipe.target is None or not recipe.with_role("ignore"):
        return set()
    table = one_row(table)
    for number, step in recipe.active("table"):
        if isinstance(entry := STEPS[step.kind], Derive):
            with blaming(step_title(number, step)):
                table = _derived(table, entry, number, step)
    return set(table.sources(recipe.target))

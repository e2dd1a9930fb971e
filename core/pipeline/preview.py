"""What one step does to the training rows: before, after, and what it learned."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.explore import distribution
from core.explore.distribution import Box, Histogram, finite
from core.explore.levels import levels_of
from core.phrases import counted, listed
from core.pipeline.chain import training_chain
from core.pipeline.dataset import Dataset
from core.pipeline.flow import Flow
from core.pipeline.plan import Turn, in_running_order
from core.pipeline.stages import order_columns
from core.portable.selection.groups import grouped, source_of
from core.progress import Progress, silent
from core.recipe.recipe import Recipe
from core.steps._base import ANY
from core.steps.catalog import STEPS

MOST_COLUMNS = 30
_ROWS_SHOWN = 8


@dataclass(frozen=True)
class Shape:
    """A column in brief: a histogram and a box for numbers, else the rows in each level."""

    missing: int
    histogram: Histogram | None = None
    box: Box | None = None
    counts: dict[str, float] | None = None


@dataclass(frozen=True)
class Change:
    before: Shape
    after: Shape | None
    """None if the column is gone, or has become several."""
    made: dict[str, float]
    """If it has become several, the mean of each."""
    rows: pd.DataFrame
    """A few rows, with the column before and after."""
    altered: int = 0
    """How many of its values are now others."""


@dataclass(frozen=True)
class Preview:
    changes: dict[str, Change]
    """For the first `MOST_COLUMNS` of the step's columns, those that it changes most first."""
    learned: pd.DataFrame
    rows: tuple[int, int]
    columns: tuple[int, int]
    gaps: tuple[int, int]
    notes: tuple[str, ...]
    idle: bool = False
    """Whether the step found no column to work on."""

    @property
    def comparable(self) -> int:
        """How many of the columns are one numeric column both before and after."""
        return sum(bool(change.before.box and change.after and change.after.box) for change in self.changes.values())

    @property
    def sentence(self) -> str:
        counts = {"rows": self.rows, "columns": self.columns, "gaps": self.gaps}
        changed = [f"{noun} go from {old:,} to {new:,}" for noun, (old, new) in counts.items() if old != new]
        same = f"the {counted(self.rows[0], 'row')} and {counted(self.columns[0], 'column')} stay"
        return f"Over the whole training table, {', and '.join(changed) or same}."


def preview_step(dataset: Dataset, recipe: Recipe, position: int, progress: Progress = silent) -> Preview:
    """Of the step at this position among the recipe's steps, even if it is switched off."""
    return _compare(*_before_and_after(dataset, recipe, position, progress))


def preview_selection(dataset: Dataset, recipe: Recipe, position: int, progress: Progress = silent) -> Preview:
    """The same without `changes`, for a step that only drops columns. The first note says what goes on."""
    before, after = _before_and_after(dataset, recipe, position, progress)
    judged = set(after.steps[-1].inputs)
    others = [name for name, type in before.types.items() if type != "text" and source_of(name, judged) not in judged]
    if any(step.enabled for step in recipe.steps[position + 1 :]):
        said = "Those that it keeps go on to the next step."
    else:
        encoded = after.following(after.plan.all_numeric())
        said = f"Once they are encoded, {counted(len(encoded.types), 'column')} will go on to the model."
    if passing := list(grouped(others, dataset.types)):
        said = f"It does not judge {counted(len(passing), 'column')}, which it lets pass: {listed(passing, 3)}. {said}"
    return replace(_compare(before, after, most=0), notes=(said, *after.notes[len(before.notes) :]))


def _before_and_after(dataset: Dataset, recipe: Recipe, position: int, progress: Progress) -> tuple[Flow, Flow]:
    progress(0.1, "Fitting the steps before it")
    step, earlier, chain = recipe.steps[position].but(enabled=True), recipe.steps[:position], training_chain(dataset)
    orders = order_columns(dataset, recipe.but(steps=(*earlier, step)))
    steps = [turn._replace(last=False) for turn in in_running_order(recipe.but(steps=earlier))]
    before = chain.flows(dataset, orders, steps)[-1]
    if getattr(STEPS[step.kind], "synthesises", False):  # it starts from numbers alone
        before = before.following(before.plan.all_numeric().merged())
    progress(0.4, "Fitting the step")
    after = chain.flows(dataset, orders, [*steps, Turn(len(recipe.table) + position + 1, step, last=False)])[-1]
    progress(0.8, "Summing up")
    return before, after


def _compare(before: Flow, after: Flow, most: int = MOST_COLUMNS) -> Preview:
    fitted, rows = after.steps[-1], (before.X.shape[0], after.X.shape[0])
    gaps_before, gaps_after = _gaps(before), _gaps(after)
    changes, shown_inputs = {}, [name for name in fitted.inputs if name in before.types]
    topic = STEPS[fitted.step.kind].topic
    for name in sorted(shown_inputs, key=lambda name: -gaps_before.get(name, 0) if topic == "missing" else 0)[:most]:
        old = before.values(name)
        made = [output for output in fitted.outputs if name in after.columns.ancestors[output]][:MOST_COLUMNS]
        new = {output: after.values(output) for output in made}
        shown = _telling_rows(old) if rows[0] == rows[1] else np.arange(0)
        sample = pd.DataFrame({title: each.iloc[shown] for title, each in {f"{name}, before": old, **new}.items()})
        if len(made) == 1:
            changes[name] = Change(
                shape_of(old, rows[0]), shape_of(new[made[0]], rows[0]), {}, sample, _altered(old, new[made[0]])
            )
        else:
            numbers = {output: each for output, each in new.items() if each.dtype.kind in "fiu" and output != name}
            changes[name] = Change(shape_of(old, rows[0]), None, _means(after, numbers), sample)
    if topic == "outliers":
        changes = dict(sorted(changes.items(), key=lambda each: -each[1].altered))
    notes = list(after.notes[len(before.notes) :])
    if before.named("sparse") and not set(fitted.inputs) & set(before.named("sparse")):
        notes.append("The sparse columns of a wide encoding are left as they are.")
    elif after.named("sparse"):
        notes.append("The output is wide, so it is kept sparse: only what is not zero takes memory.")
    gaps = sum(gaps_before.values()), sum(gaps_after.values())
    columns = len(before.types), len(after.types)
    return Preview(changes, fitted.learned(), rows, columns, gaps, tuple(notes), not fitted.inputs)


def _means(flow: Flow, columns: dict[str, pd.Series]) -> dict[str, float]:
    if columns and flow.complete >= columns.keys() and isinstance(flow.X, pd.DataFrame):  # in one pass over the rows
        return dict(zip(columns, flow.X[list(columns)].to_numpy(float).mean(axis=0).tolist(), strict=True))
    return {name: float(each.mean()) for name, each in columns.items()}


def _altered(old: pd.Series, new: pd.Series) -> int:
    if len(old) != len(new) or old.dtype.kind != "f" or new.dtype.kind != "f":
        return 0
    return int(np.count_nonzero(~np.isclose(old, new, rtol=1e-12, atol=0, equal_nan=True)))


def _gaps(flow: Flow) -> dict[str, int]:
    open_to_gaps = [name for name in flow.named(*ANY) if name not in flow.complete]
    return (len(flow.X) - flow.X[open_to_gaps].count()).to_dict() if open_to_gaps else {}


def shape_of(column: pd.Series, rows: int) -> Shape:
    """`rows` sets the number of bins, so that before and after are binned alike."""
    missing = int(column.isna().sum())
    if column.dtype.kind in "fiub":
        values = finite(column)
        return Shape(missing, distribution.histogram(values, rows=rows), distribution.box(values))
    levels = levels_of(column)
    return Shape(missing, counts={name: int(n) for name, n in zip(levels.names, levels.counts, strict=True) if n})


def _telling_rows(column: pd.Series) -> np.ndarray:
    """Rows with different values, and a gap if there is one."""
    different = np.flatnonzero(~column.head(2000).duplicated().to_numpy())
    gap = np.flatnonzero(column.isna().to_numpy())[:1]
    return pd.unique(np.concatenate([gap, different]))[:_ROWS_SHOWN]

"""One choice changes no other: what the recipe leaves to the data is spelled out before an edit can tip it."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from core.errors import FoldwiseError
from core.evaluation.metrics import METRICS, metrics_for
from core.models.catalog import MODELS
from core.phrases import joined, listed, quoted
from core.pipeline.dataset import Dataset
from core.pipeline.renaming import final_names, names_after, renames, with_names
from core.pipeline.suiting import domain_of, model_objection
from core.pipeline.table_phase import run_table_phase, step_columns
from core.pipeline.target import Target
from core.recipe.recipe import Recipe
from core.steps._base import RowFilter
from core.steps.catalog import STEPS
from core.table.table import Table


def with_same_rows(table: Table, before: Recipe, after: Recipe) -> Recipe:
    """`after`, which ignores other columns than `before` or has another target, but picks the rows that it did.

    A step that looks at all columns passes over ignored ones. Where that would now change its rows, it names its own.
    """
    same_table = (before.read, before.tables, before.table) == (after.read, after.tables, after.table)
    if not same_table or (before.roles == after.roles and before.target == after.target):
        return after
    for position, step in enumerate(after.table):
        entry = STEPS[step.kind]
        if step.enabled and isinstance(entry, RowFilter) and isinstance(step.columns, str) and entry.takes:
            given, params = run_table_phase(table, after, upto=position), entry.resolve(step.params)
            final = final_names(given, after)
            was = [name for name in step_columns(given, step, before) if after.roles.get(final[name]) != "id"]
            now = step_columns(given, step, after)
            if was != now and (entry.keep(params, given, was) != entry.keep(params, given, now)).any():
                after = after.spliced("table", position, position + 1, step.but(columns=was))
    return after


def with_same_roles(before: Recipe, after: Recipe, prepared: Callable[[Recipe], Table]) -> Recipe:
    """A renamed column keeps its role and its steps, and a removed one takes its ignore role and answer along."""
    if before.table == after.table or before.read != after.read:
        return after
    names = names_after(before, after, prepared(before).kinds)
    if renames(before) != renames(after):
        after = with_names(after, names)
    was, now = set(names.values()), set(prepared(after).kinds)
    gone, new = was - now, now - was
    if len(gone) == len(new) == 1:
        return with_names(after, {name: name for name in was} | dict(zip(gone, new, strict=True)))
    spent = {name for name in gone if after.roles.get(name) in ("ignore", "id")}
    return after.but(
        roles={name: role for name, role in after.roles.items() if name not in spent},
        known=[name for name in after.known if name not in gone],
        too_late=[name for name in after.too_late if name not in gone],
    )


def with_same_aim(before: Recipe, after: Recipe, dataset_of: Callable[[Recipe], Dataset]) -> Recipe:
    """Other rows keep the task and the positive class, and another target keeps a metric that suits it."""
    old, new = dataset_of(before), dataset_of(after)
    after = _without_unsuited(before, after, new.target)
    if old.target is None or new.target is None:
        return after
    if (before.target, before.task) != (after.target, after.task):
        suits = before.metric in [metric.name for metric in metrics_for(new.target)]
        return after.but(metric=before.metric) if suits and after.metric is None else after
    if old.target.task != new.target.task and old.table.kinds[old.target.name] == new.table.kinds[new.target.name]:
        with suppress(FoldwiseError):  # a formula may now give too many values for classes
            dataset_of(pinned := after.but(task=old.target.task))
            return pinned
    tipped = old.target.names == new.target.names and old.target.positive != new.target.positive
    if tipped and old.target.positive is not None and before.positive == after.positive:
        return after.but(positive=old.target.names[old.target.positive])
    return after


def _without_unsuited(before: Recipe, after: Recipe, target: Target | None) -> Recipe:
    """A transform goes with its target, or gives way to a model with a log scale. A model goes if it cannot follow."""
    retargeted = (before.target, before.task) != (after.target, after.task)
    if retargeted and target and after.model and model_objection(after.model, target):
        after = after.but(model=None)
    if before.target_transform is None or after.target_transform != before.target_transform:
        return after
    gone = retargeted and (target is None or target.classes or before.target != after.target)
    return after.but(target_transform=None) if gone or (after.model and domain_of(after.model)) else after


def notices(before: Recipe, asked: Recipe, made: Recipe) -> Iterator[str]:
    """What an edit did beyond what was asked."""
    if steps := [f"step {number}" for number, step in made.active("table") if step != asked.table[number - 1]]:
        yield f"So that the rows stay the same, {joined(steps)} now names the columns that it looked at."
    if _named_segments(before) and not any(STEPS[step.kind].topic == "segment" for step in made.steps):
        yield f"The segments {listed(_named_segments(before), 3)} have left the recipe. Undo brings them back."
    if (before.target, before.task) != (asked.target, asked.task) and (lost := _lost(before, made)):
        yield f"Removed with the change of target: {joined(lost)}."
    elif asked.target_transform and not made.target_transform:
        yield "The target transform is removed, since this model has a log scale of its own."


def _named_segments(recipe: Recipe) -> list[str]:
    steps = [step for step in recipe.steps if STEPS[step.kind].topic == "segment"]
    return [name for step in steps for name in STEPS[step.kind].resolve(step.params)["names"]]


def _lost(before: Recipe, after: Recipe) -> list[str]:
    lost = [f"the {role} role of {quoted(name)}" for name, role in before.roles.items() if name not in after.roles]
    if answered := [name for name in (*before.too_late, *before.known) if name not in (*after.too_late, *after.known)]:
        lost.append(f"the {'answer' if len(answered) == 1 else 'answers'} about {listed(answered, 3)}")
    if before.model and after.model is None:
        lost.append(f"the model {MODELS[before.model.kind].label}")
    elif before.model and after.model and before.model.calibration != after.model.calibration:
        lost.append("the calibration")
    if before.target_transform and not after.target_transform:
        lost.append("the target transform")
    if before.metric in METRICS and after.metric is None:
        lost.append(f"the metric {METRICS[before.metric].label}")
    return [*lost, "the search"] if before.search and after.search is None else lost

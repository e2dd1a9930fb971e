"""Steps that do not suit the model, or that it lacks."""

from collections.abc import Iterator

import numpy as np

from core.advice.finding import Finding, figures
from core.evaluation.engine import noting_warnings
from core.models._base import ModelEntry
from core.phrases import counted, figure, listed, quoted
from core.pipeline.check import on_trial, some_rows
from core.pipeline.dataset import Dataset
from core.pipeline.flow import Flow
from core.pipeline.stages import fit_steps
from core.pipeline.suggest import suggested_encoding, with_step
from core.portable.ordering import natural_order
from core.recipe.recipe import Recipe, Step
from core.steps._base import Stage
from core.steps.catalog import STEPS

UNEVEN = 20
"""How many times wider than another a column must be."""
WIDE = 100


def unscaled(dataset: Dataset, recipe: Recipe, model: ModelEntry) -> Iterator[Finding]:
    """Looks at the columns as the first part that measures distances gets them."""
    steps = [(i, STEPS[step.kind]) for i, step in enumerate(recipe.steps) if step.enabled]
    upto, who = next(((i, entry.label) for i, entry in steps if entry.needs_scaling), (None, model.label))
    if upto is None and (not model.needs_scaling or (recipe.model and recipe.model.params.get("C") == "none")):
        return
    if any(entry.stage == Stage.SCALE and recipe.steps[i].columns in ("all", "numeric") for i, entry in steps[:upto]):
        return
    with noting_warnings([]):
        flow: Flow = fit_steps(on_trial(dataset), recipe, some_rows(dataset), upto)
    if len(names := flow.named("numeric")) < 2:
        return
    numbers = flow.X[names].clip(-1e150, 1e150)  # larger ones have no square
    spreads = numbers.std()[numbers.max() > numbers.min()].dropna().sort_values(ascending=False)
    # Against the lower quartile, so that a few nearly constant columns raise no alarm.
    if len(spreads) < 2 or spreads.iloc[0] < UNEVEN * (narrow := spreads.iloc[len(spreads) * 3 // 4]):
        return
    message = (
        f"{who} weighs columns by their size, and {quoted(spreads.index[0])} spreads "
        f"{figure(spreads.iloc[0] / narrow)} "
        f"times as widely as {quoted(spreads.index[len(spreads) * 3 // 4])}. The widest columns drown the others."
    )
    shown = spreads.iloc[np.unique(np.linspace(0, len(spreads) - 1, 6, dtype=int))].rename("Standard deviation")
    edit = {"steps": with_step(recipe, Step(kind="scale", columns="numeric")).steps}
    yield Finding("unscaled", (spreads.index[0],), message, shown, "Scale the numbers", edit)


def false_orders(dataset: Dataset, recipe: Recipe, model: ModelEntry) -> Iterator[Finding]:
    for position, step in enumerate(recipe.steps):
        if model.splits_values or not step.enabled or step.kind != "ordinal":
            continue
        levels = {name: dataset.table.frame[name].cat.categories for name in _categories_of(dataset, recipe, position)}
        given = set(STEPS["ordinal"].resolve(step.params)["categories"])
        unordered = {
            name: len(each)
            for name, each in levels.items()
            if len(each) > 2 and given.isdisjoint(each) and not all(any(map(str.isdigit, level)) for level in each)
        }
        if unordered:
            first = sorted(levels[next(iter(unordered))], key=natural_order)[:3]
            message = (
                f"The levels of {listed(unordered)} are numbered by name, so {model.label} takes {quoted(first[1])} "
                f"to lie between {quoted(first[0])} and {quoted(first[2])}. If they have an order, give it in the step."
            )
            fixed = _reencoded(recipe, position, list(unordered), list(levels), Step(kind="one_hot"))
            evidence = figures("Levels", dict(unordered))
            yield Finding(
                "false_order", tuple(unordered), message, evidence, "One-hot encode them", {"steps": fixed.steps}
            )


def too_wide(dataset: Dataset, recipe: Recipe, model: ModelEntry) -> Iterator[Finding]:
    for position, step in enumerate(recipe.steps):
        params = STEPS[step.kind].resolve(step.params)
        if not step.enabled or step.kind != "one_hot" or params["min_frequency"]:
            continue
        names, rows = _categories_of(dataset, recipe, position), len(dataset.train)
        widths = {name: min(dataset.schema.levels[name], params["max_categories"] or np.inf) for name in names}
        if wide := {
            name: width
            for name, width in widths.items()
            if width > min(max(WIDE, rows / 20), 10 * WIDE) or width > max(rows / 4, 30)
        }:
            kind = suggested_encoding(10 * WIDE, dataset.schema)
            message = (
                f"One-hot encoding makes {counted(int(sum(wide.values())), 'column')} of {listed(wide)}, for "
                f"{rows:,} training rows. Most of them have too few rows to learn from."
            )
            fixed, remedy = (
                _reencoded(recipe, position, list(wide), names, Step(kind=kind)),
                f"{STEPS[kind].label} them",
            )
            yield Finding(
                "too_wide", tuple(wide), message, figures("Columns made", wide), remedy, {"steps": fixed.steps}
            )


def _categories_of(dataset: Dataset, recipe: Recipe, position: int) -> list[str]:
    """The user's categorical columns that this step is the first to encode."""
    left = list(dataset.schema.levels)
    for at, step in enumerate(recipe.steps[: position + 1]):
        entry = STEPS[step.kind]
        named = step.columns if isinstance(step.columns, tuple) else ()
        chosen = set(left if step.columns in ("all", "categorical") else named)
        if at == position:
            return [name for name in left if name in chosen]
        if step.enabled and (
            step.kind == "drop_columns" or (entry.topic == "encode" and entry.takes == ("categorical",))
        ):
            left = [name for name in left if name not in chosen]
    return []


def _reencoded(recipe: Recipe, position: int, names: list[str], among: list[str], new: Step) -> Recipe:
    moved = set(names)
    rest = tuple(name for name in among if name not in moved)
    kept = [recipe.steps[position].but(columns=rest)] if rest else []
    return recipe.spliced("steps", position, position + 1, new.but(columns=tuple(names)), *kept)

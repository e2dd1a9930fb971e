"""What each step is worth, and what its alternatives would be: cross-validated with and without, on the same folds."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.evaluation.comparison import Comparison, compare
from core.evaluation.settings import swapped, swaps_for
from core.evaluation.significance import corrected_gap
from core.evaluation.yardstick import judged_for
from core.pipeline.dataset import Dataset
from core.pipeline.renaming import followed, renames
from core.pipeline.table_phase import step_title
from core.progress import Progress, silent
from core.recipe.params import Choice
from core.recipe.recipe import Recipe, Step
from core.steps._base import Derive
from core.steps._columns import Schema
from core.steps.catalog import STEPS

_REFERENCE = ""


@dataclass(frozen=True)
class Worth:
    comparison: Comparison
    by_removal: bool
    """Whether each recipe lacks what it is named for. If not, it has it, and the reference lacks it."""

    def recipe(self, name: str) -> Recipe:
        return self.comparison.results[name].recipe

    def working(self, metric: str) -> list[str]:
        """The best first."""
        results = self.comparison.results
        return [
            name for name in self.comparison.spreads(metric) if name and name in results and not results[name].error
        ]

    def table(self, metric: str) -> pd.DataFrame:
        """The gain in the metric, with its 95% interval. A gain is good, whichever way the metric runs."""
        results, rows = dict(self.comparison.results), []
        reference = results.pop(_REFERENCE)
        for name, each in results.items():
            having, lacking = (reference, each) if self.by_removal else (each, reference)
            gap = corrected_gap(having.cv(metric), lacking.cv(metric), metric, self.comparison.ratio)
            verdict = "cannot apply" if having.error else "is needed" if lacking.error else gap.verdict
            verdict = "cannot tell from one split" if np.isnan(gap.p) and not np.isnan(gap.mean) else verdict
            verdict = "has no score" if having.cv(metric).spoiled or lacking.cv(metric).spoiled else verdict
            rows.append((name, verdict, gap.mean, gap.low, gap.high, having.cv(metric).mean, lacking.cv(metric).mean))
        return pd.DataFrame(rows, columns=["step", "verdict", "gain", "low", "high", "with it", "without it"])


def worth_of_steps(dataset: Dataset, recipe: Recipe, progress: Progress = silent) -> Worth:
    """Row filters are left out, since they change the folds."""
    recipes = {_REFERENCE: recipe}
    for number, phase, position, step in reversed(recipe.places()):
        if step.enabled and phase == "steps":
            recipes[step_title(number, step)] = recipe.spliced(phase, position, position + 1, step.but(enabled=False))
        elif step.enabled and (made := _features_made(dataset, recipe, number)):
            # The steps that name these columns then find nothing, and pass.
            recipes[step_title(number, step)] = recipe.spliced("steps", 0, 0, Step(kind="drop_columns", columns=made))
    in_order = {_REFERENCE: recipe} | dict(reversed(recipes.items()))
    return Worth(compare(judged_for(dataset, recipe), in_order, progress), by_removal=True)


def _features_made(dataset: Dataset, recipe: Recipe, number: int) -> tuple[str, ...]:
    """By the table step of this number, under their final names."""
    entry = STEPS[recipe.table[number - 1].kind]
    if not isinstance(entry, Derive) or entry.replaces:
        return ()
    later = renames(recipe.but(table=recipe.table[number:]))
    made = [followed(how.name, later) for how in dataset.table.derivations if how.step[0] == number and not how.renames]
    return tuple(name for name in made if name in dataset.types)


def worth_of_choices(dataset: Dataset, recipe: Recipe, position: int, progress: Progress = silent) -> Worth:
    """Of the step at this position, and of each alternative in its place, against none."""
    step = recipe.steps[position].but(enabled=True)
    choices = {_REFERENCE: step.but(enabled=False), f"{STEPS[step.kind].label}, as set": step}
    choices |= {name: other for name, other in alternatives(step, dataset.schema).items() if not _same(other, step)}
    recipes = {name: recipe.spliced("steps", position, position + 1, each) for name, each in choices.items()}
    return Worth(compare(judged_for(dataset, recipe), recipes, progress), by_removal=False)


def alternatives(step: Step, schema: Schema) -> dict[str, Step]:
    """The other imputers, encoders or scalers, each with every value of its main choice; or this step's own values."""
    found: dict[str, Step] = {}
    for entry in swaps_for(step, schema):
        other, main = swapped(step, entry.kind), entry.param(entry.headline[0]) if entry.headline else None
        if isinstance(main, Choice):
            found |= {
                f"{entry.label}: {main.headline(value)}": other.but(params=other.params | {main.name: value})
                for value in main.options
            }
        else:
            found[entry.label] = other
    return found


def _same(one: Step, other: Step) -> bool:
    return one.kind == other.kind and STEPS[one.kind].resolve(one.params) == STEPS[other.kind].resolve(other.params)

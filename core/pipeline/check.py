"""Trying a recipe's steps quickly, so that an edit that cannot work is refused before it is made."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from core.pipeline.blend import member_flows
from core.pipeline.chain import SPARE, Chain
from core.pipeline.dataset import Dataset
from core.pipeline.fitted_step import FittedStep
from core.pipeline.fitter import checked_model
from core.pipeline.flow import Flow
from core.pipeline.stages import finished
from core.recipe.recipe import Recipe
from core.steps._columns import ColumnType
from core.steps.catalog import STEPS

TRIAL_ROWS = 1000
_CHAINS: WeakKeyDictionary[Dataset, Chain] = WeakKeyDictionary()


@dataclass(frozen=True)
class Trial:
    """How the recipe went on a few training rows. It tells which columns there are, never what was learned."""

    steps: tuple[FittedStep, ...]

    @property
    def defaults(self) -> list[FittedStep]:
        return [fitted for fitted in self.steps if fitted.number is None]

    def idle(self, number: int) -> bool:
        return any(fitted.number == number and not fitted.inputs for fitted in self.steps)


def try_recipe(dataset: Dataset, recipe: Recipe) -> Trial:
    for step in (*recipe.table, *recipe.steps, *(step for member in recipe.members for step in member.steps)):
        STEPS[step.kind].resolve(step.params)
    model = checked_model(recipe.model, dataset.target, recipe.target_transform) if dataset.target else None
    flow = tried(dataset, recipe)
    deque(member_flows(flow, model.members if model else ()), maxlen=0)
    return Trial((finished(flow, model) if model else flow).steps)


def columns_before(dataset: Dataset, recipe: Recipe, position: int) -> Mapping[str, ColumnType]:
    """The columns that a step at this position among the recipe's steps can choose from."""
    return tried(dataset, recipe, position).types


def tried(dataset: Dataset, recipe: Recipe, upto: int | None = None) -> Flow:
    """A few training rows after the recipe's steps, or those before the position `upto`."""
    if dataset not in _CHAINS:
        _CHAINS[dataset] = Chain(some_rows(dataset), SPARE)
    return _CHAINS[dataset].flow(on_trial(dataset), recipe, upto)


def on_trial(dataset: Dataset) -> Dataset:
    return replace(dataset, schema=replace(dataset.schema, trial=True))


def some_rows(dataset: Dataset, most: int = TRIAL_ROWS) -> np.ndarray:
    """Evenly spaced training rows, and a few of each class."""
    train = dataset.train
    if len(train) <= most:
        return train
    picked = [np.linspace(0, len(train) - 1, most, dtype=int)]
    if dataset.structure.classes is not None:
        classes = dataset.structure.classes[train]
        picked += [np.flatnonzero(classes == each)[:10] for each in range(len(dataset.schema.classes))]
    return train[np.unique(np.concatenate(picked))]

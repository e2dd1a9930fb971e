"""Fitting once the steps that several recipes start with."""

from collections.abc import Hashable, Mapping, Sequence
from itertools import accumulate, takewhile
from weakref import WeakKeyDictionary

import numpy as np

from core.pipeline.dataset import Dataset
from core.pipeline.flow import Flow
from core.pipeline.plan import Turn, in_running_order
from core.pipeline.stages import order_columns
from core.progress import Progress, silent
from core.recipe.recipe import Recipe
from core.steps._base import Stage
from core.steps._columns import ColumnType
from core.steps.catalog import STEPS

SPARE = 3
"""How many fitted steps of other recipes the pages keep, so that looking at a draft does not undo the recipe's own."""


class Chain:
    """The rows after each step of the latest recipe. It holds no dataset, so it can live just as long as one."""

    def __init__(self, rows: np.ndarray, spare: int = 0) -> None:
        self.rows, self._spare = rows, spare
        self._flows: dict[Hashable, Flow | None] = {}

    def flow(self, dataset: Dataset, recipe: Recipe, upto: int | None = None) -> Flow:
        """After all of the recipe's steps, or those before the position `upto`."""
        steps = in_running_order(recipe.but(steps=recipe.steps[:upto]))
        return self.flows(dataset, order_columns(dataset, recipe), steps)[-1]

    def flows(self, dataset: Dataset, orders: Mapping[str, ColumnType], steps: Sequence[Turn]) -> list[Flow]:
        """Before any step, and after each."""
        each = (((number, step.model_dump_json(), last),) for number, step, last in steps)
        keys = list(accumulate(each, initial=tuple[object, ...](orders)))
        others = [key for key, flow in self._flows.items() if flow and key not in keys][: self._spare]
        # Replaced whole and never resized, since two runs of a page may be here at once.
        self._flows = known = {key: self._flows.get(key) for key in (*keys, *others)}
        known[keys[0]] = flow = known[keys[0]] or Flow.of(dataset, self.rows, orders)
        found = [flow]
        for key, turn in zip(keys[1:], steps, strict=True):
            known[key] = flow = known[key] or flow.then(*turn)
            found.append(flow)
        return found


_TRAINING: WeakKeyDictionary[Dataset, Chain] = WeakKeyDictionary()


def training_chain(dataset: Dataset) -> Chain:
    """Of all the training rows. Previews and projections share it."""
    return _TRAINING.setdefault(dataset, Chain(dataset.train, SPARE))


def quick_start(recipe: Recipe) -> Recipe:
    """With its steps up to the first that may take long."""
    quick = takewhile(lambda step: STEPS[step.kind].stage < Stage.SELECT and not STEPS[step.kind].slow, recipe.steps)
    return recipe.bare().but(steps=tuple(quick), model=None)


def fit_ahead(dataset: Dataset, recipe: Recipe, progress: Progress = silent) -> None:
    """So that this process has the steps fitted when a preview or a projection asks for them."""
    steps = [turn._replace(last=False) for turn in in_running_order(recipe)]
    training_chain(dataset).flows(dataset, order_columns(dataset, recipe), steps)

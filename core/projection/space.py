"""The numbers that a projection starts from, and what it returns."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from core.errors import FoldwiseError
from core.phrases import quoted
from core.pipeline.dataset import Dataset
from core.pipeline.fit import fit_steps
from core.pipeline.flow import Flow
from core.recipe.recipe import Recipe
from core.steps._base import Stage
from core.steps.catalog import STEPS

MOST_DRAWN = 4000
_UNSCALED_RATIO = 10


@dataclass(frozen=True)
class Projection:
    rows: np.ndarray = field(repr=False)
    """Positions in the dataset's table."""
    coordinates: pd.DataFrame = field(repr=False)
    of_rows: int
    """How many rows there were to draw from."""
    shares: np.ndarray | None = None
    """Of the variance, for each axis that the method has."""
    notes: tuple[str, ...] = ()


def projection_position(recipe: Recipe) -> int:
    """Where a projection step stands or would stand, since a view starts from the steps before that."""
    stages = [STEPS[step.kind].stage for step in recipe.steps]
    return stages.index(Stage.PROJECT) if Stage.PROJECT in stages else len(stages)


def space_of(dataset: Dataset, recipe: Recipe) -> Flow:
    """The training rows after the steps that come before any projection. Only numeric columns are projected."""
    flow = fit_steps(dataset, recipe, dataset.train, upto=projection_position(recipe))
    flow = flow if flow.named("numeric") else flow.all_numeric()
    if not flow.named("numeric"):
        raise FoldwiseError("A projection needs numeric columns that are not sparse. Choose a narrower encoding.")
    return flow.filled(flow.named("numeric"))


def remarks(flow: Flow) -> list[str]:
    """What a user should know of the input before trusting the picture."""
    numbers = flow.X[flow.named("numeric")]
    spreads = numbers.std()[numbers.nunique() > 2] if len(numbers) else pd.Series()
    notes = []
    if len(spreads) > 1 and spreads.max() > _UNSCALED_RATIO * spreads.median():
        notes.append(
            f"The columns are not on one scale, so {quoted(spreads.idxmax())} outweighs the rest. Add a Scale step."
        )
    if others := len(flow.sorts) - numbers.shape[1]:
        notes.append(f"Columns that are sparse or not yet numeric ({others:,}) are left out.")
    return notes


def sampled(classes: np.ndarray | None, rows: int, most: int, seed: int) -> np.ndarray:
    """About `most` positions in order, with each class's share kept and none left without a row."""
    if rows <= most:
        return np.arange(rows)
    random = np.random.default_rng(seed)
    strata = [np.arange(rows)] if classes is None else [np.flatnonzero(classes == each) for each in pd.unique(classes)]
    picked = [random.choice(each, max(len(each) * most // rows, 1), replace=False) for each in strata]
    return np.sort(np.concatenate(picked))

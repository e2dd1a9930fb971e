"""What the recipe's model would predict across two axes, if those were all that it saw."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from core.evaluation.engine import noting_warnings
from core.models.blend import vote_of
from core.models.catalog import chosen_model
from core.pipeline.dataset import Dataset
from core.pipeline.flow import Flow
from core.pipeline.model import fit_model
from core.pipeline.suiting import members_of
from core.portable.voting import with_fitted_members
from core.progress import Progress, silent
from core.projection.space import Points, Projection
from core.recipe.recipe import Model, Recipe

_CELLS = 120


@dataclass(frozen=True)
class Regions:
    x: np.ndarray
    y: np.ndarray
    predicted: np.ndarray
    """Class positions, with a row for each y."""
    errors: tuple[int, int]
    """Among the training points, and among the held-out ones."""


def decision_regions(
    dataset: Dataset, recipe: Recipe, projection: Projection, axes: list[str], progress: Progress = silent
) -> Regions:
    target, training = dataset.needing_target(), projection.training
    flow = replace(Flow.of(dataset, training.rows), X=training.coordinates[axes])
    with noting_warnings([]):
        model = _fitted(flow, chosen_model(recipe.model, target.task))

    def errors(points: Points | None) -> int:
        if points is None or not len(points.rows):
            return 0
        return int(np.sum(model.predict(points.coordinates[axes]) != target.y[points.rows]))

    low, high = flow.X.min(), flow.X.max()
    margin = (high - low).replace(0, 1) * 0.12
    x, y = np.linspace(low - margin, high + margin, _CELLS).T
    grid = pd.DataFrame(np.column_stack([np.tile(x, _CELLS), np.repeat(y, _CELLS)]), columns=axes)
    return Regions(x, y, model.predict(grid).reshape(_CELLS, _CELLS), (errors(training), errors(projection.held_out)))


def _fitted(flow: Flow, model: Model) -> Any:
    """The axes stand in for the steps, and so for those of a blend's members too."""
    if not model.members:
        return fit_model(flow, model)[0]
    members = [fit_model(flow, member.model)[0] for member in members_of(model, None)]
    return with_fitted_members(vote_of(model, members, classes=True), members, flow.X, flow.y)

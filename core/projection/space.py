"""The numbers that a projection starts from, and what it returns."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import pairwise_distances

from core.errors import FoldwiseError
from core.phrases import quoted
from core.pipeline.chain import Chain, training_chain
from core.pipeline.dataset import Dataset
from core.pipeline.flow import Flow
from core.pipeline.table_phase import blaming, step_title
from core.recipe.recipe import Recipe, Step
from core.steps._base import Stage
from core.steps._columns import Inputs, pattern_for
from core.steps.catalog import STEPS
from core.table.table import digest_of

MOST_DRAWN = 4000
MOST_JUDGED = 2000
_UNSCALED_RATIO = 10
_ROWS_FOR_SPREADS = 20_000


@dataclass(frozen=True)
class Points:
    rows: np.ndarray
    """Positions in the dataset's table."""
    coordinates: pd.DataFrame


@dataclass(frozen=True)
class Rebuilt:
    """Some rows, and what is left of them after only the first `rank` axes are kept."""

    rank: int
    rows: int
    error: float
    original: pd.DataFrame
    rebuilt: pd.DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class Projection:
    training: Points
    of_rows: int
    """How many training rows there were to draw from."""
    trust: dict[int, float]
    """The trustworthiness of the first one, two and three axes."""
    held_out: Points | None = None
    shares: np.ndarray | None = None
    """Of the variance, or of the classes' separation, for each axis."""
    weights: pd.DataFrame | None = None
    singular_values: np.ndarray | None = None
    rebuilt: Rebuilt | None = None
    notes: tuple[str, ...] = ()
    """What a user should know before trusting the picture."""
    left_out: tuple[str, ...] = ()
    """The columns that it could not take."""

    @cached_property
    def digest(self) -> str:
        places = self.training.coordinates
        return digest_of(list(places), self.training.rows.tobytes(), places.to_numpy().tobytes())


def projection_position(recipe: Recipe) -> int:
    """Of the first projection, or past the last step. A view that is no step starts from the steps before that."""
    stages = [STEPS[step.kind].stage for step in recipe.steps]
    return stages.index(Stage.PROJECT) if Stage.PROJECT in stages else len(stages)


def space_of(dataset: Dataset, recipe: Recipe) -> Flow:
    """For a view that is no step: the training rows after the steps that come before any projection."""
    flow = training_chain(dataset).flow(dataset, recipe, projection_position(recipe))
    if not flow.plan.of_type("numeric", "sparse"):
        flow = flow.following(flow.plan.all_numeric())
    if not flow.named("numeric"):
        raise FoldwiseError("This view needs numeric columns that are not sparse. Truncated SVD takes sparse ones.")
    return flow.following(flow.plan.filled(flow.plan.columns))


def given_to(step: Step, dataset: Dataset, earlier: Recipe, rows: np.ndarray) -> tuple[Flow, Inputs, list[str]]:
    """The rows that this step gets after all the steps of `earlier`, and its columns as planned and as they are."""
    entry, chain = STEPS[step.kind], training_chain(dataset) if rows is dataset.train else Chain(rows)
    flow = chain.flow(dataset, earlier)
    with blaming(step_title(None, step)):
        plan, chosen = flow.plan.ready_for(step)
    flow = flow.following(plan.merged() if any(column.type == "sparse" for column in chosen) else plan)
    rule = re.compile(pattern_for(chosen, plan.columns))
    names = [name for name in flow.types if rule.match(name)]
    if not names and "categorical" in entry.types(entry.resolve(step.params)):
        raise FoldwiseError(
            "There is no column of numbers, dates or categories here. Check the kinds on the Load page."
        )
    if not names:
        other = "Truncated SVD takes sparse ones." if flow.named("sparse") else "Encode the categories first."
        raise FoldwiseError(f"{entry.label} finds no numeric column at this point in the recipe. {other}")
    return flow, Inputs(tuple(chosen), flow.schema), names


def trustworthiness(space: Any, coordinates: pd.DataFrame, seed: int) -> dict[int, float]:
    """Whether each point's five nearest neighbours in a view were near it before, on up to `MOST_JUDGED` rows."""
    from sklearn import manifold

    rows = sampled(None, len(coordinates), MOST_JUDGED, seed)
    if (neighbours := min(5, (len(rows) - 1) // 2)) < 1:
        return {}
    distances = pairwise_distances(space[rows])
    return {
        axes: manifold.trustworthiness(
            distances, coordinates.iloc[rows, :axes], n_neighbors=neighbours, metric="precomputed"
        )
        for axes in ([1] if coordinates.shape[1] == 1 else range(2, min(coordinates.shape[1], 3) + 1))
    }


def scale_notes(flow: Flow, inputs: list[str]) -> list[str]:
    numbers = flow.X.iloc[:: len(flow.X) // _ROWS_FOR_SPREADS + 1][inputs]
    spreads = numbers.std()[numbers.nunique() > 2] if len(numbers) else pd.Series()
    if len(spreads) > 1 and spreads.max() > _UNSCALED_RATIO * spreads.median():
        return [
            f"The columns are not on one scale, so {quoted(spreads.idxmax())} outweighs the rest. Add a Scale step."
        ]
    return []


def left_out(flow: Flow, inputs: list[str]) -> tuple[str, ...]:
    """The table's columns behind those that are sparse or not yet numeric, unless the user has chosen among them."""
    if len(inputs) < len(flow.named("numeric")):
        return ()
    taken = {*inputs, *flow.plan.answers}
    sources = {source for name in flow.types if name not in taken for source in flow.columns.ancestors[name]}
    return tuple(name for name in flow.schema.sources if name in sources)


def sampled(classes: np.ndarray | None, rows: int, most: int, seed: int) -> np.ndarray:
    """About `most` positions in order, with each class's share kept and none left without a row."""
    if rows <= most:
        return np.arange(rows)
    random = np.random.default_rng(seed)
    strata = [np.arange(rows)] if classes is None else [np.flatnonzero(classes == each) for each in pd.unique(classes)]
    picked = [random.choice(each, max(len(each) * most // rows, 1), replace=False) for each in strata]
    return np.sort(np.concatenate(picked))

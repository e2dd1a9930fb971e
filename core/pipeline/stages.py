"""The stages of a fit: the recipe's steps, then default steps for whatever they leave."""

import numpy as np

from core.errors import FoldwiseError
from core.models.catalog import MODELS
from core.phrases import quoted
from core.pipeline.dataset import Dataset
from core.pipeline.flow import Flow
from core.pipeline.plan import in_running_order
from core.pipeline.table_phase import TYPE_OF, blaming, step_title
from core.recipe.recipe import Model, Recipe
from core.steps._columns import ColumnType
from core.steps._memory import check_fits
from core.steps.catalog import STEPS


def fit_steps(dataset: Dataset, recipe: Recipe, rows: np.ndarray, upto: int | None = None) -> Flow:
    """All of the recipe's steps, or those before the position `upto`."""
    flow = Flow.of(dataset, rows, order_columns(dataset, recipe))
    for turn in in_running_order(recipe.but(steps=recipe.steps[:upto])):
        flow = flow.then(*turn)
    return flow


def order_columns(dataset: Dataset, recipe: Recipe) -> dict[str, ColumnType]:
    """The columns that the recipe's steps order rows by. They need not be features."""
    names = []
    for number, step in recipe.active("steps"):
        if STEPS[step.kind].in_order and (name := step.params.get("order_by")) is not None:
            with blaming(step_title(number, step)):
                if dataset.table.column(str(name)).dtype.kind not in "fM" or name == recipe.target:
                    raise FoldwiseError(
                        f"{quoted(name)} cannot give the order. Choose a date or a number, not the target."
                    )
            names.append(str(name))
    return {name: TYPE_OF[dataset.table.kinds[name]] for name in names}


def columns_taken(dataset: Dataset, recipe: Recipe) -> list[str]:
    """What the fitted steps start from: the features, and the columns that order the rows."""
    return list(dict.fromkeys([*dataset.types, *order_columns(dataset, recipe)]))


def finished(flow: Flow, model: Model | None) -> Flow:
    """With the default steps for this model."""
    if model and model.members:
        return flow
    flow = flow.following(flow.plan.encoded_for(model))
    if not flow.X.shape[1]:
        raise FoldwiseError(
            "No column is left to learn from. Take a role off a column, or remove a step that drops it."
        )
    if model and flow.plan.is_matrix and not MODELS[model.kind].takes_sparse:
        with blaming(f"The model ({MODELS[model.kind].label})"):
            way_out = "Choose a model that takes sparse columns, or a narrower encoding."
            check_fits(flow.schema.rows, flow.X.shape[1], way_out)
    return flow.following(flow.plan.finished(model))

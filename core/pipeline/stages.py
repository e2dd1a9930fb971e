"""The stages of a fit: the recipe's steps, then default steps for whatever they leave."""

import numpy as np

from core.errors import FoldwiseError
from core.models.catalog import MODELS
from core.parts import calling
from core.phrases import quoted
from core.pipeline.dataset import Dataset
from core.pipeline.flow import Flow
from core.pipeline.table_phase import blaming, step_title
from core.recipe.recipe import Model, Recipe, Step
from core.steps._base import Sampler
from core.steps._memory import check_fits
from core.steps.catalog import STEPS


def fit_steps(dataset: Dataset, recipe: Recipe, rows: np.ndarray, upto: int | None = None) -> Flow:
    """All of the recipe's steps, or those before the position `upto`."""
    flow = Flow.of(dataset, rows, order_columns(dataset, recipe))
    for number, step in in_running_order(recipe.but(steps=recipe.steps[:upto])):
        flow = flow.then(number, step)
    return flow


def in_running_order(recipe: Recipe) -> list[tuple[int, Step]]:
    """Resampling waits for every step that validates within its rows, where a copy would validate its original."""
    steps = list(recipe.active("steps"))
    last = max((i for i, (_, step) in enumerate(steps) if STEPS[step.kind].inner_folds), default=-1)
    return sorted(steps[: last + 1], key=lambda each: isinstance(STEPS[each[1].kind], Sampler)) + steps[last + 1 :]


def order_columns(dataset: Dataset, recipe: Recipe) -> list[str]:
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
    return list(dict.fromkeys(names))


def columns_taken(dataset: Dataset, recipe: Recipe) -> list[str]:
    """What the fitted steps start from: the features, and the columns that order the rows."""
    return list(dict.fromkeys([*dataset.types, *order_columns(dataset, recipe)]))


def finished(flow: Flow, model: Model | None) -> Flow:
    """With default steps for what the model cannot take: text, dates, categories and gaps. They never scale."""
    flow = flow.all_numeric()
    if not flow.types:
        raise FoldwiseError(
            "No column is left to learn from. Take a role off a column, or remove a step that drops it."
        )
    if flow.blocks or flow.named("sparse"):
        flow = flow.merged()
        if model is None or MODELS[model.kind].takes_sparse:
            return flow
        with blaming(f"The model ({MODELS[model.kind].label})"):
            check_fits(
                flow.schema.rows, len(flow.types), "Choose a model that takes sparse columns, or a narrower encoding."
            )
        return flow.through("dense", calling("toarray"))
    if model is not None and MODELS[model.kind].takes_gaps:
        counts = flow.X.count()
        return flow.filled(counts.index[counts < 2])  # boosting cannot bin a column without values
    return flow.filled(flow.types)

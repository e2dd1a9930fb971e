"""Fitting a recipe: its steps, then default steps for whatever they leave, then the model."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.dummy import DummyClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import Pipeline

from core.errors import FoldwiseError
from core.models.catalog import MODELS, chosen_model
from core.parts import calling
from core.phrases import quoted
from core.pipeline.dataset import Dataset
from core.pipeline.flow import FittedStep, Flow
from core.pipeline.table_phase import blaming, step_title
from core.pipeline.target import Target
from core.recipe.recipe import Model, Recipe
from core.steps._memory import check_fits
from core.steps.catalog import STEPS


@dataclass(frozen=True)
class Fitted:
    pipeline: Pipeline
    """Plain scikit-learn, from a dataset's typed features to predictions."""
    steps: tuple[FittedStep, ...]
    notes: tuple[str, ...]


def fit_recipe(dataset: Dataset, recipe: Recipe, rows: np.ndarray) -> Fitted:
    """Fit on these rows alone. Without a target, the pipeline only transforms."""
    flow = fit_steps(dataset, recipe, rows)
    if dataset.target is None:
        flow = finished(flow, None)
        return Fitted(Pipeline(list(flow.parts)), flow.steps, flow.notes)
    model = chosen_model(recipe.model, dataset.target.task)
    flow = finished(flow, model)
    estimator, notes = fit_model(flow, model, dataset.target)
    return Fitted(Pipeline([*flow.parts, ("model", estimator)]), flow.steps, (*flow.notes, *notes))


def fit_steps(dataset: Dataset, recipe: Recipe, rows: np.ndarray, upto: int | None = None) -> Flow:
    """All of the recipe's steps, or those before the position `upto`."""
    flow = Flow.of(dataset, rows, order_columns(dataset, recipe))
    for number, step in recipe.but(steps=recipe.steps[:upto]).active("steps"):
        flow = flow.then(number, step)
    return flow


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


def finished(flow: Flow, model: Model | None) -> Flow:
    """With default steps for what the model cannot take: text, dates, categories and gaps. They never scale."""
    flow = flow.all_numeric()
    if not flow.sorts:
        raise FoldwiseError(
            "No column is left to learn from. Take a role off a column, or remove a step that drops it."
        )
    if flow.named("sparse"):
        flow = flow.merged()
        if model is None or MODELS[model.kind].takes_sparse:
            return flow
        with blaming(f"The model ({MODELS[model.kind].label})"):
            check_fits(
                flow.setting.rows, len(flow.sorts), "Choose a model that takes sparse columns, or a narrower encoding."
            )
        return flow.through("dense", calling("toarray"))
    if model is not None and MODELS[model.kind].takes_gaps:
        counts = flow.X.count()
        return flow.filled(counts.index[counts < 2])  # boosting cannot bin a column without values
    return flow.filled(flow.sorts)


def fit_model(flow: Flow, model: Model, labelled_as: Target | None = None) -> tuple[Any, list[str]]:
    """The model learns class positions, which is faster, unless it is to answer in a target's own labels."""
    entry, task = MODELS[model.kind], flow.setting.task
    assert task is not None and flow.y is not None
    y = labelled_as.labels(flow.y) if labelled_as else flow.y
    with blaming(f"The model ({entry.label})"):
        params, note = entry.resolve(model.params), None
        if entry.adapt:
            params, note = entry.adapt(params, len(y))
        if task == "classification" and len(pd.unique(y)) < 2:
            return DummyClassifier().fit(flow.X, y), [
                "A fold's training rows had one class, so it predicts that class."
            ]
        if entry.fit:
            return entry.fit(params, task, flow.X, y), []
        estimator = entry.build(params, task, flow.setting.seed)
        if params.get("multi_class") == "ovr" or (
            params.get("solver") == "liblinear" and len(flow.setting.classes) > 2
        ):
            estimator = OneVsRestClassifier(estimator)
        return estimator.fit(flow.X, y), [note] if note else []

"""The stages of a fit: the recipe's steps, default steps for whatever they leave, then the model."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.dummy import DummyClassifier
from sklearn.multiclass import OneVsRestClassifier

from core.errors import FoldwiseError
from core.models.catalog import MODELS
from core.models.precision import Safeguard
from core.parts import calling
from core.phrases import quoted
from core.pipeline.dataset import Dataset
from core.pipeline.flow import Flow
from core.pipeline.frames import row_major
from core.pipeline.table_phase import blaming, step_title
from core.pipeline.target import Target
from core.recipe.params import Params
from core.recipe.recipe import Model, Recipe, Step
from core.steps._base import Sampler, Setting, Stage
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
    return list(dict.fromkeys([*dataset.sorts, *order_columns(dataset, recipe)]))


def finished(flow: Flow, model: Model | None) -> Flow:
    """With default steps for what the model cannot take: text, dates, categories and gaps. They never scale."""
    flow = flow.all_numeric()
    if not flow.sorts:
        raise FoldwiseError(
            "No column is left to learn from. Take a role off a column, or remove a step that drops it."
        )
    if flow.blocks or flow.named("sparse"):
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
    X, y, notes = flow.X, labelled_as.labels(flow.y) if labelled_as else flow.y, []
    if model.sample and len(y) > model.sample:
        rows = sampled_rows(flow.y, model.sample, flow.setting.seed, task == "classification")
        X, y, notes = (
            getattr(X, "iloc", X)[rows],
            y[rows],
            [f"The model learns from a sample of {model.sample:,} rows."],
        )
    with blaming(f"The model ({entry.label})"):
        params, note = entry.resolve(model.params), None
        if entry.adapt:
            params, note = entry.adapt(params, len(y))
        if task == "classification" and len(pd.unique(y)) < 2:
            return DummyClassifier().fit(X, y), ["A fold's training rows had one class, so it predicts that class."]
        if entry.check_size:
            entry.check_size(params, X, y, len(flow.setting.classes))
        if entry.fit:
            return entry.fit(params, task, X, y), notes
        estimator, guard, X = unfitted(model, params, flow.setting), safeguard(model, params, flow), row_major(X)
        return guard.fit(estimator, X, y) if guard else estimator.fit(X, y), [*notes, *filter(None, [note])]


def safeguard(model: Model, params: Params, flow: Flow) -> Safeguard | None:
    """A projection's last axes may hold nothing but rounding errors, which must stay as small as they are."""
    make = MODELS[model.kind].safeguard
    guard = make(params) if make else None
    projected = any(STEPS[each.step.kind].stage == Stage.PROJECT and each.inputs for each in flow.steps)
    return None if guard and guard.magnifies and projected else guard


def unfitted(model: Model, params: Params, setting: Setting) -> Any:
    assert setting.task is not None
    estimator = MODELS[model.kind].build(params, setting.task, setting.seed)
    one_against_rest = params.get("solver") == "liblinear" and len(setting.classes) > 2
    return OneVsRestClassifier(estimator) if one_against_rest or params.get("multi_class") == "ovr" else estimator


def sampled_rows(y: np.ndarray, most: int, seed: int, classes: bool) -> np.ndarray:
    """At random, but with a row of every class."""
    order = np.random.default_rng(seed).permutation(len(y))
    firsts = np.unique(y[order], return_index=True)[1] if classes else np.arange(0)
    return np.sort(order[np.union1d(np.arange(min(most, len(y))), firsts)])

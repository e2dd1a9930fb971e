"""The model at the end of the pipeline."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.dummy import DummyClassifier
from sklearn.multiclass import OneVsRestClassifier

from core.models.catalog import MODELS
from core.models.precision import Safeguard
from core.pipeline.flow import Flow
from core.pipeline.frames import row_major
from core.pipeline.table_phase import blaming
from core.pipeline.target import Target
from core.recipe.params import Params
from core.recipe.recipe import Model
from core.steps._base import Schema, Stage
from core.steps.catalog import STEPS


def fit_model(flow: Flow, model: Model, labelled_as: Target | None = None) -> tuple[Any, list[str]]:
    """The model learns class positions, which is faster, unless it is to answer in a target's own labels."""
    entry, task = MODELS[model.kind], flow.schema.task
    assert task is not None and flow.y is not None
    X, y, notes = flow.X, labelled_as.labels(flow.y) if labelled_as else flow.y, []
    if model.sample and len(y) > model.sample:
        rows = sampled_rows(flow.y, model.sample, flow.schema.seed, task == "classification")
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
            entry.check_size(params, X, y, len(flow.schema.classes))
        if entry.fit:
            return entry.fit(params, task, X, y), notes
        estimator, guard, X = unfitted(model, params, flow.schema), safeguard(model, params, flow), row_major(X)
        return guard.fit(estimator, X, y) if guard else estimator.fit(X, y), [*notes, *filter(None, [note])]


def safeguard(model: Model, params: Params, flow: Flow) -> Safeguard | None:
    """A projection's last axes may hold nothing but rounding errors, which must stay as small as they are."""
    make = MODELS[model.kind].safeguard
    guard = make(params) if make else None
    projected = any(STEPS[each.step.kind].stage == Stage.PROJECT and each.inputs for each in flow.steps)
    return None if guard and guard.magnifies and projected else guard


def unfitted(model: Model, params: Params, schema: Schema) -> Any:
    assert schema.task is not None
    estimator = MODELS[model.kind].build(params, schema.task, schema.seed)
    one_against_rest = params.get("solver") == "liblinear" and len(schema.classes) > 2
    return OneVsRestClassifier(estimator) if one_against_rest or params.get("multi_class") == "ovr" else estimator


def sampled_rows(y: np.ndarray, most: int, seed: int, classes: bool) -> np.ndarray:
    """At random, but with a row of every class."""
    order = np.random.default_rng(seed).permutation(len(y))
    firsts = np.unique(y[order], return_index=True)[1] if classes else np.arange(0)
    return np.sort(order[np.union1d(np.arange(min(most, len(y))), firsts)])

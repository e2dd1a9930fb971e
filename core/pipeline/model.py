"""The model at the end of the pipeline: a tree of stock estimators, and the one way to fit it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import FixedThresholdClassifier, StratifiedKFold
from sklearn.multiclass import OneVsRestClassifier

from core.errors import FoldwiseError
from core.models.catalog import MODELS
from core.models.precision import Safeguard, for_target_scale
from core.models.target_scales import on_scale
from core.models.weights import weights_of
from core.pipeline.flow import Flow
from core.pipeline.frames import row_major
from core.pipeline.table_phase import blaming
from core.pipeline.target import Target
from core.portable.adapted_model import HEAVY, fit_adapted, sampled_rows, workable_weights
from core.recipe.params import Params
from core.recipe.recipe import Model, TargetTransform
from core.steps._base import Stage
from core.steps._columns import Schema
from core.steps.catalog import STEPS

CALIBRATION_FOLDS = 5
_RESCALED = "The model takes the weights divided by their mean, which is too far from 1 for it."
_HEAVY = (
    "A weight counts as so many rows. These are far above 1, which weakens the model's penalty: tune it, or divide the "
    "weights by their mean with a formula."
)
_ALL_ZERO = (
    "The penalty set every coefficient to 0. It is in the units of the target as the model learns it: lower it, or "
    "use Penalised least squares, which scales the target."
)


def make_model(
    model: Model, schema: Schema, transform: TargetTransform | None = None, coded: Sequence[str] = ()
) -> Any:
    """The final estimator, unfitted. It takes the `coded` columns as categories."""
    assert schema.task is not None
    entry, params, several = MODELS[model.kind], _settled(model, schema)[0], len(schema.classes) > 2
    if several and not entry.takes_several_classes:
        raise FoldwiseError("regression on 0 and 1 takes two classes. Use penalised logistic regression.")
    estimator = entry.build(
        params | {"categorical_features": list(coded)} if coded else params, schema.task, schema.seed
    )
    if several and (params.get("solver") == "liblinear" or params.get("multi_class") == "ovr"):
        estimator = OneVsRestClassifier(estimator)
    return wrapped(on_scale(estimator, transform, _scales_target(model, schema)), model, schema)


def wrapped(estimator: Any, model: Model, schema: Schema) -> Any:
    """Inside the model's calibration and threshold, which are unfitted."""
    if model.calibration:
        folds = StratifiedKFold(CALIBRATION_FOLDS, shuffle=True, random_state=schema.seed)
        estimator = CalibratedClassifierCV(estimator, method=model.calibration, cv=folds, ensemble=False)
    if model.threshold is not None:
        positive = schema.classes[schema.positive or 0]
        estimator = FixedThresholdClassifier(estimator, threshold=model.threshold, pos_label=positive)
    return estimator


def unwrapped(model: Model) -> Model:
    return model.but(calibration=None, threshold=None)


def fit_model(
    flow: Flow, model: Model, labelled_as: Target | None = None, transform: TargetTransform | None = None
) -> tuple[Any, list[str]]:
    """Without its wrappers. It learns class positions, which is faster, unless it is to answer in a target's labels."""
    assert flow.y is not None
    entry, schema, X, y, weights, notes = MODELS[model.kind], flow.schema, flow.X, flow.y, flow.weights, []
    if model.sample and len(y) > model.sample:
        rows = sampled_rows(y, model.sample, schema.seed, bool(schema.classes))
        X, y, weights = getattr(X, "iloc", X)[rows], y[rows], None if weights is None else weights[rows]
        notes.append(f"The model learns from a sample of {model.sample:,} rows.")
    with blaming(f"The model ({entry.label})"):
        params, note = _settled(model, schema)
        if entry.check_size:
            entry.check_size(params, X, y, len(schema.classes))
        estimator = make_model(unwrapped(model), schema, transform, flow.plan.coded)
        guard = safeguard(model, flow, transform)
        labels = labelled_as.labels(y) if labelled_as else y
        fitted = fit_adapted(estimator, row_major(X), labels, guard.fit if guard else None, weights)
    if isinstance(fitted, DummyClassifier):
        return fitted, ["A fold's training rows had one class, so it predicts that class."]
    if params.get("n_neighbors", 0) > len(y):
        note = "There are fewer training rows than neighbours, so all were used."
    if workable_weights(estimator, weights) is not weights:
        notes.append(_RESCALED)
    elif weights is not None and entry.sums_losses and params.get("C") != np.inf and weights.mean() > HEAVY:
        notes.append(_HEAVY)
    if model.kind in ("lasso", "elastic_net") and not weights_of(fitted).any():
        note = _ALL_ZERO
    return fitted, [*notes, note] if note else notes


def safeguard(model: Model, flow: Flow, transform: TargetTransform | None) -> Safeguard | None:
    """A projection's last axes may hold nothing but rounding errors, which must stay as small as they are."""
    make = MODELS[model.kind].safeguard
    guard = make(_settled(model, flow.schema)[0]) if make else None
    projected = any(STEPS[each.step.kind].stage == Stage.PROJECT and each.inputs for each in flow.steps)
    guard = None if guard and guard.magnifies and projected else guard
    return for_target_scale(guard, transform) if transform or _scales_target(model, flow.schema) else guard


def _scales_target(model: Model, schema: Schema) -> bool:
    return schema.task == "regression" and _settled(model, schema)[0].get("scale_target", False)


def _settled(model: Model, schema: Schema) -> tuple[Params, str | None]:
    entry = MODELS[model.kind]
    params = entry.resolve(model.params)
    return entry.adapt(params, schema.rows) if entry.adapt else (params, None)

"""The model as source: the stock estimator alone, wherever that fits each fold as the app does."""

from typing import Any

import numpy as np
from sklearn.frozen import FrozenEstimator

from core.export.script.literals import Code, Writer
from core.models.catalog import MODELS
from core.models.penalised import CUT_AT_HALF
from core.pipeline.dataset import Dataset
from core.pipeline.flow import Flow
from core.pipeline.model import make_model, safeguard, unwrapped
from core.portable.adapted_model import AdaptedModel
from core.recipe.recipe import Model, Recipe
from core.steps._base import Transform
from core.steps.catalog import STEPS

_AMPLE = 20
"""So many rows of a class outlast the steps that drop rows, and fill each of a calibration's folds."""


def model_code(flow: Flow, model: Model, dataset: Dataset, recipe: Recipe, write: Writer) -> Code:
    """The last step, without its calibration and threshold. `flow` has some training rows, after the steps."""
    estimator, y = (
        make_model(unwrapped(model), dataset.schema, recipe.target_transform, flow.plan.coded),
        np.asarray(flow.y),
    )
    options: dict[str, Any] = {}
    if (guard := safeguard(model, flow, recipe.target_transform)) and guard.needed(
        flow.X, dataset.needing_target().labels(y)
    ):
        options["safeguard"] = guard.fit
    if model.sample:
        options |= {"sample": model.sample, "seed": dataset.schema.seed}
    for name, part in estimator.get_params().items():
        if isinstance(part, FrozenEstimator):
            cut = write.call(Code(f"{write(part.estimator)}.fit"), *CUT_AT_HALF)
            estimator.set_params(**{name: write.call(FrozenEstimator, cut)})
    if options or dataset.needing_target().weights is not None or _may_run_short(dataset, recipe, model, y):
        return write.call(AdaptedModel, estimator, **options)
    return Code(write(estimator))


def changes_rows(recipe: Recipe) -> bool:
    return any(not isinstance(STEPS[step.kind], Transform) for _, step in recipe.active("steps"))


def _may_run_short(dataset: Dataset, recipe: Recipe, model: Model, y_after_steps: np.ndarray) -> bool:
    """Whether some fit may have one class, fewer rows than neighbours, or too few for a stock calibration."""
    target, neighbours = dataset.needing_target(), MODELS[model.kind].resolve(model.params).get("n_neighbors", 0)
    if model.calibration and (dataset.structure.governed or recipe.cv.scheme == "bootstrap"):
        return True
    folds, changed = [train for train, _ in dataset.folds(recipe.cv, [])], changes_rows(recipe)
    if neighbours and (changed or 2 * neighbours > min(map(len, folds))):
        return True
    if not target.classes:
        return False
    labels = [*(target.y[train] for train in folds), y_after_steps]
    sizes = np.sort([np.bincount(y, minlength=len(target.classes)) for y in labels])
    if model.calibration:
        return bool(sizes[:, 0].min() < _AMPLE)
    # With two classes, the scores need a column for each.
    return bool(sizes[:, -2].min() < (_AMPLE if changed else 1))

"""A linear model's coefficients, with intervals from statsmodels where those would be honest."""

from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from core.errors import FoldwiseError
from core.evaluation.engine import noting_warnings, with_model
from core.models.catalog import MODELS
from core.models.target_scales import SCALES, learned_scale
from core.models.weights import weights_of
from core.phrases import quoted
from core.pipeline.dataset import Dataset
from core.pipeline.fitter import Fitter
from core.pipeline.flow import Flow
from core.pipeline.model import unwrapped
from core.progress import Progress, silent
from core.recipe.recipe import Model, Recipe, TargetTransform
from core.steps._base import Sampler
from core.steps.catalog import STEPS

MOST_COLUMNS = 500
_POWERS = {"poisson": 1, "gamma": 2}


@dataclass(frozen=True)
class Coefficients:
    tables: dict[str, pd.DataFrame]
    """For the target, the positive class, or each class or pair: column, coefficient, and perhaps low, high and p."""
    note: str


def coefficients(dataset: Dataset, recipe: Recipe, progress: Progress = silent) -> Coefficients:
    """From all training rows, in the units that the recipe's steps leave."""
    target, model = dataset.needing_target(), with_model(recipe, dataset).model
    assert model is not None
    if not has_coefficients(model):
        raise FoldwiseError(f"{MODELS[model.kind].label} has no coefficients. Choose a linear model.")
    with noting_warnings([]):
        fit = Fitter(dataset, dataset.train).fit(recipe.but(model=unwrapped(model)))
    if target.classes and len(fit.estimator.classes_) < 2:
        raise FoldwiseError("The training rows are all of one class, so there are no coefficients.")
    weights = weights_of(fit.estimator)
    sign = -1 if target.positive == 0 else 1
    if len(weights) > 1:
        names = [target.names[each] for each in fit.estimator.classes_]
        if model.kind == "svm":  # it separates each pair of classes
            names = [f"{one} against {other}" for one, other in combinations(names, 2)]
    elif target.classes:
        names = [target.names[fit.estimator.classes_[-1] if sign > 0 else 0]]
    else:
        names = [target.name]
    tables = {
        name: pd.DataFrame({"column": list(fit.flow.types), "coefficient": sign * row})
        for name, row in zip(names, weights, strict=True)
    }
    flow, transform = fit.flow, recipe.target_transform
    if obstacle := _obstacle(flow, model):
        found = Coefficients(tables, f"There are no intervals, because {obstacle}")
    else:
        if transform:
            y = np.reshape(np.asarray(flow.y), (-1, 1))
            flow = replace(flow, y=learned_scale(transform, y, flow.weights).transform(y).ravel())
        why = "the columns separate the classes perfectly" if target.classes else "the fit does not settle"
        found = _with_intervals(dataset, flow, model, names[0]) or Coefficients(
            tables, f"There are no intervals, because {why}."
        )
    return replace(found, note=_scale(model, transform, target.name) + found.note)


def _scale(model: Model, transform: TargetTransform | None, name: str) -> str:
    """A sentence, if they are not in the target's own units."""
    times = "a column that is 1 higher multiplies the prediction by e to the power of its coefficient"
    if MODELS[model.kind].domain:
        return f"They are for the log of the mean of {quoted(name)}: {times}. "
    if transform is None:
        return ""
    learned = SCALES[transform].of.format(quoted(name))
    return f"They are for {learned}: {times}. " if transform == "log" else f"They are for {learned}. "


def has_coefficients(model: Model) -> bool:
    return MODELS[model.kind].linear or (model.kind == "svm" and model.params.get("kernel") == "linear")


def _obstacle(flow: Flow, model: Model) -> str | None:
    params = MODELS[model.kind].resolve(model.params)
    entries = [STEPS[fitted.step.kind] for fitted in flow.steps if fitted.inputs]
    if model.kind == "quantile":
        return "they are worked out for models of the mean only."
    if MODELS[model.kind].domain:
        if params["alpha"]:
            return "a penalty biases them. Set the model's penalty to 0."
    elif model.kind != "linear" and params.get("C") != "none":
        return "a penalty biases them. Use linear regression, or logistic regression with C set to none."
    if picky := [entry.label for entry in entries if entry.tasks or isinstance(entry, Sampler)]:
        return f"the step {picky[0]} has already used the target or changed the rows, so they would be too narrow."
    if params.get("class_weight") or model.sample:
        return "class weights or a sample change what the rows stand for."
    if len(flow.schema.classes) > 2:
        return "they are worked out for a number or for two classes only."
    if issparse(flow.X) or len(flow.types) > min(MOST_COLUMNS, len(flow.X) - 2):
        return "there are too many columns."
    design, _ = _design(flow, model)
    if np.linalg.matrix_rank(design) < design.shape[1]:
        return "some columns are sums of others. In one-hot encoding, leave out the first level."
    return None


def _design(flow: Flow, model: Model) -> tuple[np.ndarray, np.ndarray]:
    """With columns of like size, since statsmodels too drops narrow directions; and what each was divided by."""
    X, intercept = flow.X.to_numpy(float), model.params.get("fit_intercept", True)
    units = np.abs(X := X - X.mean(axis=0) if intercept else X).max(axis=0).clip(1e-300)
    return np.column_stack([X / units, np.ones(len(X))]) if intercept else X / units, units


def _with_intervals(dataset: Dataset, flow: Flow, model: Model, name: str) -> Coefficients | None:
    target, groups = dataset.needing_target(), dataset.structure.of(dataset.train).groups
    design, units = _design(flow, model)
    errors: dict[str, Any] = {} if groups is None else {"cov_type": "cluster", "cov_kwds": {"groups": groups}}
    if groups is None and (flow.weights is not None or MODELS[model.kind].domain):
        errors = {"cov_type": "HC0"}  # a weight may be no count of rows, and counts often vary more than Poisson's
    try:
        with noting_warnings([]), np.errstate(all="ignore"):
            y = np.asarray(flow.y == target.positive if target.classes else flow.y, float)
            found, settled = _inferred(model, y, design, flow.weights, errors)
            values = np.column_stack([found.params, found.conf_int(), found.pvalues])[: len(flow.types)]
    except (np.linalg.LinAlgError, ValueError):
        return None
    if not settled:
        return None
    values[:, :3] /= units[:, None]
    table = pd.DataFrame(values, columns=["coefficient", "low", "high", "p"])
    table.insert(0, "column", list(flow.types))
    assumes = "take the rows as independent" if groups is None else "allow for the rows of a group being alike"
    weighted = "" if flow.weights is None else " The weights count as sampling weights or exposure, not as more rows."
    return Coefficients({name: table}, f"The 95% intervals {assumes}.{weighted}")


def _inferred(
    model: Model, y: np.ndarray, design: np.ndarray, weights: np.ndarray | None, errors: dict[str, Any]
) -> tuple[Any, bool]:
    """statsmodels' results, and whether they converged."""
    from statsmodels.discrete.discrete_model import Logit
    from statsmodels.genmod import families
    from statsmodels.genmod.generalized_linear_model import GLM
    from statsmodels.regression.linear_model import WLS

    shares = np.ones(len(y)) if weights is None else weights / weights.mean()
    if model.kind == "linear":
        return WLS(y, design, shares).fit(**errors), True
    if model.kind == "logistic":  # only Logit tells that the classes are separated, and no weight changes that
        found = Logit(y, design).fit(disp=False, **errors)
        if weights is None or not found.mle_retvals["converged"]:
            return found, found.mle_retvals["converged"]
        family = families.Binomial()
    else:
        power = _POWERS.get(model.kind) or MODELS[model.kind].resolve(model.params)["power"]
        family, y = families.Tweedie(var_power=power), y / y.mean()
    found = GLM(y, design, family, var_weights=shares).fit(**errors)
    return found, found.converged

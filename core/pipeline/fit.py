"""Fitting a whole recipe into one scikit-learn pipeline."""

from dataclasses import dataclass

import numpy as np
from sklearn.pipeline import Pipeline

from core.pipeline.dataset import Dataset
from core.pipeline.fitted_step import FittedStep
from core.pipeline.fitter import Fitter
from core.pipeline.stages import finished, fit_steps
from core.recipe.recipe import Recipe


@dataclass(frozen=True)
class Fitted:
    pipeline: Pipeline
    """Plain scikit-learn, from a dataset's typed features to predictions."""
    steps: tuple[FittedStep, ...]
    notes: tuple[str, ...]
    columns: tuple[str, ...] = ()
    """Those that the steps end with."""
    members: tuple[tuple[FittedStep, ...], ...] = ()
    """The steps of each of a blend's."""
    answers: tuple[str, ...] = ()
    """Without a target, the columns of segments."""


def fit_recipe(dataset: Dataset, recipe: Recipe, rows: np.ndarray, with_model: bool = True) -> Fitted:
    """Fit on these rows alone. Without a target or the model, the pipeline only transforms."""
    if dataset.target is None or not with_model:
        flow = finished(fit_steps(dataset, recipe, rows), None)
        answers = tuple(name for name in flow.plan.answers if name in flow.types)
        return Fitted(Pipeline(list(flow.parts)), flow.steps, flow.notes, tuple(flow.types), answers=answers)
    fit = Fitter(dataset, rows).fit(recipe, labelled=True)
    pipeline = Pipeline([*fit.flow.parts, ("model", fit.estimator)])
    return Fitted(pipeline, fit.flow.steps, fit.notes, tuple(fit.flow.types), fit.members)

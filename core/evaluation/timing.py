"""How long a fit will take, from a small one. It is a rough guide, good to a factor of two or three."""

import time
from dataclasses import dataclass

from core.evaluation.engine import noting_warnings, with_model
from core.evaluation.predictions import predict
from core.jobs.pool import cores
from core.models.catalog import MODELS
from core.phrases import duration
from core.pipeline.check import on_trial, some_rows
from core.pipeline.dataset import Dataset
from core.pipeline.fitter import Fitter
from core.pipeline.model import CALIBRATION_FOLDS
from core.recipe.recipe import Recipe

PILOT_ROWS = 2000
SAMPLE_ROWS = 10_000
"""What a model whose time grows with the square of the rows can learn from in seconds."""
LONG = 300


@dataclass(frozen=True)
class Timing:
    """Seconds for one fold."""

    steps: float
    model: float


def timing(dataset: Dataset, recipe: Recipe) -> Timing:
    model = with_model(recipe, dataset).model
    assert model is not None
    plain, rows = recipe.but(model=model.but(calibration=None, threshold=None)), some_rows(dataset, PILOT_ROWS)
    fitter, check = Fitter(on_trial(dataset), rows), rows[::4]
    with noting_warnings([]):
        start = time.perf_counter()
        fitter.flow(plain)
        X, between = fitter.transformed(check), time.perf_counter()
        predict(fitter.fit(plain).estimator, X, check, dataset.needing_target())
        end = time.perf_counter()
    in_fold, entry = len(dataset.train) * (1 - 1 / recipe.cv.folds), MODELS[model.kind]
    more = max(min(in_fold, model.sample or in_fold) / len(rows), 1)
    # On so few rows, most of the time of a step or a quick model is overhead that does not grow.
    growth = more**entry.growth * (1 if entry.growth > 1.5 or entry.sized_by else 0.15)
    again = 1 + CALIBRATION_FOLDS * bool(model.calibration)
    return Timing(
        (between - start) * max(in_fold / len(rows) * 0.1, 1) * again, (end - between) * max(growth, 1) * again
    )


def slowness(dataset: Dataset, recipe: Recipe) -> str | None:
    """A warning, if the model's time grows much faster than the rows and would be long on these."""
    model = with_model(recipe, dataset).model
    assert model is not None
    if MODELS[model.kind].growth < 1.5 or min(len(dataset.train), model.sample or len(dataset.train)) <= SAMPLE_ROWS:
        return None
    seconds = timing(dataset, recipe).model * (recipe.cv.folds * recipe.cv.repeats + 1) / cores()
    if seconds < LONG and len(dataset.train) < 4 * SAMPLE_ROWS:
        return None
    return (
        f"{MODELS[model.kind].label} would take about {duration(seconds)} on {len(dataset.train):,} training rows: "
        "its time grows with the square of their number."
    )

"""Trying many recipes on the same folds. Scores, curves, comparisons and searches all fit through here."""

import time
import warnings
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from core.errors import FoldwiseError
from core.evaluation.importance import Shuffled, shuffled_scores
from core.evaluation.metrics import Scores, Spread, score
from core.evaluation.predictions import Predictions, predict
from core.jobs.pool import Pool
from core.models.catalog import MODELS, chosen_model, ensemble_size
from core.phrases import quoted
from core.pipeline.dataset import Dataset
from core.pipeline.fitter import Fitter, family
from core.pipeline.splits import Fold
from core.pipeline.suiting import domain_of
from core.pipeline.table_phase import blaming
from core.progress import Progress, silent
from core.recipe.recipe import Recipe

HEAVY_ROWS = 20_000
NOT_CONVERGED = "Fitting stopped before it converged. Scale the columns, or allow more iterations."
FAR_OUT = (
    "A prediction is over 3 times the largest training target, as a log or root scale magnifies an outlying row. Clip "
    "the columns' outliers, or use a tree model or the Yeo-Johnson transform, which stay within the training range."
)


@dataclass(frozen=True)
class Request:
    """One piece of work: some recipes, on one fold."""

    recipes: tuple[Recipe, ...]
    train: np.ndarray
    check: np.ndarray
    training_rows: int = 0
    """How many of the training rows to score as well."""
    keep: bool = False
    """Whether the predictions are wanted, and not only their scores."""
    shuffle: tuple[str, ...] = ()
    """The columns whose importance is wanted."""


@dataclass(frozen=True)
class FoldResult:
    """One recipe on one fold."""

    scores: Scores = field(default_factory=dict)
    training: Scores = field(default_factory=dict)
    predictions: Predictions | None = field(default=None, repr=False)
    own: Predictions | None = field(default=None, repr=False)
    """Of the training rows."""
    shuffled: Shuffled | None = field(default=None, repr=False)
    seconds: float = 0
    """For the model alone, since recipes share their steps."""
    notes: tuple[str, ...] = ()
    error: str | None = None


@dataclass(frozen=True)
class CvResult:
    """One recipe on every fold."""

    recipe: Recipe
    folds: tuple[FoldResult, ...]

    @property
    def error(self) -> str | None:
        return next((each.error for each in self.folds if each.error), None)

    @property
    def seconds(self) -> float:
        return sum(each.seconds for each in self.folds)

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys(note for each in self.folds for note in each.notes))

    def cv(self, metric: str) -> Spread:
        return Spread(tuple(np.nan if self.error else each.scores.get(metric, np.nan) for each in self.folds))


def pool_for(dataset: Dataset, slow: bool = False) -> Pool:
    return Pool(dataset, heavy=slow or dataset.table.rows >= HEAVY_ROWS)


def fit_and_score(dataset: Dataset, request: Request) -> list[FoldResult]:
    """A recipe that fails gives its reason, and the others go on."""
    fitter, done = Fitter(dataset, request.train), []
    for recipe in request.recipes:
        notes: list[str] = []
        try:
            with noting_warnings(notes):
                result = _fit_and_score_one(fitter, recipe, request)
            done.append(replace(result, notes=(*result.notes, *notes)))
        except FoldwiseError as error:
            done.append(FoldResult(error=_too_large(dataset, request.check, error) or str(error)))
    return done


def _too_large(dataset: Dataset, rows: np.ndarray, error: FoldwiseError) -> str | None:
    """Trees take no more than a float32 holds, and scikit-learn does not say which cell has more."""
    if "float32" not in str(error):
        return None
    numbers = dataset.table.frame[list(dataset.types)].iloc[rows].select_dtypes("float")
    huge = np.argwhere(np.isfinite(values := numbers.to_numpy()) & (np.abs(values) > np.finfo(np.float32).max))
    if not len(huge):
        return None
    row, column = huge[0]
    return (
        f"{quoted(numbers.columns[column])} has {values[row, column]:g} in data row {numbers.index[row] + 1:,}, and "
        "the model takes no number past 3.4e+38. Correct or blank the cell, clip the outliers, or choose another model."
    )


def _fit_and_score_one(fitter: Fitter, recipe: Recipe, request: Request) -> FoldResult:
    dataset, target = fitter.dataset, fitter.dataset.needing_target()
    fitter.flow(recipe)
    X, start = fitter.transformed(request.check), time.perf_counter()
    fit = fitter.fit(recipe)
    with blaming("The fitted model"):
        predictions, own = predict(fit.estimator, X, request.check, target), None
        seconds = time.perf_counter() - start
        if request.training_rows:
            rows = request.train[:: -(-len(request.train) // request.training_rows)]
            own = predict(fit.estimator, fitter.transformed(rows), rows, target)
        shuffled = shuffled_scores(dataset, recipe, fit, request.check, request.shuffle) if request.shuffle else None
    training = score(own, target) if own else {}
    magnifies = recipe.target_transform or (recipe.model and domain_of(recipe.model))
    far_out = magnifies and predictions.predicted.max() > 3 * np.abs(target.y[request.train]).max()
    notes = (*fit.notes, FAR_OUT) if far_out else fit.notes
    result = FoldResult(score(predictions, target), training, shuffled=shuffled, seconds=seconds, notes=notes)
    return replace(result, predictions=predictions, own=own) if request.keep else result


def cross_validate_each(
    pool: Pool,
    recipes: Sequence[Recipe],
    folds: Sequence[Fold],
    progress: Progress = silent,
    batch: int | None = None,
    **wanted: Any,
) -> Generator[tuple[int, CvResult], None, None]:
    """Each recipe's position and result, as soon as its last fold is done. `wanted` goes into every `Request`.

    Recipes in one batch share their steps and ensembles. Smaller batches give their first results sooner.
    """
    batches = _batches(recipes, batch or len(recipes))
    requests = [Request(tuple(recipes[i] for i in each), *fold, **wanted) for each in batches for fold in folds]
    found: dict[int, dict[int, list[FoldResult]]] = {}
    fits = len(recipes) * len(folds)
    for count, (position, done) in enumerate(pool.map(fit_and_score, requests), 1):
        number, fold = divmod(position, len(folds))
        found.setdefault(number, {})[fold] = done
        if len(found[number]) == len(folds):
            by_fold = found.pop(number)
            for place, i in enumerate(batches[number]):
                yield i, CvResult(recipes[i], tuple(by_fold[fold][place] for fold in range(len(folds))))
        progress(count / len(requests), f"{count * len(recipes) // len(batches):,} of {fits:,} fits")


def cross_validate_all(
    dataset: Dataset, recipes: Sequence[Recipe], folds: Sequence[Fold], progress: Progress = silent, **wanted: Any
) -> list[CvResult]:
    progress(0, f"0 of {len(recipes) * len(folds):,} fits")
    with pool_for(dataset) as pool:
        found = dict(cross_validate_each(pool, recipes, folds, progress, **wanted))
    return [found[i] for i in range(len(recipes))]


def _batches(recipes: Sequence[Recipe], size: int) -> list[list[int]]:
    """Recipes with the same steps side by side, and an ensemble's sizes together, the largest first."""
    by_steps: dict[str, dict[str, list[tuple[int, int]]]] = {}
    for position, recipe in enumerate(recipes):
        model = recipe.model if recipe.model and recipe.model.kind in MODELS else None
        alike = by_steps.setdefault(recipe.model_dump_json(include={"steps"}), {})
        key = family(model).model_dump_json() if model else ""
        alike.setdefault(key, []).append((-ensemble_size(model) if model else 0, position))
    families = [[position for _, position in sorted(each)] for alike in by_steps.values() for each in alike.values()]
    return [[i for each in families[at : at + size] for i in each] for at in range(0, len(families), size)]


def with_model(recipe: Recipe, dataset: Dataset) -> Recipe:
    """With the usual first model spelled out, if the recipe names none."""
    return recipe.but(model=chosen_model(recipe.model, dataset.needing_target().task))


@contextmanager
def noting_warnings(notes: list[str]) -> Iterator[None]:
    """Keeps scikit-learn's remarks off the terminal, and turns the one that users can act on into a note."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        warnings.simplefilter("always", RuntimeWarning)
        yield
    if any(issubclass(warning.category, ConvergenceWarning) for warning in caught):
        notes.append(NOT_CONVERGED)

"""Learning and validation curves: training and validation scores as one thing is varied."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from core.errors import FoldwiseError
from core.evaluation.evaluate import Spread, fit_and_predict, noting_warnings, shown
from core.evaluation.metrics import METRICS, score
from core.evaluation.settings import Tunable
from core.pipeline.dataset import Dataset
from core.pipeline.splits import Fold
from core.progress import Progress, silent
from core.recipe.recipe import Recipe

SHARES = tuple(np.linspace(0.1, 1, 10))
Scores = dict[str, float]


@dataclass(frozen=True)
class Sweep:
    label: str
    values: tuple[Any, ...]
    scores: tuple[tuple[tuple[Scores, Scores], ...], ...]
    """For each value and fold, the training and the validation scores."""
    log: bool = False
    notes: tuple[str, ...] = ()

    @property
    def metrics(self) -> list[str]:
        return list(self.scores[0][0][0])

    def training(self, metric: str) -> list[Spread]:
        return [Spread(tuple(fold[0][metric] for fold in folds)) for folds in self.scores]

    def validation(self, metric: str) -> list[Spread]:
        return [Spread(tuple(fold[1][metric] for fold in folds)) for folds in self.scores]

    def merit(self, spread: Spread, metric: str) -> float:
        return -np.inf if np.isnan(spread.mean) else -spread.mean if METRICS[metric].lower_is_better else spread.mean


def learning_curve(dataset: Dataset, recipe: Recipe, progress: Progress = silent) -> Sweep:
    notes: list[str] = []
    folds = dataset.folds(recipe.cv, notes)
    most = min(len(train) for train, _ in folds)
    sizes = sorted({size for share in SHARES if (size := int(share * most)) >= 2})
    structure, shuffle = dataset.structure, np.random.default_rng(dataset.setting.seed).permutation
    if structure.times is not None:
        folds = [(train[::-1], check) for train, check in folds]  # the latest rows first
    elif structure.groups is not None or not len(dataset.test):
        folds = [(shuffle(train), check) for train, check in folds]  # only the plain holdout has shuffled them
    points = [(size, recipe, [(train[:size], check) for train, check in folds]) for size in sizes]
    return _sweep(dataset, "Training rows", points, False, notes, progress)


def validation_curve(
    dataset: Dataset, recipe: Recipe, tunable: Tunable, values: Sequence[Any], progress: Progress = silent
) -> Sweep:
    notes: list[str] = []
    folds = dataset.folds(recipe.cv, notes)
    points = [(value, tunable.set(recipe, value), folds) for value in values]
    return _sweep(dataset, tunable.label, points, tunable.log, notes, progress)


def _sweep(
    dataset: Dataset,
    label: str,
    points: list[tuple[Any, Recipe, list[Fold]]],
    log: bool,
    notes: list[str],
    progress: Progress,
) -> Sweep:
    target = dataset.needing_target()
    scores, failures = {}, []
    with noting_warnings(notes):
        for done, (value, recipe, folds) in enumerate(points):
            try:
                results = []
                for number, (train, check) in enumerate(folds):
                    progress((done + number / len(folds)) / len(points), f"{label}: {value}")
                    fitted, checked = fit_and_predict(dataset, recipe, train, [train, check], notes)
                    results.append((score(fitted, target), score(checked, target)))
                scores[value] = tuple(results)
            except FoldwiseError as error:
                failures.append(error)
                notes.append(f"{value} is left out. {error}")
    if not scores:
        raise failures[-1] if failures else FoldwiseError("There are too few rows or values for a curve.")
    return Sweep(label, tuple(scores), tuple(scores.values()), log, tuple(dict.fromkeys(notes)))


def learning_sentence(sweep: Sweep, metric: str) -> str:
    training, validation = sweep.training(metric)[-1], sweep.validation(metric)
    last, halfway = validation[-1], validation[len(validation) // 2]
    noise = last.std / np.sqrt(len(last.folds))
    gap = sweep.merit(training, metric) - sweep.merit(last, metric)
    fit = (
        "The model does clearly better on its own training rows (variance), so a simpler one may do as well."
        if gap > max(2 * noise, 0.03 * abs(training.mean))
        else "Training and validation scores are close, so what error remains is bias or noise, not overfitting."
    )
    rising = sweep.merit(last, metric) - sweep.merit(halfway, metric) > noise
    more = "is still improving, so more rows should help" if rising else "has levelled off, so more rows may add little"
    return f"The validation score {more}. {fit}"


def validation_sentence(sweep: Sweep, metric: str) -> str:
    validation = sweep.validation(metric)
    best = max(range(len(validation)), key=lambda i: sweep.merit(validation[i], metric))
    edge = " That is the end of the range tried, so a value beyond it may do better." * (
        best in (0, len(validation) - 1)
    )
    where = f"with {sweep.label} at {sweep.values[best]}"
    return f"The best validation score is {shown(validation[best].mean)}, {where}.{edge}"

"""Learning and validation curves: training and validation scores as one thing is varied."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from core.errors import FoldwiseError
from core.evaluation.choosing import lead, picked_by_the_others
from core.evaluation.engine import CvResult, cross_validate_all
from core.evaluation.evaluate import shown
from core.evaluation.metrics import METRICS, Scores, Spread, why_no_value
from core.evaluation.settings import Tunable
from core.evaluation.yardstick import USUAL, Yardstick, judged_for
from core.phrases import counted
from core.pipeline.dataset import Dataset
from core.pipeline.schemes import comparable
from core.pipeline.splits import Fold
from core.progress import Progress, silent
from core.recipe.recipe import Recipe

SHARES = tuple(np.linspace(0.1, 1, 10))
_OWN_ROWS = 20_000
"""The most training rows that a training score is taken on."""


@dataclass(frozen=True)
class Sweep:
    label: str
    values: tuple[Any, ...]
    scores: tuple[tuple[tuple[Scores, Scores], ...], ...]
    """For each value and fold, the training and the validation scores."""
    log: bool = False
    notes: tuple[str, ...] = ()
    yardstick: Yardstick = USUAL

    @property
    def metrics(self) -> list[str]:
        return list(self.scores[0][0][0])

    @property
    def numeric(self) -> bool:
        return not isinstance(self.values[0], str)

    def training(self, metric: str) -> list[Spread]:
        return [Spread(tuple(fold[0][metric] for fold in folds)) for folds in self.scores]

    def validation(self, metric: str) -> list[Spread]:
        return [Spread(tuple(fold[1][metric] for fold in folds)) for folds in self.scores]

    def merit(self, spread: Spread, metric: str) -> float:
        return METRICS[metric].merit(spread.mean)


def learning_curve(dataset: Dataset, recipe: Recipe, progress: Progress = silent) -> Sweep:
    notes: list[str] = []
    folds = _long_enough(dataset.folds(comparable(recipe.cv), notes), dataset.structure.times is not None, notes)
    most = min(len(train) for train, _ in folds)
    sizes = sorted({size for share in SHARES if (size := int(share * most)) >= 2})
    structure, shuffle = dataset.structure, np.random.default_rng(dataset.schema.seed).permutation
    if structure.times is not None:
        folds = [(train[::-1], check) for train, check in folds]  # the latest rows first
    elif structure.groups is not None or not len(dataset.test):
        folds = [(shuffle(train), check) for train, check in folds]  # only the plain holdout has shuffled them
    smaller = [(train[:size], check) for size in sizes for train, check in folds]
    (found,) = (
        cross_validate_all(judged_for(dataset, recipe), [recipe], smaller, progress, training_rows=_OWN_ROWS)
        if sizes
        else [CvResult(recipe, ())]
    )
    count = len(folds)
    results = {size: CvResult(recipe, found.folds[i * count : (i + 1) * count]) for i, size in enumerate(sizes)}
    return _sweep("Training rows", results, False, notes, recipe)


def _long_enough(folds: list[Fold], timed: bool, notes: list[str]) -> list[Fold]:
    """Every size needs the same folds, so one with few training rows would cut the curve short."""
    longest = max(len(train) for train, _ in folds)
    kept = [fold for fold in folds if len(fold[0]) >= longest * (1 if timed else 0.6)]
    if len(kept) < len(folds):
        notes.append(f"The curve uses {len(kept)} of the {len(folds)} folds: the others have too few training rows.")
    return kept


def validation_curve(
    dataset: Dataset, recipe: Recipe, tunable: Tunable, values: Sequence[Any], progress: Progress = silent
) -> Sweep:
    notes: list[str] = []
    folds = dataset.folds(comparable(recipe.cv), notes)
    recipes = [tunable.set(recipe, value) for value in values]
    found = cross_validate_all(judged_for(dataset, recipe), recipes, folds, progress, training_rows=_OWN_ROWS)
    numbers = all(isinstance(value, int | float) and not isinstance(value, bool) for value in values)
    names = values if numbers else map(tunable.param.show, values)
    return _sweep(tunable.label, dict(zip(names, found, strict=True)), tunable.log and numbers, notes, recipe)


def _sweep(label: str, results: dict[Any, CvResult], log: bool, notes: list[str], recipe: Recipe) -> Sweep:
    scores = {
        value: tuple((fold.training, fold.scores) for fold in each.folds)
        for value, each in results.items()
        if not each.error
    }
    if not scores:
        raise FoldwiseError(
            next((each.error for each in results.values()), "There are too few rows or values for a curve.")
        )
    notes += [note for each in results.values() for note in each.notes]
    notes += [f"{value} is left out. {each.error}" for value, each in results.items() if each.error]
    return Sweep(label, tuple(scores), tuple(scores.values()), log, tuple(dict.fromkeys(notes)), Yardstick.of(recipe))


def learning_sentence(sweep: Sweep, metric: str) -> str:
    validation = sweep.validation(metric)
    last, halfway = validation[-1], validation[len(validation) // 2]
    if last.spoiled or halfway.spoiled:
        return _gaps(sweep, metric)
    noise = last.std / np.sqrt(len(last.folds)) if len(last.folds) > 1 else 0.005 * abs(last.mean)
    rising = sweep.merit(last, metric) - sweep.merit(halfway, metric) > noise
    more = "is still improving, so more rows should help" if rising else "has levelled off, so more rows may add little"
    return f"The validation score {more}. {_fit_at(sweep, metric, -1)} {_gaps(sweep, metric)}".rstrip()


def _gaps(sweep: Sweep, metric: str) -> str:
    if not (gaps := sum(each.spoiled for each in sweep.validation(metric))):
        return ""
    return why_no_value(metric, sweep.yardstick, f"at {gaps} of the {counted(len(sweep.values), 'point')}")


def _fit_at(sweep: Sweep, metric: str, position: int) -> str:
    training, validation = sweep.training(metric)[position], sweep.validation(metric)[position]
    gap = sweep.merit(training, metric) - sweep.merit(validation, metric)
    if gap > max(2 * validation.std / np.sqrt(len(validation.folds)), 0.03 * abs(training.mean)):
        return "The model does clearly better on its own training rows (variance), so a simpler one may do as well."
    return "Training and validation scores are close, so what error remains is bias or noise, not overfitting."


def validation_sentence(sweep: Sweep, metric: str) -> str:
    validation = sweep.validation(metric)
    best = max(range(len(validation)), key=lambda i: sweep.merit(validation[i], metric))
    if validation[best].spoiled:
        return _gaps(sweep, metric)
    edge = ""
    if sweep.numeric and best in (0, len(validation) - 1):
        edge = " That is the end of the range tried, so a value beyond it may do better."
    where = f"with {sweep.label} at {sweep.values[best]}"
    folds, sign, plain = np.array([each.folds for each in validation]), METRICS[metric].sign, validation[best].mean
    fair = plain - lead(folds[best], folds[picked_by_the_others(sign * folds), np.arange(folds.shape[1])], sign)
    if shown(fair) != shown(plain):
        where += f", or {shown(fair)} allowing for its having been picked"
    found = f"The best validation score is {shown(plain)}, {where}.{edge}"
    return f"{found} {_fit_at(sweep, metric, best)} {_gaps(sweep, metric)}".rstrip()

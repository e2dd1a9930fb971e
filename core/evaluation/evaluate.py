"""Cross-validation on the training rows, and the holdout, each beside a baseline."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.exceptions import ConvergenceWarning

from core.evaluation.metrics import METRICS, Metric, metrics_for, score
from core.evaluation.predictions import Predictions, predict
from core.models.catalog import chosen_model
from core.pipeline.dataset import Dataset
from core.pipeline.fit import finished, fit_model, fit_steps
from core.pipeline.splits import Fold
from core.pipeline.target import Target
from core.progress import Progress, silent
from core.recipe.recipe import Recipe
from core.table.table import digest_of


@dataclass(frozen=True)
class Spread:
    """One metric over the folds. A fold in which it has no meaning is NaN, and is not counted."""

    folds: tuple[float, ...]

    @property
    def _known(self) -> list[float]:
        return [value for value in self.folds if not np.isnan(value)] or [np.nan]

    @property
    def mean(self) -> float:
        return float(np.mean(self._known))

    @property
    def std(self) -> float:
        return float(np.std(self._known))


@dataclass(frozen=True)
class Outcome:
    """One fit, judged on rows that it did not see."""

    predictions: Predictions = field(repr=False)
    scores: dict[str, float]
    baseline: dict[str, float]


@dataclass(frozen=True)
class Evaluation:
    target: Target
    folds: tuple[Outcome, ...]
    test: Outcome | None
    notes: tuple[str, ...]
    digest: str

    @property
    def metrics(self) -> list[Metric]:
        return metrics_for(self.target)

    def cv(self, metric: str) -> Spread:
        return Spread(tuple(fold.scores[metric] for fold in self.folds))

    def baseline(self, metric: str) -> Spread:
        return Spread(tuple(fold.baseline[metric] for fold in self.folds))

    def out_of_fold(self) -> Predictions:
        return Predictions.pooled([fold.predictions for fold in self.folds])

    def verdict(self, metric: str) -> str:
        ours, theirs = self.cv(metric), self.baseline(metric)
        gain = (theirs.mean - ours.mean) if METRICS[metric].lower_is_better else (ours.mean - theirs.mean)
        how = "is clearly better than" if gain > 2 * ours.std else "is within noise of" if gain > 0 else "does not beat"
        guess = "the mean" if self.target.task == "regression" else "the commonest class"
        return (
            f"{METRICS[metric].label} is {shown(ours.mean)} ± {shown(ours.std)} over {len(self.folds)} folds. "
            f"That {how} always predicting {guess}, which gives {shown(theirs.mean)}."
        )

    def table(self, with_test: bool) -> pd.DataFrame:
        rows = []
        for metric in self.metrics:
            cv = self.cv(metric.name)
            row = {"Metric": metric.label, "Cross-validation": cv.mean, "± spread": cv.std}
            row["Baseline"] = self.baseline(metric.name).mean
            if with_test and self.test:
                row |= {"Test": self.test.scores[metric.name], "Test baseline": self.test.baseline[metric.name]}
            rows.append(row)
        return pd.DataFrame(rows)

    def to_data(self) -> dict[str, Any]:
        """The contents of `metrics.json`. A score with no meaning is null."""

        def known(value: float) -> float | None:
            return value if np.isfinite(value) else None

        def spread(of: Spread) -> dict[str, Any]:
            return {"mean": known(of.mean), "std": known(of.std), "folds": [known(value) for value in of.folds]}

        names = [metric.name for metric in self.metrics]
        return {
            "task": self.target.task,
            "positive": None if self.target.positive is None else self.target.classes[self.target.positive],
            "cv": {name: spread(self.cv(name)) for name in names},
            "test": {name: known(self.test.scores[name]) for name in names} if self.test else {},
            "baseline": {
                "cv": {name: spread(self.baseline(name)) for name in names},
                "test": {name: known(self.test.baseline[name]) for name in names} if self.test else {},
            },
            "notes": list(self.notes),
        }


def shown(value: float) -> str:
    """A score as the pages give it."""
    return "–" if np.isnan(value) else f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3f}"


def evaluation_digest(dataset: Dataset, recipe: Recipe) -> str:
    return digest_of(dataset.digest, recipe.digest())


def evaluate(dataset: Dataset, recipe: Recipe, progress: Progress = silent) -> Evaluation:
    target = dataset.needing_target()
    notes = list(dataset.notes)
    folds = dataset.folds(recipe.cv, notes)
    splits = [*folds, (dataset.train, dataset.test)] if len(dataset.test) else folds
    outcomes = []
    with noting_warnings(notes):
        for done, split in enumerate(splits):
            progress(done / len(splits), f"Fold {done + 1} of {len(folds)}" if done < len(folds) else "Test set")
            outcomes.append(_outcome(dataset, recipe, split, notes))
    test = outcomes.pop() if len(dataset.test) else None
    return Evaluation(target, tuple(outcomes), test, tuple(dict.fromkeys(notes)), evaluation_digest(dataset, recipe))


def fit_and_predict(
    dataset: Dataset, recipe: Recipe, train: np.ndarray, on: Sequence[np.ndarray], notes: list[str]
) -> list[Predictions]:
    """Fit everything on `train` alone, and predict each set of rows in `on`."""
    target = dataset.needing_target()
    model = chosen_model(recipe.model, target.task)
    flow = finished(fit_steps(dataset, recipe, train), model)
    estimator, said = fit_model(flow, model)
    notes += [*flow.notes, *said]
    return [predict(estimator, flow.transform(dataset, rows), rows, target) for rows in on]


def _outcome(dataset: Dataset, recipe: Recipe, split: Fold, notes: list[str]) -> Outcome:
    target, (train, check) = dataset.needing_target(), split
    (predictions,) = fit_and_predict(dataset, recipe, train, [check], notes)
    dummy = DummyRegressor() if target.task == "regression" else DummyClassifier(strategy="prior")
    guesses = predict(dummy.fit(train[:, None], target.y[train]), check[:, None], check, target)
    return Outcome(predictions, score(predictions, target), score(guesses, target))


@contextmanager
def noting_warnings(notes: list[str]) -> Iterator[None]:
    """Keeps scikit-learn's remarks off the terminal, and turns the one that users can act on into a note."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        warnings.simplefilter("always", RuntimeWarning)
        yield
    if any(issubclass(warning.category, ConvergenceWarning) for warning in caught):
        notes.append("Fitting stopped before it converged. Scale the columns, or allow more iterations.")

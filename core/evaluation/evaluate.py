"""Cross-validation on the training rows, and the holdout, each beside a baseline."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from core.errors import FoldwiseError
from core.evaluation.engine import Attempt, Request, attempts, noting_warnings, pool_for, with_model
from core.evaluation.importance import Shuffled, columns_to_shuffle
from core.evaluation.metrics import METRICS, Metric, Scores, Spread, metrics_for, score
from core.evaluation.predictions import Predictions, predict
from core.pipeline.dataset import Dataset
from core.pipeline.fitter import Fitter, checked_model
from core.pipeline.schemes import described, in_effect
from core.pipeline.target import Target
from core.progress import Progress, silent
from core.recipe.recipe import Recipe
from core.table.table import digest_of

__all__ = [
    "Evaluation",
    "Outcome",
    "Spread",
    "evaluate",
    "evaluation_digest",
    "fit_and_predict",
    "noting_warnings",
    "shown",
]

_OWN_ROWS = 2000
_FOLDS_EXPLAINED = 10


@dataclass(frozen=True)
class Outcome:
    """One fit, judged on rows that it did not see."""

    predictions: Predictions = field(repr=False)
    scores: dict[str, float]
    baseline: dict[str, float]

    def cut_at(self, threshold: float, target: Target) -> "Outcome":
        assert target.positive is not None
        predictions = self.predictions.cut_at(threshold, target.positive)
        return Outcome(predictions, score(predictions, target), self.baseline)


@dataclass(frozen=True)
class Evaluation:
    target: Target
    folds: tuple[Outcome, ...]
    test: Outcome | None
    notes: tuple[str, ...]
    digest: str
    scheme: str = ""
    """Completes "over …"."""
    own: Outcome | None = None
    """The first fold's model on rows that it was fitted on."""
    threshold: float | None = None
    shuffled: tuple[Shuffled, ...] = field(default=(), repr=False)
    """What permutation importance comes from, if it was asked for."""

    @property
    def metrics(self) -> list[Metric]:
        return metrics_for(self.target)

    def cv(self, metric: str) -> Spread:
        return Spread(tuple(fold.scores[metric] for fold in self.folds))

    def baseline(self, metric: str) -> Spread:
        return Spread(tuple(fold.baseline[metric] for fold in self.folds))

    def out_of_fold(self) -> Predictions:
        """Each row once: where a scheme holds a row out several times, the first."""
        return self._out_of_fold

    @cached_property
    def _out_of_fold(self) -> Predictions:
        pooled = Predictions.pooled([fold.predictions for fold in self.folds])
        return pooled.taking(~pd.Series(pooled.rows).duplicated().to_numpy())

    def summary(self, metric: str) -> str:
        cv = self.cv(metric)
        return shown(cv.mean) + f" ± {shown(cv.std)}" * (len(self.folds) > 1)

    def verdict(self, metric: str) -> str:
        ours, theirs = self.cv(metric), self.baseline(metric)
        if np.isnan(ours.mean):
            return f"{METRICS[metric].label} has no value here. It needs both classes, or a model with probabilities."
        gain = (theirs.mean - ours.mean) if METRICS[metric].lower_is_better else (ours.mean - theirs.mean)
        how = "is clearly better than" if gain > 2 * ours.std else "is within noise of" if gain > 0 else "does not beat"
        how = "is better than" if gain > 0 and len(self.folds) == 1 else how
        guess = "the mean" if self.target.task == "regression" else "the commonest class"
        return (
            f"{METRICS[metric].label} is {self.summary(metric)} over {self.scheme or f'{len(self.folds)} folds'}. "
            f"That {how} always predicting {guess}, which gives {shown(theirs.mean)}."
        )

    def table(self, with_test: bool) -> pd.DataFrame:
        rows = []
        for metric in (each for each in self.metrics if not (each.average and self.target.positive is not None)):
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
            "threshold": self.threshold,
            "validation": self.scheme,
            "notes": list(self.notes),
        }


def shown(value: float) -> str:
    """A score as the pages give it."""
    return "–" if np.isnan(value) else f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3f}"


def evaluation_digest(dataset: Dataset, recipe: Recipe) -> str:
    return digest_of(dataset.digest, (with_model(recipe, dataset) if dataset.target else recipe).bare().digest())


def evaluate(
    dataset: Dataset,
    recipe: Recipe,
    progress: Progress = silent,
    explain: bool = False,
    meanwhile: Callable[[], object] | None = None,
) -> Evaluation:
    """With `explain`, the same fits also give the permutation importances. For `meanwhile`, see `Pool.map`."""
    target, notes = dataset.needing_target(), list(dataset.notes)
    checked_model(recipe.model, target)
    folds, scheme = dataset.folds(recipe.cv, notes), in_effect(recipe.cv, dataset.structure).scheme
    # Shuffled rows are scored where they are predicted, so they need the threshold there.
    one, shuffle = (recipe,), columns_to_shuffle(dataset) if explain else ()
    requests = [
        Request(one, *fold, _OWN_ROWS * (i == 0), True, shuffle * (i < _FOLDS_EXPLAINED and len(fold[1]) > 1))
        for i, fold in enumerate(folds)
    ]
    if len(dataset.test):
        requests.append(Request(one, dataset.train, dataset.test, keep=True))
    done = _run(dataset, requests, len(folds), progress, meanwhile)
    notes += [note for each in done for note in each.notes]
    held_out = [(request.train, each.predictions) for request, each in zip(requests, done, strict=True)]
    if scheme == "leave_one_out":  # most metrics mean nothing on one row, so the folds are scored as one
        by_fold = [_outcome(target, *held_out[: len(folds)])]
    else:
        by_fold = [_outcome(target, pair) for pair in held_out[: len(folds)]]
    found = Evaluation(
        target,
        tuple(by_fold),
        _outcome(target, held_out[-1]) if len(dataset.test) else None,
        tuple(dict.fromkeys(notes)),
        evaluation_digest(dataset, recipe.with_threshold(None)),
        described(recipe.cv, dataset.structure, len(folds)),
        _outcome(target, (folds[0][0], done[0].own)),
        shuffled=tuple(each.shuffled for each in done if each.shuffled),
    )
    return at_threshold(found, dataset, recipe)


def at_threshold(evaluation: Evaluation, dataset: Dataset, recipe: Recipe) -> Evaluation:
    """From an evaluation of the recipe without its threshold, that of the recipe. It fits nothing."""
    if (threshold := recipe.threshold) is None:
        return evaluation
    target = evaluation.target
    note = (
        f"If the threshold of {threshold:g} was chosen on these folds, their scores are optimistic, "
        "and the test rows give the fair ones."
    )
    return replace(
        evaluation,
        folds=tuple(fold.cut_at(threshold, target) for fold in evaluation.folds),
        test=evaluation.test and evaluation.test.cut_at(threshold, target),
        own=evaluation.own and evaluation.own.cut_at(threshold, target),
        notes=(*evaluation.notes, note),
        digest=evaluation_digest(dataset, recipe),
        threshold=threshold,
    )


def fit_and_predict(
    dataset: Dataset, recipe: Recipe, train: np.ndarray, on: Sequence[np.ndarray], notes: list[str]
) -> list[Predictions]:
    """Fit everything on `train` alone, and predict each set of rows in `on`."""
    fitter = Fitter(dataset, train)
    fit = fitter.fit(recipe)
    notes += fit.notes
    return [predict(fit.estimator, fitter.transformed(rows), rows, dataset.needing_target()) for rows in on]


def _run(
    dataset: Dataset, requests: list[Request], folds: int, progress: Progress, meanwhile: Callable[[], object] | None
) -> list[Attempt]:
    done: dict[int, Attempt] = {}
    progress(0, f"Fold 1 of {folds}")
    with pool_for(dataset) as pool:
        for position, (attempt,) in pool.map(attempts, requests, meanwhile):
            if attempt.error:
                raise FoldwiseError(attempt.error)
            done[position] = attempt
            progress(len(done) / len(requests), f"Fold {len(done) + 1} of {folds}" if len(done) < folds else "Test set")
    return [done[position] for position in range(len(requests))]


def _outcome(target: Target, *parts: tuple[np.ndarray, Any]) -> Outcome:
    """From one or more fits' training rows and predictions."""
    pooled = Predictions.pooled([predictions for _, predictions in parts])
    guesses = Predictions.pooled([_guesses(target, train, predictions.rows) for train, predictions in parts])
    if len(parts) > 1 and guesses.scores is not None:  # or a row's own absence would show in its guess
        guesses = replace(guesses, scores=np.tile(guesses.scores.mean(axis=0), (len(guesses.rows), 1)))
    return Outcome(pooled, score(pooled, target), score(guesses, target))


def baseline_scores(target: Target, train: np.ndarray, check: np.ndarray) -> Scores:
    return score(_guesses(target, train, check), target)


def _guesses(target: Target, train: np.ndarray, rows: np.ndarray) -> Predictions:
    """The training rows' mean, or their commonest class with each class's share as its probability."""
    if not target.classes:
        return Predictions(rows, target.y[rows], np.full(len(rows), target.y[train].mean()))
    shares = target.shares(train)
    return Predictions(rows, target.y[rows], np.full(len(rows), shares.argmax()), np.tile(shares, (len(rows), 1)))

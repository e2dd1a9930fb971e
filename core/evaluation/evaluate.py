"""Cross-validation on the training rows, and the holdout, each beside a baseline."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from core.errors import FoldwiseError
from core.evaluation._metric import Metric
from core.evaluation.baseline import guess_for, scores_of_guesses
from core.evaluation.choosing import cut_fairly, lessened, search_optimism
from core.evaluation.engine import FoldResult, Request, fit_and_score, pool_for, with_model
from core.evaluation.importance import Shuffled, columns_to_shuffle
from core.evaluation.metrics import METRICS, Scores, Spread, is_called_for, label_of, metrics_for, score, why_no_value
from core.evaluation.predictions import Predictions
from core.evaluation.yardstick import Yardstick, judged_for, yardstick_of
from core.models.catalog import model_label
from core.models.target_scales import SCALES
from core.phrases import joined
from core.pipeline.dataset import Dataset
from core.pipeline.fitter import checked_model
from core.pipeline.schemes import described, in_effect
from core.pipeline.target import Target
from core.progress import Progress, silent
from core.recipe.recipe import Recipe, TargetTransform
from core.table.table import digest_of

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
    fair_predictions: Predictions | None = field(default=None, repr=False)
    fair_scores: tuple[Scores, ...] = field(default=(), repr=False)
    """If a rule chose the threshold: the rows, and each fold's scores, as cut by the other folds' choice."""
    optimism: Scores | None = None
    """If a search picked the model: by how much that flatters each metric."""
    model: str = ""
    """Its label."""
    transform: TargetTransform | None = None

    @property
    def metrics(self) -> list[Metric]:
        return metrics_for(self.target)

    @property
    def yardstick(self) -> Yardstick:
        return yardstick_of(self.target)

    def label(self, metric: str) -> str:
        return label_of(metric, self.yardstick)

    @property
    def choices(self) -> list[str]:
        """What was chosen on these folds."""
        made = {"the parameters": self.optimism is not None, "the threshold": bool(self.fair_scores)}
        return [name for name, chosen in made.items() if chosen]

    def cv(self, metric: str) -> Spread:
        """As scikit-learn would give it for this pipeline, whatever was chosen on these folds."""
        return Spread(tuple(fold.scores[metric] for fold in self.folds))

    def estimate(self, metric: str) -> Spread:
        """The score to show: `cv`, allowing for the choices."""
        scores = self.fair_scores or [fold.scores for fold in self.folds]
        return lessened(Spread(tuple(each[metric] for each in scores)), metric, self.optimism)

    def baseline(self, metric: str) -> Spread:
        return Spread(tuple(fold.baseline[metric] for fold in self.folds))

    def out_of_fold(self) -> Predictions:
        """Each row once: where a scheme holds a row out several times, the first."""
        return self._out_of_fold

    @cached_property
    def _out_of_fold(self) -> Predictions:
        return Predictions.pooled([fold.predictions for fold in self.folds]).each_once()

    def summary(self, metric: str) -> str:
        cv = self.estimate(metric)
        return f"{shown(cv.mean)} ± {shown(cv.std)}" if len(self.folds) > 1 and not cv.spoiled else shown(cv.mean)

    def clearly_beats_the_baseline(self, metric: str) -> bool:
        return self._gain(metric) > 2 * self.estimate(metric).std

    def _gain(self, metric: str) -> float:
        return METRICS[metric].sign * (self.estimate(metric).mean - self.baseline(metric).mean)

    def verdict(self, metric: str) -> str:
        ours, theirs = self.estimate(metric), self.baseline(metric)
        if ours.spoiled:
            return why_no_value(metric, self.yardstick)
        if np.isnan(ours.mean):
            return f"{METRICS[metric].label} has no value here. It needs both classes, or a model with probabilities."
        if not self._gain(metric) > 0:
            how = "does not beat"
        elif len(self.folds) == 1:
            how = "is better than"
        elif self.clearly_beats_the_baseline(metric):
            how = "is clearly better than"
        else:
            how = "is within noise of"
        over, plain = self.scheme or f"{len(self.folds)} folds", shown(self.cv(metric).mean)
        if plain != shown(ours.mean):
            over += f", allowing for the choice of {joined(self.choices)} ({plain} without)"
        return (
            f"{self.label(metric)} is {self.summary(metric)} over {over}{self.yardstick.weighing}. "
            f"That {how} always predicting {guess_for(metric, self.target)}, which gives {shown(theirs.mean)}."
        )

    def on_the_test_rows(self, metric: str) -> str:
        if self.test is None or self.cv(metric).spoiled:
            return ""
        if self.test.scores[metric] == np.inf:
            return why_no_value(metric, self.yardstick, "on the test rows")
        return f"On the test rows it is {shown(self.test.scores[metric])}."

    def table(self, with_test: bool, headline: str | None = None) -> pd.DataFrame:
        rows, wanted = [], [each for each in self.metrics if is_called_for(each.name, self.yardstick, headline)]
        for metric in (each for each in wanted if not (each.average and self.target.positive is not None)):
            cv = self.estimate(metric.name)
            row = {"Metric": self.label(metric.name), "Cross-validation": cv.mean, "± spread": cv.std}
            if self.choices:
                row["As chosen (optimistic)"] = self.cv(metric.name).mean
            row["Baseline"] = self.baseline(metric.name).mean
            if with_test and self.test:
                row |= {"Test": self.test.scores[metric.name], "Test baseline": self.test.baseline[metric.name]}
            rows.append(row)
        return pd.DataFrame(rows).replace(np.inf, np.nan)

    def to_data(self) -> dict[str, Any]:
        """The contents of `metrics.json`. A score with no meaning is null."""

        def known(value: float) -> float | None:
            return value if np.isfinite(value) else None

        def spread(of: Spread) -> dict[str, Any]:
            return {"mean": known(of.mean), "std": known(of.std), "folds": [known(value) for value in of.folds]}

        names = [metric.name for metric in self.metrics]
        yardstick, spoiled = self.yardstick, [name for name in names if self.cv(name).spoiled]
        optional = {
            "weighted_by": yardstick.weight,
            "power": yardstick.power if "tweedie_deviance" in names else None,
            "quantile": yardstick.quantile if "quantile_loss" in names else None,
            "no_value": {name: why_no_value(name, yardstick) for name in spoiled} or None,
        }
        return {
            "task": self.target.task,
            "positive": None if self.target.positive is None else self.target.classes[self.target.positive],
            "estimate": {name: spread(self.estimate(name)) for name in names},
            "allows_for": self.choices,
            "cv": {name: spread(self.cv(name)) for name in names},
            "test": {name: known(self.test.scores[name]) for name in names} if self.test else {},
            "baseline": {
                "cv": {name: spread(self.baseline(name)) for name in names},
                "test": {name: known(self.test.baseline[name]) for name in names} if self.test else {},
            },
            "threshold": self.threshold,
            "validation": self.scheme,
            "notes": list(self.notes),
            **{key: value for key, value in optional.items() if value is not None},
        }


def shown(value: float) -> str:
    """A score as the pages give it."""
    if np.isnan(value) or value == np.inf:
        return "–"
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.1f}" if abs(value) >= 100 else f"{value:.3f}"


def _model_name(recipe: Recipe, target: Target) -> str:
    label = model_label(recipe.model, target.task)
    return f"{label} on {SCALES[scale].of.format(target.name)}" if (scale := recipe.target_transform) else label


def scored_part(recipe: Recipe) -> Recipe:
    """What the scores depend on: the fits, and the records of what was chosen on their folds."""
    rule = None if recipe.threshold is None else recipe.threshold_rule
    return recipe.bare().but(threshold_rule=rule, tuned=recipe.tuned)


def evaluation_digest(dataset: Dataset, recipe: Recipe) -> str:
    return digest_of(dataset.digest, scored_part(with_model(recipe, dataset) if dataset.target else recipe).digest())


def evaluate(
    dataset: Dataset,
    recipe: Recipe,
    progress: Progress = silent,
    explain: bool = False,
    meanwhile: Callable[[], object] | None = None,
    known: Sequence[Predictions] = (),
) -> Evaluation:
    """With `explain`, the same fits also give the permutation importances. For `meanwhile`, see `Pool.map`.

    If a slow recipe's predictions for each fold are `known`, only the first fold is fitted again.
    """
    checked_model(recipe.model, dataset.needing_target(), recipe.target_transform)
    dataset = judged_for(dataset, recipe)
    target, notes = dataset.needing_target(), list(dataset.notes)
    folds, scheme = dataset.folds(recipe.cv, notes), in_effect(recipe.cv, dataset.structure).scheme
    # Shuffled rows are scored where they are predicted, so they need the threshold there.
    one, shuffle = (recipe,), columns_to_shuffle(dataset) if explain else ()
    requests = []
    for i, (train, check) in enumerate(folds):
        own_rows = _OWN_ROWS if i == 0 else 0
        columns = shuffle if i < _FOLDS_EXPLAINED and len(check) > 1 else ()
        requests.append(Request(one, train, check, training_rows=own_rows, keep=True, shuffle=columns))
    if len(dataset.test):
        requests.append(Request(one, dataset.train, dataset.test, keep=True))
    done = _run(dataset, requests, len(folds), progress, meanwhile, known)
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
        evaluation_digest(dataset, recipe.bare().with_threshold(None)),
        described(recipe.cv, dataset.structure, len(folds)),
        _outcome(target, (folds[0][0], done[0].own)),
        shuffled=tuple(each.shuffled for each in done if each.shuffled),
        model=_model_name(recipe, target),
        transform=recipe.target_transform,
    )
    return with_choices(found, dataset, recipe)


def with_choices(evaluation: Evaluation, dataset: Dataset, recipe: Recipe) -> Evaluation:
    """From an evaluation of the fits alone, that of the recipe with its threshold and its search. It fits nothing."""
    found = replace(evaluation, digest=evaluation_digest(dataset, recipe), optimism=search_optimism(dataset, recipe))
    if (threshold := recipe.threshold) is None:
        return found
    target, rule = found.target, recipe.threshold_rule
    found = replace(
        found,
        folds=tuple(fold.cut_at(threshold, target) for fold in found.folds),
        test=found.test and found.test.cut_at(threshold, target),
        own=found.own and found.own.cut_at(threshold, target),
        threshold=threshold,
    )
    if rule and (folds := cut_fairly([fold.predictions for fold in found.folds], dataset, threshold, rule)):
        scores = tuple(score(fold, target) for fold in folds)
        return replace(found, fair_predictions=Predictions.pooled(folds).each_once(), fair_scores=scores)
    note = (
        f"If the threshold of {threshold:g} was set with an eye on these folds, their scores are optimistic, "
        "and the test rows give the fair ones."
    )
    return replace(found, notes=(*found.notes, note))


def _run(
    dataset: Dataset,
    requests: list[Request],
    folds: int,
    progress: Progress,
    meanwhile: Callable[[], object] | None,
    known: Sequence[Predictions],
) -> list[FoldResult]:
    done = {position: FoldResult(predictions=each) for position, each in enumerate(known) if position}
    left = [position for position in range(len(requests)) if position not in done]
    progress(0, f"Fold 1 of {folds}")
    with pool_for(dataset, slow=bool(known)) as pool:
        for at, (result,) in pool.map(fit_and_score, [requests[position] for position in left], meanwhile):
            if result.error:
                raise FoldwiseError(result.error)
            done[left[at]] = result
            progress(len(done) / len(requests), f"Fold {len(done) + 1} of {folds}" if len(done) < folds else "Test set")
    return [done[position] for position in range(len(requests))]


def _outcome(target: Target, *parts: tuple[np.ndarray, Any]) -> Outcome:
    """From one or more fits' training rows and predictions."""
    pooled = Predictions.pooled([predictions for _, predictions in parts])
    baseline = scores_of_guesses(target, [(train, predictions.rows) for train, predictions in parts])
    return Outcome(pooled, score(pooled, target), baseline)


def baseline_scores(target: Target, train: np.ndarray, check: np.ndarray) -> Scores:
    return scores_of_guesses(target, [(train, check)])

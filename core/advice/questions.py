"""Is this known at the moment you predict? The data cannot tell, so the user is asked, with what is at stake."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from core.advice.carriers import REAL_SHARE, Carrier, carriers
from core.advice.scores import deciding_metric
from core.errors import FoldwiseError
from core.evaluation.engine import cross_validate_all
from core.evaluation.evaluate import Evaluation, evaluate, shown
from core.evaluation.importance import columns_to_shuffle
from core.evaluation.metrics import Scores, Spread, label_of
from core.evaluation.yardstick import USUAL, Yardstick, judged_for
from core.explore.association import plottable, ranked
from core.phrases import quoted
from core.pipeline.check import some_rows
from core.pipeline.dataset import Dataset, made_from
from core.pipeline.schemes import comparable
from core.progress import Progress, part_of, silent
from core.recipe.recipe import Recipe, Step
from core.table.table import digest_of

QUESTION = "Is this known at the moment you predict?"
AT_ONCE = 3
SAMPLE_ROWS, _LARGEST_SAMPLE, _RARE_ROWS = 10_000, 100_000, 100
_DOMINANT, _NOTICED = 0.5, 0.03
"""Shares of the gain over the baseline."""
_LEAST_LOSS, _ALIKE = 0.005, 0.5


@dataclass(frozen=True)
class Question:
    column: str
    without: Scores = field(default_factory=dict)
    """The folds' means without it and what is made of it. Empty if it was not weighed, or if a step needs it."""
    lost: float = np.nan
    """The share of the gain over the baseline that goes with it."""
    twin: str | None = None
    """If other columns stand in for it, the one that is most like it."""

    @property
    def covered(self) -> bool:
        return abs(self.lost) < REAL_SHARE


@dataclass(frozen=True)
class Questions:
    """About the columns that carry one recipe's model, answered or not. The most at stake come first."""

    each: tuple[Question, ...] = ()
    scores: Scores = field(default_factory=dict)
    """With all the columns."""
    baseline: Scores = field(default_factory=dict)
    deciding: str = ""
    """The metric by which they were picked."""
    note: str = ""
    yardstick: Yardstick = USUAL

    def unanswered(self, recipe: Recipe) -> list[Question]:
        return [question for question in self.each if question.column not in answers(recipe)]

    def telling(self, metric: str) -> str:
        """The deciding metric stands in for one that has no value."""
        return self.deciding if np.isnan(self.scores.get(metric, 0)) else metric

    def sentence(self, question: Question, metric: str) -> str:
        name, metric = quoted(question.column), self.telling(metric)
        if not question.without:
            return f"The model leans on {name}."

        def both(metric: str, column: str) -> str:
            having, lacking = shown(self.scores[metric]), shown(question.without[metric])
            return f"{label_of(metric, self.yardstick)} is {having} with {column} and {lacking} without it."

        if question.covered:
            others = f"Other columns, such as {quoted(question.twin)}," if question.twin else "Other columns"
            return f"{both(metric, name)} {others} stand in for it. That does not clear it: they may come late too."
        gain, loss = (abs(self.scores[metric] - other[metric]) for other in (self.baseline, question.without))
        hidden = metric != self.deciding and not loss > max(REAL_SHARE * gain, _LEAST_LOSS * abs(self.scores[metric]))
        return f"{both(metric, name)} {both(self.deciding, 'it')}" if hidden else both(metric, name)

    def to_data(self, recipe: Recipe, metric: str) -> list[dict[str, Any]]:
        """The open ones, for `metrics.json`."""
        metric = self.telling(metric)

        def known(scores: Scores) -> float | None:
            return scores[metric] if np.isfinite(scores.get(metric, np.nan)) else None

        return [
            {"column": each.column, "metric": metric, "with": known(self.scores), "without": known(each.without)}
            for each in self.unanswered(recipe)
        ]


def question_about(column: str) -> str:
    return f"Is {quoted(column)} known at the moment you predict?"


def answers(recipe: Recipe) -> dict[str, bool]:
    """Whether each column is known in time. One that is on both lists is too late."""
    return dict.fromkeys(recipe.known, True) | dict.fromkeys(recipe.too_late, False)


def with_answer(recipe: Recipe, name: str, known: bool | None) -> Recipe:
    """None takes the answer back."""
    given = {column: answer for column, answer in answers(recipe).items() if column != name} | {name: known}
    return recipe.but(
        known=[column for column, answer in given.items() if answer is True],
        too_late=[column for column, answer in given.items() if answer is False],
    )


def questions(dataset: Dataset, recipe: Recipe, progress: Progress = silent) -> Questions:
    """With every column weighed. No "Yes" changes them."""
    rows, recipe = sampled(dataset), _comparable(recipe)
    evaluation = evaluate(rows, recipe, part_of(progress, 0, 0.3), explain=True)
    found = _weighed(rows, recipe, evaluation, carriers(rows, evaluation, recipe.model), part_of(progress, 0.3, 1))
    return _gathered(found, evaluation, dataset)


def open_questions(dataset: Dataset, recipe: Recipe, evaluation: Evaluation) -> Questions:
    """For a bundle. Each column costs a cross-validation, so only those that dominate are weighed.

    A sample is quick beside the rest of a large table's bundle, so there the first question always is. A blend is
    too slow for any.
    """
    if recipe.members:
        asked = [each.column for each in carriers(dataset, evaluation, recipe.model) if each.sure]
        found = [Question(name) for name in asked if name not in answers(recipe)]
        return replace(_gathered(found, evaluation, dataset), note="")
    rows, plain = sampled(dataset), _comparable(recipe)
    if rows is not dataset or plain.cv != recipe.cv:
        try:
            evaluation = evaluate(rows, plain, explain=True)
        except FoldwiseError as error:  # the recipe works on all the rows, so its bundle is still made
            return Questions(note=f"The columns that carry the model are not known. {error}")
    found = []
    for each in (each for each in carriers(rows, evaluation, recipe.model) if each.column not in answers(recipe)):
        weighed = sum(bool(question.without) for question in found)
        dominates = each.share >= _DOMINANT and weighed < (AT_ONCE if each.sure else 1)
        if dominates or (rows is not dataset and not weighed):
            found += _weighed(rows, plain, evaluation, [each])
        elif each.sure:
            found.append(Question(each.column))
    return _gathered(found, evaluation, dataset)


def sample_size(dataset: Dataset) -> int:
    """More rows where one class is nearly all of them."""
    target, size = dataset.needing_target(), SAMPLE_ROWS
    if target.classes:
        others = max(1 - np.bincount(target.y[dataset.train]).max() / len(dataset.train), _RARE_ROWS / _LARGEST_SAMPLE)
        size = max(size, int(round(_RARE_ROWS / others, -3)))
    return min(size, len(dataset.train))


def sampled(dataset: Dataset) -> Dataset:
    """A large table's sample of training rows as a dataset, with its groups and times, and no test rows."""
    target, size = dataset.needing_target(), sample_size(dataset)
    if size == len(dataset.train):
        return dataset
    rows = np.sort(np.random.default_rng(dataset.schema.seed).choice(dataset.train, size, replace=False))
    within = None if target.within is None else target.within[rows]
    return replace(
        dataset,
        table=dataset.table.taking(rows, ("questions", dataset.digest)),
        target=replace(target, y=target.y[rows], within=within, weights=target.weights_of(rows)),
        structure=dataset.structure.of(rows),
        train=np.arange(size),
        test=np.arange(0),
        digest=digest_of(dataset.digest, "questions"),
    )


def _comparable(recipe: Recipe) -> Recipe:
    return recipe.bare().but(cv=comparable(recipe.cv))


def _weighed(
    dataset: Dataset, recipe: Recipe, evaluation: Evaluation, columns: Sequence[Carrier], progress: Progress = silent
) -> list[Question]:
    """On the evaluation's folds. A column that was in doubt is left out if the score does not miss it."""
    scores, baseline = _means(evaluation, evaluation.cv), _means(evaluation, evaluation.baseline)
    deciding, found = deciding_metric(evaluation.target), []
    # Near its top, ROC AUC hides a loss that the predicted classes show.
    telling = [name for name in (deciding, "balanced_accuracy") if name in scores]
    gains = {name: gain for name in telling if (gain := scores[name] - baseline[name]) > 0.1 or name == deciding}
    gone = [made_from(dataset.table, [each.column], dataset.types) for each in columns]
    recipes = [recipe.spliced("steps", 0, 0, Step(kind="drop_columns", columns=names)) for names in gone]
    judged = judged_for(dataset, recipe)
    results = cross_validate_all(judged, recipes, dataset.folds(recipe.cv, []), progress) if recipes else []
    for each, names, result in zip(columns, gone, results, strict=True):
        if result.error and len(names) < len(dataset.types):
            found.append(Question(each.column))
            continue
        without = baseline if result.error else _means(evaluation, result.cv)
        lost = max((scores[name] - without[name]) / gain for name, gain in gains.items())
        if each.sure or (lost >= _NOTICED and scores[deciding] - without[deciding] >= _LEAST_LOSS):
            twin = _most_alike(dataset, each.column, names) if lost < REAL_SHARE else None
            found.append(Question(each.column, without, lost, twin))
    return found


def _means(evaluation: Evaluation, spread: Callable[[str], Spread]) -> Scores:
    return {metric.name: spread(metric.name).mean for metric in evaluation.metrics}


def _gathered(found: Sequence[Question], evaluation: Evaluation, dataset: Dataset) -> Questions:
    """The smallest losses are noise, so there the order stays as it is."""
    ordered = sorted(found, key=lambda each: (not each.without, -each.lost if each.lost >= _NOTICED else 0))
    size = sample_size(dataset)
    note = f"The scores with and without are from one sample of {size:,} training rows."
    return Questions(
        tuple(ordered),
        _means(evaluation, evaluation.cv),
        _means(evaluation, evaluation.baseline),
        deciding_metric(evaluation.target),
        note if size < len(dataset.train) else "",
        evaluation.yardstick,
    )


def _most_alike(dataset: Dataset, name: str, gone: Sequence[str]) -> str | None:
    table = dataset.table.taking(some_rows(dataset), "some")
    usable = set(plottable(table))
    others = [each for each in columns_to_shuffle(dataset) if each in usable and each not in gone]
    if name not in usable or not others:
        return None
    best = ranked(table, name, others).iloc[0]
    return str(best["column"]) if best["beyond chance"] and best["strength"] >= _ALIKE else None

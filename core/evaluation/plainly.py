"""How good a model is, in words that need no statistics."""

import unicodedata
from collections.abc import Mapping

import numpy as np

from core.evaluation.evaluate import Evaluation
from core.evaluation.metrics import METRICS
from core.phrases import counted, percent, quoted
from core.pipeline.dataset import Dataset
from core.pipeline.periods import period
from core.recipe.recipe import Recipe
from core.table.notation.spelling import Spelling


def amount(value: float, spelling: Spelling) -> str:
    """To three digits, with the unit that the file wrote beside its numbers."""
    number = f"{float(f'{value:.3g}'):,.12g}"
    units = ["hours" if spelling.hours else "seconds"] if spelling.durations else spelling.units or ()
    if len(units) != 1:
        return number
    if units[0] == "%":
        return f"{number} percentage points"
    return f"{units[0]}{number}" if unicodedata.category(units[0][-1]) == "Sc" else f"{number} {units[0]}"


def typical_miss(scores: Mapping[str, float], dataset: Dataset) -> str:
    """The mean absolute error, with the percentage error if the target has one."""
    size = amount(scores["mae"], dataset.table.spellings[dataset.needing_target().name])
    return f"{size} ({percent(scores['percentage_error'] / 100)})" if "percentage_error" in scores else size


def cross_validated(evaluation: Evaluation) -> tuple[dict[str, float], dict[str, float]]:
    """The model's scores and the baseline's."""
    names = [metric.name for metric in evaluation.metrics]
    return {n: evaluation.estimate(n).mean for n in names}, {n: evaluation.baseline(n).mean for n in names}


def how_good(evaluation: Evaluation, dataset: Dataset, on_test: bool) -> str:
    """Against always guessing the same. Empty if the scores have overflowed."""
    target, test = evaluation.target, evaluation.test if on_test else None
    ours, theirs = (test.scores, test.baseline) if test else cross_validated(evaluation)
    if not target.classes:
        if not np.isfinite(ours["mae"]):
            return ""
        return (
            f"Its predictions of {quoted(target.name)} are typically off by {typical_miss(ours, dataset)}. "
            f"Always guessing the mean would be off by {typical_miss(theirs, dataset)}."
        )
    said = (
        f"It gets {quoted(target.name)} right in {percent(ours['accuracy'])} of the rows. "
        f"Always guessing the commonest class gets {percent(theirs['accuracy'])} right."
    )
    if target.positive is None or np.isnan(ours["recall"]):
        return said
    flagged = f", and {percent(ours['precision'])} of those that it calls so are" if ours["recall"] else ""
    wanted = quoted(target.names[target.positive])
    return f"{said} It finds {percent(ours['recall'])} of the rows that are {wanted}{flagged}."


def both_scores(evaluation: Evaluation, metric: str) -> str:
    """In the folds and on the test rows, with a word if they disagree."""
    said = f"{evaluation.verdict(metric)} {evaluation.on_the_test_rows(metric)}".strip()
    return " ".join(filter(None, [said, worse_on_test(evaluation, metric)]))


def worse_on_test(evaluation: Evaluation, metric: str) -> str | None:
    """If it is so by three of the folds' standard deviations, and by 2% of the score."""
    folds, sign = evaluation.cv(metric), METRICS[metric].sign
    if evaluation.test is None or len(folds.folds) < 3:
        return None
    drop = sign * (folds.mean - evaluation.test.scores[metric])
    if not max(3 * folds.std, 0.02 * abs(folds.mean)) < drop < np.inf:
        return None
    return (
        "The test rows score clearly worse than the folds. A few extreme rows or a change over time can do that: "
        "expect the worse figure until you know which."
    )


def measured_on(evaluation: Evaluation, dataset: Dataset, recipe: Recipe) -> str:
    """Which rows `how_good` speaks of, if it may take the test rows."""
    if not evaluation.test:
        rows = counted(len(evaluation.out_of_fold().rows), "row")
        return f"Measured by cross-validation on {rows}, each predicted without it{evaluation.yardstick.weighing}."
    how = [
        f"the latest by {quoted(name)}, from {period(dataset, name, dataset.test)}" for name in recipe.with_role("time")
    ]
    how += [f"whole groups of {quoted(name)}" for name in recipe.with_role("group")]
    return (
        f"Measured on {counted(len(dataset.test), 'row')} of {dataset.table.rows:,} that were held out from "
        f"training{evaluation.yardstick.weighing}: {'; '.join(how) or 'a random share'}."
    )

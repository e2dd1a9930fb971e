"""A file that is sorted by its target. That does harm only where something reads the order of the rows."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from core.advice.finding import Finding, figures, switching_off
from core.advice.sample import Sample
from core.phrases import quoted
from core.pipeline.dataset import Dataset
from core.pipeline.schemes import in_effect
from core.pipeline.table_phase import step_title
from core.recipe.recipe import Recipe
from core.steps.catalog import STEPS


def sorted_file(dataset: Dataset, recipe: Recipe) -> Iterator[Finding]:
    readers = {
        number: step
        for number, step in (*recipe.active("table"), *recipe.active("steps"))
        if STEPS[step.kind].follows_an_order and not step.params.get("order_by")
    }
    in_blocks = _cuts_blocks(dataset, recipe)
    if not ((readers or in_blocks) and (sample := Sample(dataset)).is_sorted):
        return
    name = dataset.needing_target().name
    if readers:
        message = (
            f"The file is sorted by {quoted(name)}, and {step_title(*next(iter(readers.items())))} reads each row's "
            "neighbours in the file, which have much the same target. New rows will not come in that order."
        )
        yield Finding(
            "sorted_file", (name,), message, _fifths(sample), "Switch the step off", switching_off(readers.values())
        )
    if in_blocks:
        message = (
            f"The file is sorted by {quoted(name)}, and the folds are not shuffled. Each fold is then judged on "
            "targets that it has hardly learned from, and the score is too low."
        )
        yield Finding(
            "unshuffled", (name,), message, _fifths(sample), "Shuffle the folds", {"cv": recipe.cv.but(shuffle=True)}
        )


def _cuts_blocks(dataset: Dataset, recipe: Recipe) -> bool:
    """Drawing test rows shuffles the rest, and stratified folds take from every class."""
    cv, structure = in_effect(recipe.cv, dataset.structure), dataset.structure
    in_turn = cv.scheme in ("kfold", "holdout") and cv.repeats == 1 and not cv.shuffle
    stratified = structure.classes is not None and cv.stratify
    return in_turn and not (stratified or structure.governed or len(dataset.test))


def _fifths(sample: Sample) -> pd.Series:
    target, y = sample.dataset.needing_target(), sample.y
    values, measure = (y == y[0], f"Share of {target.names[y[0]]}") if target.classes else (y, f"Mean {target.name}")
    places = "First fifth of the file", "Second", "Third", "Fourth", "Last"
    return figures(measure, {place: part.mean() for place, part in zip(places, np.array_split(values, 5), strict=True)})

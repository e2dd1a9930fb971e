"""Ids that are used as features."""

from collections.abc import Iterator

import numpy as np

from core.advice.finding import Finding, figures, to_ignore
from core.advice.sample import Sample
from core.phrases import percent, quoted
from core.recipe.recipe import Recipe

_SORTED = " The file is sorted by its target, so this column gives the target away."


def used_ids(sample: Sample, recipe: Recipe) -> Iterator[Finding]:
    rows, dataset = len(sample.rows), sample.dataset
    if rows < 20:
        return
    whole = sample.numbers.columns[(sample.numbers % 1 == 0).all()]
    names = [*whole, *(name for name, sort in dataset.types.items() if sort == "categorical")]
    for name in (name for name in names if name not in recipe.also_features):
        column = sample.frame[name]
        distinct, why = column.nunique() / rows, None
        in_order = column.dtype.kind == "f" and (column.is_monotonic_increasing or column.is_monotonic_decreasing)
        if column.dtype.kind != "f":
            why = "has another value in nearly every row" if distinct > 0.9 else None
        elif distinct == 1 and in_order:
            why = "counts the rows of the file"
        elif distinct == 1 and np.ptp(column) < 1.5 * dataset.table.rows:
            why = "numbers the rows, each with a whole number of its own"
        if why:
            message = (
                f"{quoted(name)} {why}, as an id does. What a model learns from it, such as the order of the file, "
                f"will not hold for new rows. {percent(distinct).capitalize()} of its values are distinct."
                f"{_SORTED * (sample.is_sorted and in_order)}{sample.note}"
            )
            evidence = figures("Count", {"Rows": rows, "Distinct values": column.nunique()})
            yield to_ignore("identifier", [name], message, evidence, distinct)

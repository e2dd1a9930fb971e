"""Test rows that have a copy in training. No test row's target is read."""

from collections.abc import Iterator
from functools import reduce

import numpy as np
import pandas as pd
from pandas.util import hash_array

from core.advice.finding import Finding, figures
from core.advice.sample import Sample
from core.phrases import percent
from core.recipe.recipe import Recipe, Step


def copied_rows(sample: Sample, recipe: Recipe) -> Iterator[Finding]:
    dataset, (train, test) = sample.dataset, sample.sides
    names = list(dataset.types)[:200]
    if not names or any(step.kind == "drop_duplicates" for _, step in recipe.active("table")):
        return
    hashes = {name: _hashed(dataset.table.frame[name], position) for position, name in enumerate(names)}
    whole, random = reduce(np.add, hashes.values()), np.random.default_rng(0)

    def copies(rows: np.ndarray) -> int:
        return int(pd.Index(rows[test]).isin(rows[train]).sum())

    if (found := copies(whole)) < max(4, 0.02 * len(test)):
        return
    # What few distinct values explain is what remains when the most varied column is shuffled.
    varied = hashes[max(names, key=lambda name: sample.frame[name].nunique())]
    chance = copies(whole - varied + random.permutation(varied))
    if found < 3 * chance + 3 * np.sqrt(chance):
        return
    message = (
        f"{found:,} of {len(test):,} test rows ({percent(found / len(test))}) have an exact copy in training, where "
        f"chance would give {chance:,}. A model is tested on rows that it has learned."
    )
    evidence = figures("Test rows with a copy in training", {"Found": found, "By chance": chance})
    step = Step(kind="drop_duplicates", columns=(*dataset.types, dataset.needing_target().name))
    yield Finding(
        "duplicates", (), message, evidence, "Drop the copies", {"table": (*recipe.table, step)}, found / len(test)
    )


def _hashed(column: pd.Series, position: int) -> np.ndarray:
    values = column.to_numpy() if column.dtype.kind in "fM" else column.array.codes
    return hash_array(hash_array(values) + np.uint64(position))

"""Test rows that have a copy in training, exact or near. No test row's target is read."""

from collections.abc import Iterator
from functools import partial, reduce

import numpy as np
import pandas as pd
from pandas.util import hash_array

from core.advice.finding import Finding, figures
from core.advice.overlaps.entities import repeated_entities
from core.advice.overlaps.nearness import near_copies
from core.advice.sample import MOST_ROWS, Sample, outcomes
from core.phrases import joined, percent
from core.recipe.recipe import Recipe, Step


def copied_rows(sample: Sample, recipe: Recipe) -> Iterator[Finding]:
    """One finding at most, and none for the rows of an entity, which a grouped split mends without losing any."""
    if not sample.dataset.types or not (found := _exact(sample) or _near(sample)):
        return
    finding, pairs = found
    for each in repeated_entities(sample, recipe):
        if each.kind == "group_overlap" and each.remedy:
            one, other = (sample.dataset.table.frame[each.columns[0]].iloc[rows].to_numpy() for rows in pairs)
            if np.mean(one == other) > 0.5:
                return
    yield finding


def _exact(sample: Sample) -> tuple[Finding, np.ndarray] | None:
    """With some pairs of copies, as two rows of positions."""
    dataset, (train, test) = sample.dataset, sample.sides
    names, target = list(dataset.types)[:200], dataset.needing_target()
    hashes = {name: _hashed(dataset.table.frame[name], position) for position, name in enumerate(names)}
    whole, random = reduce(np.add, hashes.values()), np.random.default_rng(0)

    def copies(rows: np.ndarray) -> int:
        return int(pd.Index(rows[test]).isin(rows[train]).sum())

    if (found := copies(whole)) < max(4, 0.02 * len(test)):
        return None
    # What few distinct values explain is what remains when the most varied column is shuffled.
    varied = hashes[max(names, key=lambda name: sample.frame[name].nunique())]
    chance = copies(whole - varied + random.permutation(varied))
    if found < 3 * chance + 3 * np.sqrt(chance):
        return None
    codes = pd.factorize(whole[train])[0]
    firsts = np.unique(codes, return_index=True)[1][codes]
    later = np.flatnonzero(firsts != np.arange(len(train)))
    pairs = np.array([later, firsts[later]])[:, :MOST_ROWS]
    if not _share_their_target(sample, train[pairs]) or np.mean(np.not_equal(*target.y[train[pairs]])) > 0.5:
        return None
    message = (
        f"{found:,} of {len(test):,} test rows ({percent(found / len(test))}) have an exact copy in training, where "
        f"chance would give {chance:,}. A model is tested on rows that it has learned."
    )
    evidence = figures("Test rows with a copy in training", {"Found": found, "By chance": chance})
    edit = partial(_with_step, Step(kind="drop_duplicates", columns=(*dataset.types, target.name)))
    finding = Finding("duplicates", (), message, evidence, "Drop the copies", edit, found / len(test))
    return finding, train[pairs]


def _share_their_target(sample: Sample, pairs: np.ndarray) -> bool:
    """Otherwise they give little away. Nor do copies that all have the usual target, as rows of zeros may."""
    y = sample.dataset.needing_target().y[pairs]
    if not (y != pd.Series(sample.y).mode()[0]).any() or not (y[0] == y[1]).any():
        return False
    aims = outcomes(sample.dataset, np.append(pairs, sample.rows))
    one, other = np.split(aims[: pairs.size], 2)
    return bool(((one - other) ** 2).sum() <= 0.25 * (one**2 + other**2).sum())


def _near(sample: Sample) -> tuple[Finding, np.ndarray] | None:
    if not (near := near_copies(sample)):
        return None
    found, chance = near.pairs.shape[1], round(near.chance)
    ways = [f"by {near.tolerance:g} of a standard deviation in each number"] if near.tolerance else []
    ways += ["in one whole cell"] if near.differing else []
    sampled = "sampled " if near.tested < len(sample.sides[1]) else ""
    message = (
        f"{found:,} of {near.tested:,} {sampled}test rows ({percent(found / near.tested)}) have a near copy in "
        f"training, where chance would give {chance:,}. A copy may differ "
        f"{joined([*ways, 'in case, spacing, id or time stamp'])}. Among the training rows, such copies share "
        "their target, so a model is tested on rows that it has all but learned."
    )
    evidence = figures("Test rows with a near copy in training", {"Found": found, "By chance": chance})
    params = {"tolerance": near.tolerance, "differing": near.differing}
    edit = partial(_with_step, Step(kind="drop_near_duplicates", columns=near.columns, params=params))
    return Finding("near_copies", (), message, evidence, "Drop the near copies", edit, found / near.tested), near.pairs


def _with_step(step: Step, recipe: Recipe) -> Recipe:
    return recipe.but(table=(*recipe.table, step))


def _hashed(column: pd.Series, position: int) -> np.ndarray:
    values = column.to_numpy() if column.dtype.kind in "fM" else column.array.codes
    return hash_array(hash_array(values) + np.uint64(position))

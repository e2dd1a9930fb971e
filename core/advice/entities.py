"""Entities, such as customers, that training has already met. No test row's target is read."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from core.advice.finding import Finding, figures, giving_role
from core.advice.sample import MOST_ROWS, Sample, explained, outcomes
from core.phrases import percent, quoted
from core.recipe.recipe import Recipe
from core.table.inference.kinds import ID_NAME

CONSTANT, CONSTANT_IF_NAMED = 0.6, 0.25
"""The share of the target's variance that must lie between the entities; less, if the column is named as an id."""
FEWEST_ENTITIES = 15
_MOST_CANDIDATES = 30


def repeated_entities(sample: Sample, recipe: Recipe) -> Iterator[Finding]:
    if recipe.with_role("group"):
        return
    found = list(filter(None, (_overlap(sample, name) for name in _candidates(sample, recipe))))
    yield from sorted(found, key=lambda each: -each.strength)[:1]  # there is one group role


def _candidates(sample: Sample, recipe: Recipe) -> list[str]:
    """Columns that could name an entity, features or not."""
    table = sample.dataset.table
    numbers = sample.frame[table.names("numeric")]
    whole = numbers.columns[((numbers % 1 == 0) | numbers.isna()).all()]
    spent = {recipe.target, *table.sources(recipe.target or ""), *recipe.with_role("time")}
    names = [name for name in (*table.names("identifier", "categorical", "text"), *whole) if name not in spent]
    varied = (name for name in names if sample.frame[name].nunique() >= FEWEST_ENTITIES)
    return [name for _, name in zip(range(_MOST_CANDIDATES), varied, strict=False)]


def _overlap(sample: Sample, name: str) -> Finding | None:
    dataset, (train, test) = sample.dataset, sample.sides
    column = dataset.table.frame[name]
    codes = pd.factorize(column, sort=True)[0] if column.dtype.kind == "f" else column.array.codes.astype(int)
    sizes = np.bincount(codes[train] + 1, minlength=codes.max() + 2)
    sizes[0] = 0
    shared = float(np.mean(sizes[codes[test] + 1] > 0))
    repeated = np.flatnonzero(sizes > 1)
    if shared < 0.2 or len(repeated) < FEWEST_ENTITIES or sizes.max() > max(0.1 * len(train), 10):
        return None
    # Whole entities are sampled, since a sample of rows would hold few of any one.
    taken = np.random.default_rng(0).random(len(sizes)) < MOST_ROWS / sizes[repeated].sum()
    rows = train[(taken & (sizes > 1))[codes[train] + 1]]
    if len(rows) < 30:
        return None
    entity, aims = np.unique(codes[rows], return_inverse=True)[1], outcomes(dataset, rows)
    constancy, named = explained(entity, aims), bool(ID_NAME.search(name))
    if constancy < max(CONSTANT_IF_NAMED if named else CONSTANT, min(3 / np.sqrt(len(rows) - entity.max()), CONSTANT)):
        return None
    if column.dtype.kind == "f" and not _names_entities(sample, name, rows, entity, aims):
        return None
    message = (
        f"{percent(shared).capitalize()} of the test rows have a {quoted(name)} that is also in training, and "
        "the target "
        f"tends to be the same within each ({percent(constancy)} of its variance lies between them). A model can "
        "recognise them in place of learning anything that holds for new ones."
    )
    if len(rows) < sizes[repeated].sum():
        message += f" The variance is from a sample of {len(rows):,} training rows."
    evidence = figures("Share", {"Test rows seen before": shared, "Target fixed by it": constancy})
    edit = giving_role(name, "group")
    return Finding(
        "group_overlap", (name,), message, evidence, "Make it the group", edit, (constancy * shared + named) / 2
    )


def _names_entities(sample: Sample, name: str, rows: np.ndarray, entity: np.ndarray, aims: np.ndarray) -> bool:
    """A measurement says as much of its neighbours' values as of its own; a number that is a name does not."""

    def jump(centred: np.ndarray) -> float:
        return explained(entity, centred) - explained(entity // 4, centred)

    if jump(aims) > 0.3:
        return True
    # Entities may be numbered in the order of the target. They then show in the other features.
    others = sample.dataset.table.frame[[each for each in sample.numbers.columns[:50] if each != name]].iloc[rows]
    ranks = others.rank(pct=True).fillna(0.5).to_numpy()
    return bool(ranks.size) and jump(centred := ranks - ranks.mean(axis=0)) > 0.1 and explained(entity, centred) > 0.85

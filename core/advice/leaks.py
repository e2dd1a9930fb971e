"""Columns that give the target away, and ids that are used as features."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeRegressor

from core.advice.finding import Finding, figures, giving_role
from core.advice.sample import Sample, as_numbers, blocks, explained
from core.phrases import percent, quoted
from core.recipe.recipe import Recipe

ALMOST_PERFECT = 0.85
"""The skill, from 0 for guessing to 1, that one column must have alone."""
TOGETHER = 0.98
"""The same for several, which could otherwise be an easy table's best measurements."""
FAR_BETTER = 2.5
"""The next column must make this many times the error."""
_LOOKED_AT, _FOLDS, _MOST_LEAKS = 10, 5, 3


@dataclass(frozen=True)
class _Alone:
    """How one column predicts the target out of fold."""

    name: str
    losses: np.ndarray
    """Each row's, scaled so that guessing gives a mean of 1."""
    by_gaps: bool

    @property
    def error(self) -> float:
        return float(self.losses.mean())


def target_leaks(sample: Sample, entities: Collection[str]) -> Iterator[Finding]:
    """A column that names `entities` predicts well too, but has a finding and a fix of its own."""
    if len(sample.rows) < 30:
        return
    ranked = sorted(
        (_alone(sample, name) for name in _likeliest(sample) if name not in entities), key=lambda each: each.error
    )
    for count in range(1, min(_MOST_LEAKS, len(ranked) // 2) + 1):
        leaks, rest = ranked[:count], ranked[count]
        if 1 - leaks[-1].error >= (ALMOST_PERFECT if count == 1 else TOGETHER) and _far_better(leaks[-1], rest):
            skills = {each.name: max(1 - each.error, 0) for each in ranked[:6]}
            for leak in leaks:
                yield _leak(sample, leak, rest, figures("Skill alone, from 0 (guessing) to 1", skills))
            return


def _leak(sample: Sample, leak: _Alone, rest: _Alone, evidence: pd.Series) -> Finding:
    subject = f"Whether {quoted(leak.name)} is missing" if leak.by_gaps else f"{quoted(leak.name)} alone"
    message = (
        f"{subject} predicts the target with a skill of {1 - leak.error:.2f}, where the next best column reaches "
        f"{max(1 - rest.error, 0):.2f}. If it is only known once the outcome is, the score is a lie.{sample.note}"
    )
    return Finding(
        "target_leak", (leak.name,), message, evidence, "Ignore it", giving_role(leak.name, "ignore"), 1 - leak.error
    )


def _far_better(one: _Alone, other: _Alone) -> bool:
    if not one.error and len(one.losses) >= 100:  # no measurement is flawless on so many rows
        return other.error > 0.02
    gains = other.losses - one.losses
    return other.error >= FAR_BETTER * one.error and gains.mean() > max(3.3 * gains.std() / np.sqrt(len(gains)), 0.03)


def _likeliest(sample: Sample) -> list[str]:
    """A quick screen, so that only a few columns need a model."""
    numbers = dict(zip(sample.numbers.columns, sample.numbers.to_numpy().T, strict=True))

    def link(name: str) -> float:
        if name in numbers:
            values = numbers[name]
        elif (column := sample.frame[name]).dtype.kind == "M":
            values = as_numbers(column)
        else:
            return explained(column.array.codes.astype(int) + 1, sample.outcomes)
        codes = blocks(values, 16)
        # The extremes get blocks of their own, where a rare class may sit.
        codes[values == np.fmin.reduce(values)], codes[values == np.fmax.reduce(values)] = 17, 18
        return explained(codes, sample.outcomes)

    names = [name for name, sort in sample.dataset.types.items() if sort != "text"]
    return names if len(names) <= _LOOKED_AT else sorted(names, key=link, reverse=True)[:_LOOKED_AT]


def _alone(sample: Sample, name: str) -> _Alone:
    column = sample.frame[name]
    whole = _Alone(name, _losses(sample, column), False)
    if not column.hasnans:
        return whole
    gaps = _Alone(name, _losses(sample, column.isna().astype("category")), True)
    return gaps if gaps.error <= whole.error + 0.02 else whole


def _losses(sample: Sample, column: pd.Series) -> np.ndarray:
    """Each level or, for a number, each leaf of a small tree predicts from its other rows. Classes weigh the same."""
    classes = len(sample.dataset.schema.classes)
    if classes:
        sizes = np.bincount(sample.y, minlength=classes)
        weights = len(sample.y) / np.count_nonzero(sizes) / sizes[sample.y]
        aims = np.eye(classes)[sample.y]
    else:
        weights, aims = np.ones(len(sample.y)), sample.outcomes / (sample.outcomes.std() or 1)
    fold, guesses = np.random.default_rng(0).permutation(len(aims)) % _FOLDS, np.zeros_like(aims)
    values = _for_a_tree(as_numbers(column)) if column.dtype.kind in "fM" else None
    for check in (fold == each for each in range(_FOLDS)):
        if values is None:
            codes = pd.factorize(column, use_na_sentinel=False)[0]
        else:
            tree = DecisionTreeRegressor(
                max_leaf_nodes=classes + 2 if classes else 16, min_samples_leaf=2, random_state=0
            )
            codes = tree.fit(values[~check], aims[~check], weights[~check]).apply(values)
        sums = np.column_stack([np.bincount(codes, each * weights * ~check) for each in aims.T])
        guesses[check] = (sums / np.maximum(np.bincount(codes, weights * ~check), 1e-12)[:, None])[codes[check]]
    if not classes:
        return (aims - guesses)[:, 0] ** 2
    return weights * (guesses.argmax(axis=1) != sample.y) / max(1 - 1 / np.count_nonzero(sizes), 0.5)


def _for_a_tree(values: np.ndarray) -> np.ndarray:
    """Centred and bounded, since a tree holds its values in single precision."""
    known = values[~np.isnan(values)]
    return (values - (np.median(known) if len(known) else 0)).clip(-1e30, 1e30)[:, None]


def identifiers(sample: Sample, recipe: Recipe) -> Iterator[Finding]:
    rows, dataset = len(sample.rows), sample.dataset
    if rows < 20:
        return
    whole = sample.numbers.columns[(sample.numbers % 1 == 0).all()]
    names = [*whole, *(name for name, sort in dataset.types.items() if sort == "categorical")]
    for name in (name for name in names if name not in recipe.also_features):
        column = sample.frame[name]
        distinct, why = column.nunique() / rows, None
        if column.dtype.kind != "f":
            why = "has another value in nearly every row" if distinct > 0.9 else None
        elif distinct == 1 and (column.is_monotonic_increasing or column.is_monotonic_decreasing):
            why = "counts the rows of the file"
        elif distinct == 1 and np.ptp(column) < 1.5 * dataset.table.rows:
            why = "numbers the rows, each with a whole number of its own"
        if why:
            message = (
                f"{quoted(name)} {why}, as an id does. What a model learns from it, such as the order of the file, "
                f"will not hold for new rows. {percent(distinct).capitalize()} of its values are distinct.{sample.note}"
            )
            evidence = figures("Count", {"Rows": rows, "Distinct values": column.nunique()})
            yield Finding("identifier", (name,), message, evidence, "Ignore it", giving_role(name, "ignore"), distinct)

"""Columns that predict the target almost perfectly alone, and far better than the others do."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeRegressor

from core.advice.finding import Finding, figures, leak
from core.advice.leaks.regression import spread, typical
from core.advice.sample import Sample, as_numbers
from core.phrases import quoted

ALMOST_PERFECT = 0.85
"""The skill, from 0 for guessing to 1, that one column must have alone."""
OTHER_UNITS = 0.97
"""The same for a number that is not on the target's scale: a diamond's weight all but gives its price."""
TOGETHER, WEAK = 0.98, 0.4
"""The same for several, which could otherwise be an easy table's best measurements, unless the others are weak."""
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


def standing_out(sample: Sample, names: Sequence[str]) -> Iterator[Finding]:
    """Among columns that come with the likeliest first."""
    first = [_alone(sample, name) for name in names[: _MOST_LEAKS + 1]]
    if not any(1 - each.error >= ALMOST_PERFECT for each in first):
        return
    others = (_alone(sample, name) for name in names[len(first) : _LOOKED_AT])
    ranked = sorted([*first, *others], key=lambda each: each.error)
    for count in range(1, min(_MOST_LEAKS, len(ranked) // 2) + 1):
        leaks, rest = ranked[:count], ranked[count]
        if _too_good(sample, leaks, rest) and _far_better(leaks[-1], rest):
            skills = {each.name: max(1 - each.error, 0) for each in ranked[:6]}
            for each in leaks:
                yield _finding(sample, each, rest, figures("Skill alone, from 0 (guessing) to 1", skills))
            return


def _finding(sample: Sample, one: _Alone, rest: _Alone, evidence: pd.Series) -> Finding:
    subject = f"Whether {quoted(one.name)} is missing" if one.by_gaps else f"{quoted(one.name)} alone"
    message = (
        f"{subject} predicts the target with a skill of {1 - one.error:.2f}, where the next best column reaches "
        f"{max(1 - rest.error, 0):.2f}. If it is only known once the outcome is, the score is a lie.{sample.note}"
    )
    return leak((one.name,), message, evidence, 1 - one.error)


def _too_good(sample: Sample, leaks: list[_Alone], rest: _Alone) -> bool:
    best, worst = 1 - leaks[0].error, 1 - leaks[-1].error
    if worst < ALMOST_PERFECT:
        return False
    if sample.dataset.schema.classes:
        return len(leaks) == 1 or worst >= TOGETHER or 1 - rest.error < WEAK
    return best >= (OTHER_UNITS if len(leaks) == 1 else TOGETHER) or any(_is_copy(sample, each.name) for each in leaks)


def _is_copy(sample: Sample, name: str) -> bool:
    """Whether the column, just as it is, predicts the number."""
    gaps = sample.y - sample.amounts.get(name, np.nan)
    gaps = gaps[~np.isnan(gaps)]
    return bool(len(gaps)) and typical(gaps) ** 2 <= (1 - ALMOST_PERFECT) * spread(sample.y) ** 2


def _far_better(one: _Alone, other: _Alone) -> bool:
    if not one.error and len(one.losses) >= 100:  # no measurement is flawless on so many rows
        return other.error > 0.02
    gains = other.losses - one.losses
    return other.error >= FAR_BETTER * one.error and gains.mean() > max(3.3 * gains.std() / np.sqrt(len(gains)), 0.03)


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

"""Classes that are cut from a number: the target from columns, or a column from the target.

Kinds that nature keeps apart have few rows near the line between them. Classes that someone has defined have rows
right up to it on both sides, and none across it.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from core.advice.finding import Finding, figures, leak
from core.advice.leaks.arithmetic import likeliest
from core.advice.leaks.formula import number, sum_text
from core.advice.leaks.regression import forward
from core.advice.leaks.terms import Term, columns_of, each_as, matrix, pairs
from core.advice.sample import Sample
from core.phrases import figure, joined, quoted

NEAR = 0.1
"""How near a line a row is at it, as a share of the distance between the number's 10th and 90th percentiles."""
CROWD, FITTED = 12, 3
"""The rows that must be at the lines: so many for each column, and for each row on the wrong side."""
MOST_BANDS, MOST_SUMMED = 20, 6
_PAIRS = "{} − {}", "{} + {}", "{} / {}", "{} × {}", "{} / {}²"
_TRIED = 300
_Score = tuple[tuple[str, ...], str, np.ndarray, bool]
"""Its columns, its formula, its values, and whether it has weights that were fitted."""


@dataclass(frozen=True)
class _Bands:
    """Classes in the order of a number."""

    classes: np.ndarray
    starts: np.ndarray
    """Where each class but the first begins."""
    rows: int
    wrong: int
    crowd: int

    def is_defined(self, columns: int, fitted: bool = False) -> bool:
        """Weights that were `fitted` find some line between any two kinds, so it takes more rows to trust them."""
        return (
            self.crowd >= CROWD * (columns + self.wrong) * (FITTED if fitted else 1) and self.wrong <= 0.02 * self.rows
        )

    def text(self, names: Sequence[str], shown: Callable[[float], str] = number) -> str:
        first, *later = (quoted(names[each]) for each in self.classes)
        bands = [f"{name} from {shown(start)}" for name, start in zip(later, self.starts, strict=True)]
        return joined([f"{first} at its lowest", *bands])

    def evidence(self) -> pd.Series:
        return figures("Training rows", {"The rule holds": self.rows - self.wrong, "It does not": self.wrong})


def _bands(values: np.ndarray, codes: np.ndarray) -> _Bands | None:
    known = ~np.isnan(values) & (codes >= 0)
    order = np.argsort(values[known])
    values, codes = values[known][order], codes[known][order]
    sizes = np.bincount(codes)
    if np.count_nonzero(sizes >= 5) < 2:
        return None
    present = np.flatnonzero(sizes)
    classes = present[np.argsort(np.bincount(codes, np.arange(len(codes)))[present] / sizes[present])]
    ranks = np.zeros(len(sizes), int)
    ranks[classes] = np.arange(len(classes))
    ranks, steps = ranks[codes], np.flatnonzero(np.diff(values) > 1e-9 * np.abs(values[1:])) + 1
    if not len(steps):
        return None
    near = max(NEAR * np.ptp(np.quantile(values, [0.1, 0.9])), float(np.median(values[steps] - values[steps - 1])))
    starts, crowd = [], np.zeros(len(values), bool)
    for rank in range(1, len(classes)):
        line = steps[np.cumsum(np.where(ranks >= rank, 1, -1))[steps - 1].argmin()]
        below, above = values[:line] >= values[line] - 1.001 * near, values[line:] <= values[line - 1] + 1.001 * near
        fewer = min(below.sum(), above.sum())
        crowd[max(line - fewer * 2, line - below.sum()) : line + min(fewer * 2, above.sum())] = True
        starts.append(_roundest(values[line - 1], values[line]))
    wrong = int((np.searchsorted(np.sort(starts), values, "right") != ranks).sum())
    return _Bands(classes, np.array(starts), len(values), wrong, int(crowd.sum()))


def _roundest(below: float, first: float) -> float:
    """The number of the fewest digits that is above one value, and not above the next."""
    for places in range(-15, 15):
        if below < (rounded := round(float(np.floor(first * 10.0**places)) / 10.0**places, places)) <= first:
            return rounded + 0.0
    return first


def cut_leak(sample: Sample, names: Sequence[str]) -> Finding | None:
    target = sample.dataset.needing_target()
    names = [name for name in names if name in sample.amounts]
    if not (names and 2 <= len(target.classes) <= MOST_BANDS):
        return None
    for columns, text, values, fitted in _scores(sample, names):
        bands = _bands(values, sample.y)
        if bands and bands.is_defined(len(columns), fitted) and _all_needed(sample, columns, bands):
            shown = _day if len(columns) == 1 and sample.dataset.types[columns[0]] == "datetime" else number
            message = (
                f"The target is cut from {text}: {bands.text(target.names, shown)}. That holds in "
                f"{bands.rows - bands.wrong:,} of {bands.rows:,} training rows, right up to the line.{sample.note}"
            )
            return leak(columns, message, bands.evidence(), 1)
    return None


def _all_needed(sample: Sample, columns: Sequence[str], bands: _Bands) -> bool:
    """A column that parts the classes alone does so times any other, too."""
    alone = (_bands(sample.amounts[name], sample.y) for name in columns if len(columns) > 1)
    return all(each is None or each.wrong > 2 * bands.wrong + 5 for each in alone)


def _day(days: float) -> str:
    return str(np.datetime64(round(days * 86_400), "s")).removesuffix("T00:00:00").replace("T", " ")


def _scores(sample: Sample, names: Sequence[str]) -> Iterator[_Score]:
    """Numbers that put the two commonest classes in order, those of the fewest columns first."""
    random = np.random.default_rng(0)
    two = np.argsort(-np.bincount(sample.y, minlength=2))[:2]
    if not (sample.y == two[1]).any():
        return
    rows = np.concatenate([random.choice(np.flatnonzero(sample.y == each), _TRIED) for each in two])
    side = np.repeat([0.0, 1.0], _TRIED)
    numbers = {name: sample.amounts[name][rows] for name in names}
    paired = likeliest(numbers | {"": side}, "", names)
    for terms in (each_as("{}", names), pairs(paired, *_PAIRS)):
        if terms:
            signs = np.sign(np.subtract(*np.split(matrix(terms, numbers), 2, axis=1)))
            agreement = np.abs(np.nansum(signs, axis=1)) / np.maximum(np.isfinite(signs).sum(axis=1), _TRIED / 4)
            for best in np.argsort(-agreement, kind="stable")[:5]:
                if agreement[best] >= 0.95:
                    yield terms[best].columns, terms[best].text, terms[best].of(sample.amounts), False
    if len(names) > 1:
        yield from _sums(sample, each_as("{}", names), numbers, side, two)


def _sums(
    sample: Sample, terms: list[Term], numbers: dict[str, np.ndarray], side: np.ndarray, two: np.ndarray
) -> Iterator[_Score]:
    """Weighted sums of more and more columns, by logistic regression."""
    terms = [terms[each] for each in forward(np.nan_to_num(matrix(terms, numbers)), side, MOST_SUMMED)]
    rows = np.flatnonzero(np.isin(sample.y, two))
    rows = np.random.default_rng(0).permutation(rows)[:3000]
    X, y = np.nan_to_num(matrix(terms, sample.amounts)) if terms else np.empty((0, 0)), sample.y[rows] == two[1]
    found = []
    while len(terms) > 1 and (weights := _separating(X[:, rows], y)) is not None:
        plain = bool(np.all(np.abs(np.abs(weights) - 1) < 0.15))
        shown = [float(np.sign(each) if plain else f"{each:.3g}") for each in weights]
        found.append((columns_of(terms), sum_text(terms, shown), shown @ X, not plain))
        least = int(np.argmin(np.abs(weights) * X.std(axis=1)))
        terms, X = terms[:least] + terms[least + 1 :], np.delete(X, least, axis=0)
    yield from reversed(found)


def _separating(X: np.ndarray, y: np.ndarray) -> np.ndarray | None:
    """The weights, with 1 for the weightiest column, if they put nearly all rows on their side."""
    sizes = np.maximum(X.std(axis=1), 1e-12)
    design = np.vstack([(X - X.mean(axis=1)[:, None]) / sizes[:, None], np.ones(len(y))])
    weights, ridge = np.zeros(len(design)), 1e-5
    for _ in range(16):  # Newton's steps
        p = expit(weights @ design)
        curvature = (design * (p * (1 - p))) @ design.T + ridge * np.eye(len(design))
        weights += np.linalg.solve(curvature, design @ (y - p) - ridge * weights)
    if np.sum((weights @ design > 0) != y) > 0.02 * min(y.sum(), (~y).sum()):
        return None
    return weights[:-1] / sizes / (weights[:-1] / sizes)[np.abs(weights[:-1]).argmax()]


def band_leak(sample: Sample, name: str) -> Finding | None:
    """A column whose levels are ranges of a numeric target."""
    target, column = sample.dataset.needing_target(), sample.frame[name]
    codes, levels = pd.factorize(column)
    if target.name not in sample.amounts or not 2 <= len(levels) <= MOST_BANDS:
        return None
    if not ((bands := _bands(sample.amounts[target.name], codes)) and bands.is_defined(1)):
        return None
    names = [figure(each) if isinstance(each, float) else str(each) for each in levels]
    message = (
        f"{quoted(name)} is cut from the target: {bands.text(names)}. That holds in {bands.rows - bands.wrong:,} of "
        f"{bands.rows:,} training rows, right up to the line.{sample.note}"
    )
    return leak((name,), message, bands.evidence(), 0.99)

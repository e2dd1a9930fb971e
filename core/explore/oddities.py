"""What stands out in one column: a code among its numbers, far values, a long tail, or one value nearly throughout."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from core.explore.distribution import finite
from core.phrases import counted, figure, quoted
from core.table.profile import level_counts

FactKind = Literal["target", "link", "twins", "gaps", "code", "far", "skew", "dominant"]

_DOMINANT, _DOMINANT_CLASS, _SKEWED = 0.95, 0.8, 1.5
_FEWEST_ROWS, _FEWEST_DISTINCT = 20, 10
_NINES = tuple(10.0**digits - 1 for digits in range(2, 10))
_CODES = frozenset([-1, -9, *_NINES, *(-nines for nines in _NINES), 98, 998, 9998, 99.9, 999.9, 99.99, 999.99])
_MOST_FAR, _TAIL = 10, 50


@dataclass(frozen=True)
class Fact:
    kind: FactKind
    columns: tuple[str, ...]
    sentence: str
    size: float
    """The larger, the more telling among facts of its kind."""
    p: float = 0
    """The chance of it in a column that has nothing of the sort."""
    odd: tuple[float, float] | None = None
    """The lowest and the highest of the values that it is about."""


def oddities(column: pd.Series, as_levels: bool = False) -> list[Fact]:
    """Of all its rows. A target's classes are `as_levels`, and less than others make one of them dominant."""
    if column.dtype.kind == "M":
        return []
    name, dominant = str(column.name), _DOMINANT_CLASS if as_levels else _DOMINANT
    if column.dtype.kind != "f":
        if not (counts := level_counts(column)).any():
            return []
        commonest = quoted(column.cat.categories[counts.argmax()])
        return [*_dominant(name, commonest, int(counts.max()), int(counts.sum()), dominant)]
    ordered = np.sort(finite(column))
    if len(ordered) < _FEWEST_ROWS:
        return []
    middle = ordered[len(ordered) // 2]
    with np.errstate(all="ignore"):  # near the largest float, a distance is infinite
        found = [*_dominant(name, figure(middle), _rows_at(ordered, middle), len(ordered), dominant)]
        if found or as_levels:
            return found
        return [*_codes(name, ordered), *_far(name, ordered), *_skew(name, ordered)]


def _rows_at(ordered: np.ndarray, value: float) -> int:
    return int(np.searchsorted(ordered, value, "right") - np.searchsorted(ordered, value))


def _at_least(hits: int, trials: int, chance: float) -> float:
    from scipy.special import bdtrc

    return float(bdtrc(hits - 1, trials, chance))


def _dominant(name: str, value: str, rows: int, known: int, least: float) -> Iterator[Fact]:
    if known >= _FEWEST_ROWS and rows >= least * known:
        said = f"{quoted(name)} is {value} in all but {known - rows:,} of its {known:,} values."
        if rows == known:
            said = f"{quoted(name)} has the one value {value}, so it tells a model nothing."
        yield Fact("dominant", (name,), said, rows / known, _at_least(rows, known, 0.5))


def _codes(name: str, ordered: np.ndarray) -> Iterator[Fact]:
    """A value such as 999 or −1 at one end, that lies apart or is far commoner than its neighbours."""
    for code, is_low in ((ordered[0], True), (ordered[-1], False)):
        if not ((code in _CODES and (code < 0) == is_low) or (code == 0 and is_low)):
            continue
        rows = _rows_at(ordered, code)
        others = ordered[rows:] if is_low else ordered[:-rows]
        distinct = others[np.diff(others, prepend=-np.inf) > 0]
        if rows < 2 or rows * 2 > len(ordered) or len(distinct) < 3 or (-10 < code < 0 and others[0] < 0):
            continue
        gap, step = np.abs(distinct - code).min(), np.median(np.diff(distinct))
        many = len(distinct) > _FEWEST_DISTINCT
        if code == 0:  # it is an ordinary value, unless all others keep well away
            apart, spike = many and gap > max(5 * step, np.median(others) / 5), False
        else:
            apart, spike = gap >= (2 if is_low else 3) * step and np.mean(distinct % 10 == 9) < 0.5, many
        near = 0 if apart else int(np.count_nonzero(np.abs(others - code) <= 5 * step))
        if apart or (spike and rows > 3 * near / 5):
            said = (
                f"{quoted(name)} is {figure(code)} in {counted(rows, 'row')}, while its other values run from "
                f"{figure(others[0])} to {figure(others[-1])}. That may be a code for "
                f"{'none, or for a gap' if code == 0 else 'a gap'}."
            )
            p = _at_least(rows, rows + near, 1 / 6)  # it is one of six neighbouring values
            yield Fact("code", (name,), said, rows / len(ordered) + (code != 0), p, (code, code))


def _far(name: str, ordered: np.ndarray) -> Iterator[Fact]:
    """A few values that are farther from the rest than those are from each other."""
    rows = len(ordered)
    q1, q3 = ordered[rows // 4], ordered[rows * 3 // 4]
    if q1 == q3:
        return
    for values, sign in ((ordered[::-1], 1), (ordered, -1)):
        most, tail = min(max(rows // 50, 1), _MOST_FAR), min(rows // 4, _TAIL)
        beyond = sign * (values[: most + tail + 1] - ordered[rows // 2])
        inner = abs(values[most] - values[-most - 1])
        for count in range(most, 0, -1):
            gap = beyond[count - 1] - beyond[count]
            if gap > max(inner, beyond[count]):
                p = _leap_p(beyond[count - 1 : count + tail + 1], count, q3 - q1) * most * 2
                far = np.sort(values[:count])
                which = f"is {figure(far[0])}" if far[0] == far[-1] else f"is {figure(far[0])} to {figure(far[-1])}"
                said = (
                    f"In {counted(count, 'row')}, {quoted(name)} {which}. All other values are "
                    f"{'at most' if sign > 0 else 'at least'} {figure(values[count])}."
                )
                yield Fact("far", (name,), said, beyond[0] / (q3 - q1), p, (far[0], far[-1]))


def _leap_p(beyond: np.ndarray, count: int, spread: float) -> float:
    """The chance of so wide a first step between these falling distances from the median, given the later steps.

    Times their rank, an exponential tail's steps are alike and independent. So are a power law's, on a log scale.
    """
    if beyond[1] > 3 * spread:
        beyond = np.log(beyond[beyond > 0])
    steps = -np.diff(beyond) * np.arange(count, count + len(beyond) - 1)
    return float((1 + steps[0] / steps[1:].sum()) ** -(len(steps) - 1)) if len(steps) > 1 else 1.0


def _skew(name: str, ordered: np.ndarray) -> Iterator[Fact]:
    """Of the fifth of the values that are farthest from the median, chance would put half on each side."""
    rows, median = len(ordered), float(np.median(ordered))
    low, high = ordered[rows // 20], ordered[-rows // 20]
    shorter, longer = sorted((median - low, high - median))
    if not 0 < 2 * shorter <= longer or np.count_nonzero(np.diff(ordered)) < _FEWEST_DISTINCT:
        return
    skewness, upper = float(pd.Series(ordered).skew()), high - median == longer
    if (skewness if upper else -skewness) >= _SKEWED:
        reach = np.quantile(np.abs(ordered - median), 0.8)
        above, below = np.count_nonzero(ordered - median > reach), np.count_nonzero(median - ordered > reach)
        said = (
            f"{quoted(name)} has a long {'upper' if upper else 'lower'} tail: its median is {figure(median)}, but it "
            f"reaches {figure(ordered[-1 if upper else 0])} (skewness {skewness:.1f})."
        )
        p = 2 * _at_least(int(above if upper else below), int(above + below), 0.5)
        yield Fact("skew", (name,), said, longer / shorter, p)

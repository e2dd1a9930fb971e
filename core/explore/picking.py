"""From what was clicked or drawn in a chart to the rows behind it."""

import hashlib
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from itertools import chain, product

import numpy as np
import pandas as pd

from core.explore.marks import Axis, Marks, Plane
from core.explore.merging import merged
from core.explore.row_rule import RowRule, Rules, passing, passing_any, present
from core.table.table import Table, digest_of

_ROUNDINGS = ("D", "h", "min", "s", "ms", "us")


@dataclass(frozen=True)
class Side:
    """The corners of a box or a lasso along one axis. Dates are in microseconds."""

    corners: tuple[float, ...]
    log: bool = False

    def on_screen(self, values: np.ndarray | Sequence[float]) -> np.ndarray:
        with np.errstate(all="ignore"):
            return np.log(values) if self.log else np.asarray(values)


@dataclass(frozen=True)
class Region:
    panel: str
    x: Side
    y: Side
    """A box has two corners."""


@dataclass(frozen=True)
class Gesture:
    points: tuple[tuple[int, int], ...] = ()
    """The trace of each selected mark, and its place there."""
    regions: tuple[Region, ...] = ()


@dataclass(frozen=True, eq=False)
class Picked:
    mask: np.ndarray = field(repr=False)
    among: np.ndarray = field(repr=False)
    """The rows that they were picked from."""
    choices: tuple[Rules, ...]
    """Just these rows pass one of them. There is none for a lasso."""
    digest: str

    @property
    def rows(self) -> np.ndarray:
        return np.flatnonzero(self.mask)


def picked(table: Table, marks: Marks, gesture: Gesture) -> Picked:
    """Single points count as the chart shows them, so a hidden colour's are left out."""
    mask, choices = _resolved(table, marks, gesture)
    among = np.ones(table.rows, dtype=bool)
    if marks.rows and not marks.planes:  # as in a projection, which may be of some of the rows
        among = table.frame.index.isin(np.concatenate(list(marks.rows.values())))
    return Picked(mask, among, choices, digest_of(table.digest, choices, *map(_packed, (mask, among))))


def _packed(mask: np.ndarray) -> str:
    return hashlib.sha256(np.packbits(mask).tobytes()).hexdigest()


def _resolved(table: Table, marks: Marks, gesture: Gesture) -> tuple[np.ndarray, tuple[Rules, ...]]:
    regions = [(marks.planes[each.panel], each) for each in gesture.regions if each.panel in marks.planes]
    boxes = regions and all(_is_box(*each) for each in regions)
    if singles := [marks.rows[trace][point] for trace, point in gesture.points if trace in marks.rows]:
        mask = table.frame.index.isin(singles)
        tried = (_boxed(table, regions, digits) for digits in range(len(_ROUNDINGS) if boxes else 0))
        return mask, next((each for each in tried if (passing_any(table, each) == mask).all()), ())
    if regions and not boxes:
        return np.any([_inside(table, *each) for each in regions], axis=0), ()
    clicked = [marks.rules[trace][point] for trace, point in gesture.points if trace in marks.rules]
    choices = _boxed(table, regions, 1) if boxes else merged(clicked)
    return passing_any(table, choices), choices


def _is_box(plane: Plane, region: Region) -> bool:
    """Where only one axis is of the rows' own values, a lasso is as good as the box around it."""
    return len(region.x.corners) == 2 or plane.x is None or plane.y is None


def _boxed(table: Table, regions: list[tuple[Plane, Region]], digits: int) -> tuple[Rules, ...]:
    return merged(
        (*plane.rules, *chain(*both))
        for plane, region in regions
        for both in product(_along(table, plane.x, region.x, digits), _along(table, plane.y, region.y, digits))
    )


def _along(table: Table, axis: Axis, side: Side, digits: int) -> Iterator[Rules]:
    """The choices that lie between the corners. A side of the box that is past all rows sets no bound."""
    low, high = min(side.corners), max(side.corners)
    if axis is None:
        yield ()
    elif not isinstance(axis, str):
        yield from _covered(axis, low, high)
    else:
        column = table.column(axis)
        rounded = _rounded_date if column.dtype.kind == "M" else _rounded
        first, last = (rounded(end, high - low, digits) for end in (low, high))
        shown = column[column > 0] if side.log else column
        rule = RowRule(axis, low=first if first > shown.min() else None, high=last if last < shown.max() else None)
        if side.log and rule.low is None and column.min() <= 0:
            rule = RowRule(axis, low=0.0, high=rule.high, ends="right")
        yield (rule,) if rule.bounds else (present(axis),) if column.hasnans else ()


def _covered(groups: Mapping[float, Rules], low: float, high: float) -> list[Rules]:
    """Those whose middle is inside, or else the nearest. A level that is covered whole needs only its own rule."""
    middle = (low + high) / 2
    nearest = min(groups, key=lambda at: abs(at - middle))
    inside = [at for at in groups if low <= at <= high] or [nearest] * (abs(nearest - middle) <= 0.5)
    partly = {rules[0] for at, rules in groups.items() if at not in inside}
    return list(dict.fromkeys(groups[at] if groups[at][0] in partly else groups[at][:1] for at in inside))


def _rounded(bound: float, width: float, digits: int) -> float:
    scale = min(width, abs(bound))
    return round(bound, digits + 1 - math.floor(math.log10(scale))) if scale else bound


def _rounded_date(bound: float, width: float, digits: int) -> datetime:
    fine = [unit for unit in _ROUNDINGS if width >= 30 * pd.Timedelta(1, unit) / pd.Timedelta(1, "us")] or ["us"]
    unit = fine[min(max(digits - 1, 0), len(fine) - 1)]
    return pd.Timestamp(np.datetime64(int(bound), "us")).round(unit).to_pydatetime()


def _inside(table: Table, plane: Plane, region: Region) -> np.ndarray:
    """By the even-odd rule, as Plotly has it."""
    if _is_box(plane, region):
        return passing_any(table, _boxed(table, [(plane, region)], 1))
    x, y = region.x.on_screen(_places(table, plane.x)), region.y.on_screen(_places(table, plane.y))
    xs, ys = region.x.on_screen(region.x.corners), region.y.on_screen(region.y.corners)
    mask = passing(table, plane.rules) & (x >= xs.min()) & (x <= xs.max()) & (y >= ys.min()) & (y <= ys.max())
    x, y, inside = x[mask], y[mask], np.zeros(mask.sum(), dtype=bool)
    for x0, y0, x1, y1 in zip(xs, ys, np.roll(xs, 1), np.roll(ys, 1), strict=True):
        level = np.flatnonzero((y0 > y) != (y1 > y))
        inside[level] ^= (x[level] - x0) < (x1 - x0) * (y[level] - y0) / (y1 - y0)
    mask[mask] = inside
    return mask


def _places(table: Table, axis: Axis) -> np.ndarray:
    if not isinstance(axis, str):
        places, mask = np.full(table.rows, np.nan), cache(lambda rule: rule.mask(table))
        for at, rules in (axis or {}).items():
            places[np.all([mask(rule) for rule in rules], axis=0)] = at
        return places
    values = table.column(axis).to_numpy()
    return (values - np.datetime64(0, "us")) / np.timedelta64(1, "us") if values.dtype.kind == "M" else values

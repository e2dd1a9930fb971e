"""Any column as a few levels: its commonest categories, ranges of its numbers, or periods of its dates."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from core.table.profile import level_counts

MISSING, OTHER = "(missing)", "(other)"
MOST_LEVELS = 12
_TO = " to "

Span = tuple[float, float] | tuple[datetime, datetime]


@dataclass(frozen=True)
class Levels:
    column: str
    names: tuple[str, ...]
    """May include levels that no row has, so that colours stay the same under a filter."""
    codes: np.ndarray
    folded: int = 0
    """How many levels `OTHER` stands for."""
    ordered: bool = False
    """Whether the levels are ranges or periods."""
    source: pd.Series | None = field(default=None, repr=False)
    spans: Sequence[Span] = field(default=(), repr=False)
    """For numbers and dates, where each level starts and ends. A range holds its end, and a period its start."""
    order: Sequence[int] = ()
    """The codes that have rows, if they are drawn in another order than their own."""

    @cached_property
    def unfolded(self) -> "Levels":
        """Folding is for drawing. A statistic takes these."""
        return every_level(self.source) if self.folded and self.source is not None else self

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.names))

    @cached_property
    def used(self) -> list[int]:
        """The codes that have rows."""
        return list(self.order) or np.flatnonzero(self.counts).tolist()

    @property
    def used_names(self) -> list[str]:
        return [self.names[code] for code in self.used]

    @property
    def has_gaps(self) -> bool:
        return MISSING in self.names


def levels_of(column: pd.Series, most: int = MOST_LEVELS, ranges: int = 5) -> Levels:
    """At most `most` levels, and one more for gaps. Numbers with more distinct values are cut into `ranges`."""
    name, folded, spans = str(column.name), 0, list[Span]()
    if column.dtype.kind == "M":
        names, codes, spans = _periods(column, most)
    elif column.dtype.kind in "fiub":
        names, codes, spans = _ranges(column.to_numpy(float), most, ranges)
    else:
        names, codes, folded = _commonest(column.astype("category"), most)
    gaps = codes < 0
    if gaps.any():
        if MISSING not in names:
            names = [*names, MISSING]
        codes = np.where(gaps, names.index(MISSING), codes)
    ordered = column.dtype.kind == "M" or (column.dtype.kind in "fiu" and any(_TO in name for name in names[:2]))
    return Levels(name, tuple(names), codes.astype(np.int32), folded, ordered, column, spans)


def every_level(column: pd.Series) -> Levels:
    """Each category, or each distinct number."""
    return levels_of(column, most=len(column))


def _commonest(column: pd.Series, most: int) -> tuple[list[str], np.ndarray, int]:
    names, codes = column.cat.categories, column.array.codes
    if len(names) <= most:
        return list(map(str, names)), codes, 0
    counts = level_counts(column)
    used = int(np.count_nonzero(counts))
    kept = np.argsort(-counts, kind="stable")[: used if used <= most else most - 1]
    kept = np.sort(kept) if used <= most else kept
    position = np.full(len(names) + 1, len(kept))
    position[kept], position[-1] = np.arange(len(kept)), -1
    return [*map(str, names[kept]), *[OTHER] * (used > most)], position[codes], used - len(kept)


def _ranges(values: np.ndarray, most: int, ranges: int) -> tuple[list[str], np.ndarray, list[Span]]:
    finite = np.isfinite(values)
    known = values[finite]
    if len(pd.unique(known[:5000])) <= most and len(distinct := np.sort(pd.unique(known))) <= most:
        codes, each = np.where(finite, np.searchsorted(distinct, values), -1), distinct.tolist()
        return [f"{value:.15g}" for value in each], codes, list(zip(each, each, strict=True))
    edges = _edges(known, ranges)
    digits = next((n for n in range(4, 17) if len({f"{edge:.{n}g}" for edge in edges}) == len(set(edges))), 17)
    shown = [f"{float(f'{edge:.{digits}g}'):.15g}" for edge in edges]
    names = [low if low == high else f"{low}{_TO}{high}" for low, high in pairwise(shown)]
    return names, np.where(finite, np.searchsorted(edges[1:-1], values), -1), list(pairwise(edges.tolist()))


def _edges(values: np.ndarray, ranges: int) -> np.ndarray:
    """Of ranges with about as many values in each. A lowest value that would fill one, such as zero, has its own."""
    edges = np.quantile(values, np.linspace(0, 1, ranges + 1), method="lower")
    if edges[0] < edges[1]:
        return np.unique(edges)
    above = np.quantile(values[values > edges[0]], np.linspace(0, 1, ranges)[1:], method="lower")
    return np.concatenate([edges[:2], np.unique(above)])


def _periods(column: pd.Series, most: int) -> tuple[list[str], np.ndarray, list[Span]]:
    """Days, months, years or runs of years: the finest of which there are few enough."""
    values, known = column.to_numpy(), column.notna().to_numpy()
    if not known.any():
        return [], np.full(len(values), -1), []
    ends = np.array([values[known].min(), values[known].max()])
    unit = next((unit for unit in "DM" if np.diff(ends.astype(f"M8[{unit}]").view("int64"))[0] < most), "Y")
    first, last = ends.astype(f"M8[{unit}]").view("int64")
    run = (last - first) // most + 1
    starts = np.arange(first, last + 1, run).view(f"M8[{unit}]")
    names = [str(start) if run == 1 else f"{start}{_TO}{start + run - 1}" for start in starts]
    codes = np.where(known, (values.astype(f"M8[{unit}]").view("int64") - first) // run, -1)
    edges = np.minimum(np.append(starts, starts[-1] + run).astype("M8[us]"), np.datetime64(datetime.max))
    return names, codes, list(pairwise(edges.tolist()))

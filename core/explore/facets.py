"""The rows of a chart, in groups: one for each colour in each panel."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from core.explore.levels import MOST_LEVELS, Levels, levels_of
from core.explore.row_rule import Rules, rule_of

Summary = Literal["mean", "median", "sum", "min", "max"]
SUMMARIES: dict[Summary, str] = {"mean": "Mean", "median": "Median", "sum": "Sum", "min": "Minimum", "max": "Maximum"}
MOST_GROUPS = 80
_FEWEST_LEVELS = 2


@dataclass(frozen=True)
class Group:
    code: int
    panel: int
    """Its place among the panels that have rows."""
    colour: int
    """The code of its colour's level."""
    rules: Rules
    levels: tuple[str, ...]
    """Its level in each of `Facets.columns`."""


@dataclass(frozen=True)
class Facets:
    rows: int
    colour: Levels | None = None
    split: Levels | None = None
    rules: Rules = ()
    """What tells these rows from those of the table that the chart leaves out."""

    @property
    def columns(self) -> list[Levels]:
        return [levels for levels in (self.split, self.colour) if levels]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.split.names) if self.split else 1, len(self.colour.names) if self.colour else 1

    @cached_property
    def codes(self) -> np.ndarray:
        codes = np.zeros(self.rows, dtype=np.int32)
        for levels in self.columns:
            codes = codes * len(levels.names) + levels.codes
        return codes

    @cached_property
    def groups(self) -> list[Group]:
        """Those that have rows."""
        used = np.flatnonzero(np.bincount(self.codes)).tolist() if self.columns else [0]
        panels, found = sorted({code // self.shape[1] for code in used}), []
        for code in used:
            panel, colour = divmod(code, self.shape[1])
            own = [(levels, at) for levels, at in ((self.split, panel), (self.colour, colour)) if levels]
            rules = (*self.rules, *(rule_of(levels, at) for levels, at in own))
            found.append(Group(code, panels.index(panel), colour, rules, tuple(each.names[at] for each, at in own)))
        return found

    @cached_property
    def panels(self) -> "Facets":
        """The same without the colour, so that each group is a panel."""
        return Facets(self.rows, None, self.split, self.rules) if self.colour else self

    def counts(self, codes: np.ndarray, size: int) -> np.ndarray:
        """The rows that have each of `size` codes, by a group's code."""
        cells = self.shape[0] * self.shape[1] * size
        return np.bincount(self.codes * size + codes, minlength=cells).reshape(-1, size)

    def summaries(self, codes: np.ndarray, size: int, values: np.ndarray, summary: Summary) -> np.ndarray:
        """Laid out as `counts` are, with NaN where there is no row."""
        found = pd.Series(values).groupby(self.codes * size + codes).agg(summary)
        return found.reindex(range(self.shape[0] * self.shape[1] * size)).to_numpy().reshape(-1, size)

    def shares(self, counts: np.ndarray, among_colours: bool = True) -> np.ndarray:
        """Each count as a share of its panel's count in all colours or, failing those, of its group's rows."""
        cube = counts.reshape(*self.shape, -1)
        totals = cube.sum(axis=1 if self.colour and among_colours else 2, keepdims=True)
        return (cube / np.where(totals, totals, np.nan)).reshape(counts.shape)

    def parts(self, values: np.ndarray) -> dict[Group, np.ndarray]:
        pieces = grouped(values, self.codes) if self.columns else [values]
        return {group: pieces[group.code] for group in self.groups}

    def table(self, parts: Iterable[tuple[Group, Mapping[str, Any] | pd.DataFrame]]) -> pd.DataFrame:
        """Each group's numbers, after its levels."""
        frames = [(group, pd.DataFrame(numbers)) for group, numbers in parts]
        if not frames:
            return pd.DataFrame()
        whole, sizes = pd.concat([own for _, own in frames], ignore_index=True), [len(own) for _, own in frames]
        for at, levels in enumerate(self.columns):
            names = np.array([group.levels[at] for group, _ in frames], dtype=object)
            whole.insert(at, unused(levels.column, whole), names.repeat(sizes))
        return whole


def unused(name: str, taken: Iterable[str]) -> str:
    """A heading for a user's column, beside ours such as `rows`."""
    return unused(f"{name} (column)", taken) if name in taken else name


def grouped(values: np.ndarray, codes: np.ndarray) -> list[np.ndarray]:
    """The values that have each code, in their order."""
    order = np.argsort(codes.astype(np.uint16), kind="stable")  # at 16 bits, a radix sort
    return np.split(values[order], np.cumsum(np.bincount(codes))[:-1])


def facets_of(
    rows: int,
    colour: pd.Series | None,
    split: pd.Series | None,
    rules: Rules = (),
    most: int = MOST_GROUPS,
    colours: int = MOST_LEVELS,
) -> Facets:
    """Folds the column with more levels further, until there are about `most` groups or fewer."""
    limits = colours, MOST_LEVELS
    found = [None if column is None else levels_of(column, limits[at]) for at, column in enumerate((colour, split))]
    sizes = [len(levels.used) if levels else 1 for levels in found]
    wanted = list(sizes)
    while wanted[0] * wanted[1] > most and max(wanted) > _FEWEST_LEVELS:
        wanted[wanted[1] > wanted[0]] -= 1
    for at, (column, levels) in enumerate(zip((colour, split), found, strict=True)):
        if column is not None and levels and wanted[at] < sizes[at]:
            room = min(max(wanted[at] - levels.has_gaps, _FEWEST_LEVELS), limits[at])
            found[at] = levels_of(column, room, ranges=min(room, 5))
    return Facets(rows, found[0], found[1], rules)

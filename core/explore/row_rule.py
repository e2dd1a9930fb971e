"""A condition on one column, for looking at some of the rows."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from typing import Literal

import numpy as np
import pandas as pd

from core.errors import FoldwiseError
from core.explore.levels import MISSING, OTHER, Levels, levels_of
from core.table.table import Table


@dataclass(frozen=True)
class RowRule:
    """Keeps rows that have one of the levels, lie between the bounds, or hold a text. With none, it keeps all."""

    column: str
    levels: tuple[str, ...] = ()
    """`MISSING` stands for a gap, in a column of any kind."""
    low: float | date | None = None
    high: float | date | None = None
    """A day with no time counts whole."""
    ends: Literal["both", "left", "right", "neither"] = "both"
    """Which of the bounds are inside."""
    contains: str = ""
    """In any case."""
    negated: bool = False
    """Keeps just the rows that it would otherwise leave out, gaps too."""

    @property
    def bounds(self) -> list[tuple[Literal["ge", "gt", "le", "lt"], float | datetime]]:
        """Each bound after the comparison that a row must pass."""
        found: list[tuple[Literal["ge", "gt", "le", "lt"], float | datetime]] = []
        if self.low is not None:
            found.append(("ge" if self.ends in ("both", "left") else "gt", _moment(self.low)))
        if self.high is not None and self.ends not in ("both", "right"):
            found.append(("lt", _moment(self.high)))
        elif type(self.high) is not date:
            found += [] if self.high is None else [("le", _moment(self.high))]
        elif self.high < date.max:
            found.append(("lt", _moment(self.high + timedelta(days=1))))
        return found

    @property
    def is_a_test(self) -> bool:
        return bool(self.levels or self.bounds or self.contains)

    def mask(self, table: Table) -> np.ndarray:
        column = table.column(self.column)
        keep = np.ones(table.rows, dtype=bool)
        if self.levels:
            keep &= _among(column, self.levels)
        if self.contains:
            holding = column.cat.categories.str.lower().str.contains(self.contains.lower(), regex=False)
            keep &= np.append(holding, False)[column.array.codes]
        for test, bound in self.bounds:
            keep &= getattr(column, test)(bound).to_numpy()
        return ~keep if self.negated else keep


Rules = tuple[RowRule, ...]
"""All of them hold."""


def present(column: str) -> RowRule:
    return RowRule(column, (MISSING,), negated=True)


def _moment(bound: float | date) -> float | datetime:
    return bound if isinstance(bound, datetime) or not isinstance(bound, date) else datetime.combine(bound, time())


def _among(column: pd.Series, levels: tuple[str, ...]) -> np.ndarray:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return np.append(column.cat.categories.isin(levels), MISSING in levels)[column.array.codes]
    numbers = [float(level) for level in levels if level != MISSING]
    among = column.isna().to_numpy() & (MISSING in levels)
    return among | np.isin(column.to_numpy(), numbers) if numbers else among


def passing(table: Table, rules: Rules) -> np.ndarray:
    keep = np.ones(table.rows, dtype=bool)
    for rule in rules:
        keep &= rule.mask(table)
    return keep


def passing_any(table: Table, choices: Iterable[Rules]) -> np.ndarray:
    keep = np.zeros(table.rows, dtype=bool)
    for rules in choices:
        keep |= passing(table, rules)
    return keep


def filtered(table: Table, rules: Rules) -> Table:
    keep = passing(table, rules)
    if keep.all():
        return table
    if not keep.any():
        raise FoldwiseError("No row passes the filter. Widen it, or remove a column from it.")
    return table.taking(keep, rules)


def rule_of(levels: Levels, code: int) -> RowRule:
    """What the rows of one level have in common."""
    name, rule = levels.names[code], RowRule(levels.column)
    if name == OTHER and levels.folded:
        named = [each for each in levels.names if each not in (OTHER, MISSING)]
        return replace(rule, levels=(*named, *[MISSING] * levels.has_gaps), negated=True)
    if name == MISSING and levels.spans and levels.source is not None and np.isinf(levels.source.to_numpy()).any():
        return replace(rule, low=levels.spans[0][0], high=levels.spans[-1][1], negated=True)
    if code >= len(levels.spans):
        return replace(rule, levels=(name,))
    low, high = levels.spans[code]
    if isinstance(low, datetime):
        return replace(rule, low=low, high=high, ends="left")
    return replace(rule, low=low, high=high, ends="right" if code and low != high else "both")


def level_choices(table: Table, name: str) -> list[str]:
    """The levels that a rule can name: up to 10,000 of the commonest."""
    return [level for level in levels_of(table.column(name), most=10_000).names if level != OTHER]

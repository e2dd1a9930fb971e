"""A condition on one column, for looking at some of the rows."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from core.errors import FoldwiseError
from core.explore.levels import MISSING, OTHER, levels_of
from core.table.table import Table


@dataclass(frozen=True)
class RowRule:
    """Keeps rows that have one of the levels, or that lie between the bounds. With neither, it keeps all."""

    column: str
    levels: tuple[str, ...] = ()
    low: float | date | None = None
    high: float | date | None = None

    def mask(self, table: Table) -> np.ndarray:
        column = table.column(self.column)
        keep = np.ones(table.rows, dtype=bool)
        if self.levels:
            keep &= (column.isin(self.levels) | (column.isna() & (MISSING in self.levels))).to_numpy()
        if column.dtype.kind == "M":
            column = column.dt.normalize()  # the last day counts whole
        for bound, compare in ((self.low, column.ge), (self.high, column.le)):
            if bound is not None:
                keep &= compare(pd.Timestamp(bound) if isinstance(bound, date) else bound).to_numpy()
        return keep


def filtered(table: Table, rules: tuple[RowRule, ...]) -> Table:
    keep = np.logical_and.reduce([rule.mask(table) for rule in rules]) if rules else None
    if keep is None or keep.all():
        return table
    if not keep.any():
        raise FoldwiseError("No row passes the filter. Widen it, or remove a column from it.")
    return table.taking(keep, rules)


def level_choices(table: Table, name: str) -> list[str]:
    """The levels that a rule can name: up to 10,000 of the commonest."""
    return [level for level in levels_of(table.column(name), most=10_000).names if level != OTHER]

"""How strongly columns go together, on one scale from 0 to 1 whatever their kinds."""

from collections.abc import Collection, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from core.errors import FoldwiseError
from core.explore.contingency import contingency
from core.explore.difference import difference
from core.explore.levels import MOST_LEVELS, Levels, levels_of
from core.explore.scatter import Pairs
from core.phrases import counted
from core.table.table import Table

Measured = np.ndarray | Levels


def plottable(table: Table) -> list[str]:
    return table.names("numeric", "categorical", "boolean", "datetime")


def first_to_show(table: Table, names: Sequence[str], levels: bool = False) -> str:
    """The column that a view opens on: not one of ids or the like, and with `levels` one of categories if any."""

    def suits(name: str) -> bool:
        if table.kinds[name] in ("numeric", "datetime"):
            return not levels
        return 1 < len(table.frame[name].cat.categories) <= MOST_LEVELS

    return next(filter(suits, names), None) or (first_to_show(table, names) if levels else names[0])


def measured(table: Table, name: str, as_levels: Collection[str] = ()) -> Measured:
    """Numbers and dates as floats; the rest, and numbers that stand for classes, as levels."""
    column = table.column(name)
    if column.dtype.kind == "M":
        return (column - column.min()).dt.total_seconds().to_numpy()
    if name in as_levels:
        return levels_of(column, most=200)
    return column.to_numpy() if column.dtype.kind == "f" else levels_of(column)


def strength(a: Measured, b: Measured) -> tuple[float, str]:
    """The strength, NaN if either does not vary, and the measure's name."""
    if isinstance(a, Levels):
        if isinstance(b, Levels):
            return contingency(a, b).cramers_v, "Cramér's V"
        return float(np.sqrt(difference(b, a).eta_squared)), "η"
    return strength(b, a) if isinstance(b, Levels) else (abs(Pairs.of(a, b).correlation), "|r|")


def ranked(table: Table, target: str, columns: Sequence[str], as_levels: Collection[str] = ()) -> pd.DataFrame:
    """Each column's strength against the target, the strongest first."""
    against = measured(table, target, as_levels)
    rows = [(name, *strength(measured(table, name), against)) for name in columns]
    frame = pd.DataFrame(rows, columns=["column", "strength", "measure"])
    return frame.sort_values("strength", ascending=False, kind="stable", ignore_index=True)


def association_matrix(table: Table, columns: Sequence[str], as_levels: Collection[str] = ()) -> pd.DataFrame:
    values = [measured(table, name, as_levels) for name in columns]
    matrix = np.eye(len(columns))
    for i, j in combinations(range(len(columns)), 2):
        matrix[i, j] = matrix[j, i] = strength(values[i], values[j])[0]
    return pd.DataFrame(matrix, index=list(columns), columns=list(columns))


def inflation_factors(table: Table, columns: Sequence[str]) -> tuple[pd.Series, int]:
    """For each numeric column that varies, 1 / (1 − R²) on the others; and the number of complete rows used."""
    values = table.frame[list(columns)].to_numpy()
    values = values[np.isfinite(values).all(axis=1)]
    varying = np.ptp(values, axis=0) > 0 if len(values) else np.zeros(len(columns), dtype=bool)
    if varying.sum() < 2 or len(values) <= varying.sum():
        raise FoldwiseError(
            "Inflation factors need two numeric columns that vary, and more complete rows than columns. "
            f"Here are {counted(int(varying.sum()), 'such column')} and {counted(len(values), 'complete row')}."
        )
    variances, axes = np.linalg.eigh(np.corrcoef(values[:, varying], rowvar=False))
    factors = (axes**2 / np.maximum(variances, 1e-16)).sum(axis=1)
    names = [name for name, varies in zip(columns, varying, strict=True) if varies]
    return pd.Series(np.where(factors > 1e10, np.inf, factors), names).sort_values(ascending=False), len(values)

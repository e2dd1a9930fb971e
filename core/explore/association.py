"""How strongly columns go together, on one scale from 0 to 1 whatever their kinds."""

from collections.abc import Collection, Mapping, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from core.errors import FoldwiseError
from core.explore.corrections import holm
from core.explore.levels import MOST_LEVELS, every_level
from core.explore.links import LEVEL, Link, Measured, link
from core.phrases import counted
from core.table.table import Table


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
    return column.to_numpy() if column.dtype.kind == "f" and name not in as_levels else every_level(column)


def ranked(table: Table, target: str, columns: Sequence[str], as_levels: Collection[str] = ()) -> pd.DataFrame:
    """The strongest link to the target first. Those within chance go last, since many levels inflate a link."""
    against = measured(table, target, as_levels)
    links = [link(measured(table, name), against) for name in columns]
    frame = pd.DataFrame(
        [
            (name, each.strength, each.measure, each.by_chance, each.p)
            for name, each in zip(columns, links, strict=True)
        ],
        columns=["column", "strength", "measure", "strength by chance", "p"],
    )
    frame["corrected p"] = holm(list(frame["p"]))
    frame["beyond chance"] = frame["corrected p"] < LEVEL
    return frame.sort_values(["beyond chance", "strength"], ascending=False, kind="stable", ignore_index=True)


def pair_links(table: Table, columns: Sequence[str], as_levels: Collection[str] = ()) -> dict[tuple[str, str], Link]:
    values = {name: measured(table, name, as_levels) for name in columns}
    return {(one, other): link(values[one], values[other]) for one, other in combinations(columns, 2)}


def closest(links: Mapping[tuple[str, str], Link]) -> tuple[str, str] | None:
    """The strongest pair of those that chance does not explain, allowing for how many there are."""
    real = {pair: each.strength for pair, each in links.items() if each.among(len(links)).is_real}
    return max(real, key=real.__getitem__, default=None)


def association_matrix(links: Mapping[tuple[str, str], Link], columns: Sequence[str]) -> pd.DataFrame:
    matrix = np.eye(len(columns))
    for i, j in combinations(range(len(columns)), 2):
        matrix[i, j] = matrix[j, i] = links[columns[i], columns[j]].strength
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

"""The columns that views open on. Give them the training rows, since they go by links to the target."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from core.explore.amounts import amounts_among
from core.explore.association import first_to_show, plottable
from core.explore.levels import Levels
from core.explore.screening import Screen, screen
from core.explore.twins import are_twins
from core.table.inference.kinds import ID_NAME
from core.table.table import Table


def opening_pair(
    table: Table, features: Sequence[str], target: str | None, as_levels: Collection[str]
) -> tuple[str, str | None]:
    """A column, and what to plot it against: the closest to the target, or else a close pair that are not twins."""
    found = _screened(table, features, target, as_levels)
    if target:
        return next(iter(found.to_target()), None) or first_to_show(table, features), target
    pairs = found.pairs(made_of_each_other(table))
    if not pairs:
        return first_to_show(table, features), None
    return min(pairs, key=lambda pair: are_twins(found.values[pair[0]], found.values[pair[1]], pairs[pair]))


def opening_columns(
    table: Table, names: Sequence[str], target: str | None, as_levels: Collection[str], most: int
) -> list[str]:
    """Up to `most` of the names: the target if it is one, its closest columns, and then the closest pairs.

    Related columns sit together.
    """
    found, offered = _screened(table, names, target, as_levels), set(names)
    paired = [name for pair in found.pairs(made_of_each_other(table)) for name in pair]
    closest = list(found.to_target())
    first = most // 2 if paired and most > 5 else most
    wanted = dict.fromkeys([target, *closest[:first], *paired, *closest, *found.values, *names])
    chosen = [name for name in wanted if name in offered][:most]
    varying = [name for name in chosen if name in found.values]
    return [*_together(found.strengths.loc[varying, varying]), *(name for name in chosen if name not in found.values)]


def opening_groups(table: Table, features: Sequence[str], target: str | None, as_levels: Collection[str]) -> str:
    """The categories that differ most in the target, or else its closest number. Without one, in all columns."""
    found = _screened(table, features, target, as_levels)
    grouping = [name for name, values in found.values.items() if isinstance(values, Levels) and name != target]
    if target is None and grouping:
        return str((found.strengths[grouping] ** 2).sum().idxmax())
    closest = list(found.to_target())
    best = next((name for name in closest if name in grouping), None) or next(iter(closest), None)
    return best or first_to_show(table, features, levels=True)


def opening_value(table: Table, preferred: Sequence[str | None]) -> str:
    """The number to sum up: the first of those preferred, or else an amount rather than an id, a year or a code."""
    numbers = table.names("numeric")
    no_ids = [name for name in numbers if not ID_NAME.search(name)]
    return (
        next((name for name in preferred if name and name in numbers), None)
        or [*amounts_among(table, no_ids), *no_ids, *numbers][0]
    )


def made_of_each_other(table: Table) -> set[frozenset[str]]:
    """Each derived column with each of its sources. That they go together is no news."""
    return {frozenset((how.name, source)) for how in table.derivations for source in table.sources(how.name)}


def _screened(table: Table, names: Sequence[str], target: str | None, as_levels: Collection[str]) -> Screen:
    suited = set(plottable(table))
    return screen(table, [name for name in names if name in suited], target, as_levels)


def _together(strengths: pd.DataFrame) -> list[str]:
    """In the order of a tree of average linkage, turned so that neighbours are as close as can be."""
    from scipy.cluster.hierarchy import leaves_list, linkage

    if len(strengths) < 3:
        return list(strengths)
    distances = 1 - strengths.to_numpy()[np.triu_indices(len(strengths), 1)]
    return list(strengths.index[leaves_list(linkage(distances, "average", optimal_ordering=True))])

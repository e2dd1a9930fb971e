"""The order in which a chart puts a column's levels."""

from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from core.explore.facets import Facets, Summary
from core.explore.levels import MISSING, OTHER, Levels
from core.table.profile import level_counts

Sort = Literal["name", "value"]
_FEW_LEVELS = 8


def usual_order(column: pd.Series) -> Sort:
    """Numbers, dates and ranked categories have an order of their own, and a few names are found at a glance."""
    if not isinstance(column.dtype, pd.CategoricalDtype) or column.cat.ordered:
        return "name"
    names = column.cat.categories[level_counts(column) > 0]
    numbered = pd.to_numeric(names[:100], errors="coerce").notna().all()
    return "name" if len(names) <= _FEW_LEVELS or numbered else "value"


def by_name(levels: Levels) -> Levels:
    """In the column's own order, which folding gives up."""
    if not levels.folded or levels.source is None:
        return levels
    return _ordered(levels, levels.source.cat.categories.get_indexer(pd.Index(levels.names)))


def by_value(levels: Levels, number: pd.Series | None, summary: Summary) -> Levels:
    """The highest summary first or, without a number, the most rows."""
    if number is None:
        return _ordered(levels, -levels.counts)
    return _ordered(
        levels, -Facets(len(number)).summaries(levels.codes, len(levels.names), number.to_numpy(), summary)[0]
    )


def _ordered(levels: Levels, keys: np.ndarray) -> Levels:
    last = {OTHER: 1, MISSING: 2}
    return replace(levels, order=sorted(levels.used, key=lambda code: (last.get(levels.names[code], 0), keys[code])))

"""Which numeric columns hold amounts, judged on a sample."""

from collections.abc import Sequence

import numpy as np

from core.explore.distribution import finite
from core.explore.sampling import sample_of
from core.table.table import Table

_ROWS, _MOST_COLUMNS, _FEWEST_DISTINCT = 2000, 100, 12
_YEARS = (1800, 2100)


def sampled_values(table: Table, names: Sequence[str]) -> dict[str, np.ndarray]:
    return {str(name): finite(column) for name, column in sample_of(table, names, _ROWS).frame.items()}


def amounts_among(table: Table, names: Sequence[str]) -> list[str]:
    """The numbers that measure something: no years or ids, none of a few values, none that is mostly one value."""

    def measures(values: np.ndarray) -> bool:
        counts = np.unique(values, return_counts=True)[1]
        if len(counts) <= _FEWEST_DISTINCT or counts.max() * 3 > len(values):
            return False
        is_id = len(counts) == len(values) > 100 and values.min() >= 1e6 and not np.any(values % 1)
        return not (is_id or _YEARS[0] <= values.min() <= values.max() <= _YEARS[1])

    numbers = [name for name in names if table.kinds[name] == "numeric"][:_MOST_COLUMNS]
    return [name for name, values in sampled_values(table, numbers).items() if measures(values)]

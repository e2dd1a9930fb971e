"""A pivot table: a count or a summary for each pair of levels, with its margins."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from core.explore.facets import Facets, Summary
from core.explore.levels import Levels

ALL = "(all)"
ShareOf = Literal["all", "row", "column"]


@dataclass(frozen=True)
class Pivot:
    """By a panel's code, a level down and a level across. The last row and column are of all levels together."""

    rows: np.ndarray
    values: np.ndarray


def pivot(down: Levels, across: Levels, panels: Facets, values: np.ndarray | None, summary: Summary) -> Pivot:
    """Levels without rows are left out. A margin is worked out from the rows, and not from the cells."""
    height, width = len(down.names), len(across.names)
    cells = down.codes * width + across.codes
    rows = np.pad(panels.counts(cells, height * width).reshape(-1, height, width), ((0, 0), (0, 1), (0, 1)))
    rows[:, -1] = rows.sum(axis=1)
    rows[:, :, -1] = rows.sum(axis=2)
    found = rows.astype(float)
    if values is not None:
        found[:, :-1, :-1] = panels.summaries(cells, height * width, values, summary).reshape(-1, height, width)
        found[:, :-1, -1] = panels.summaries(down.codes, height, values, summary)
        found[:, -1, :-1] = panels.summaries(across.codes, width, values, summary)
        found[:, -1, -1:] = panels.summaries(np.zeros_like(cells), 1, values, summary)
    used = np.ix_(range(len(rows)), [*down.used, height], [*across.used, width])
    return Pivot(rows[used], found[used])


def as_shares(found: Pivot, of: ShareOf) -> Pivot:
    totals = {"all": found.rows[:, -1:, -1:], "row": found.rows[:, :, -1:], "column": found.rows[:, -1:]}[of]
    return Pivot(found.rows, found.rows / np.where(totals, totals, np.nan))

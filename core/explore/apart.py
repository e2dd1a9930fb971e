"""What sets selected rows apart from the others. They were picked by eye, so no p-value is shown."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from core.explore.association import measured, plottable
from core.explore.levels import Levels
from core.explore.links import link
from core.explore.picking import Picked
from core.phrases import figure, percent
from core.table.profile import iso
from core.table.table import Table

MOST_COLUMNS = 6


def set_apart(table: Table, found: Picked, as_levels: Collection[str] = ()) -> pd.DataFrame:
    """The columns that differ most beyond what their number of levels gives by chance, but for those in the rule."""
    ruled = {rule.column for rules in found.choices for rule in rules}
    part, chosen = table if found.among.all() else table.taking(found.among, found.digest), found.mask[found.among]
    sides = Levels("selected", ("others", "selected"), chosen.astype(np.int32))
    links = {name: link(sides, measured(part, name, as_levels)) for name in plottable(part) if name not in ruled}
    real = {name: each for name, each in links.items() if each.among(len(links)).is_real}
    beyond = {name: each.strength**2 - each.by_chance**2 for name, each in real.items()}
    strongest = sorted(beyond, key=beyond.__getitem__, reverse=True)[:MOST_COLUMNS]
    return pd.DataFrame(
        [(name, links[name].strength, *_compared(part, name, chosen, as_levels)) for name in strongest],
        columns=["Column", "Strength", "Compared by", "Selected", "Others"],
    )


def _compared(table: Table, name: str, chosen: np.ndarray, as_levels: Collection[str]) -> tuple[str, str, str]:
    """By the mean, or by the share of the level that is most in excess."""
    levels, column = measured(table, name, as_levels), table.frame[name]
    if not isinstance(levels, Levels):
        inside, outside = column[chosen].mean(), column[~chosen].mean()
        if column.dtype.kind == "M":
            return "Mean", iso(inside.round("min")), iso(outside.round("min"))
        return "Mean", figure(inside), figure(outside)
    sides = levels.codes[chosen], levels.codes[~chosen]
    inside, outside = (np.bincount(codes, minlength=len(levels.names)) / len(codes) for codes in sides)
    most = int(np.argmax(inside - outside))
    return f"Share of {levels.names[most]}", percent(inside[most]), percent(outside[most])

"""The columns that views open on."""

from collections.abc import Collection, Sequence

from core.explore.association import first_to_show
from core.table.table import Table


def opening_pair(
    table: Table, features: Sequence[str], target: str | None, as_levels: Collection[str]
) -> tuple[str, str | None]:
    """A column, and what to plot it against."""
    return first_to_show(table, features), target

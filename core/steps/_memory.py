"""Refusing a table that would not fit, before it is built."""

import psutil

from core.errors import FoldwiseError
from core.table.limits import MAX_COLUMNS


def check_fits(rows: int, columns: int, way_out: str) -> None:
    """A quarter of the machine's memory is the most: fitting makes copies."""
    if columns > MAX_COLUMNS:
        raise FoldwiseError(
            f"it would make {columns:,} columns ({rows * columns * 8 / 1024**3:,.1f} GB), and the limit is "
            f"{MAX_COLUMNS:,}. {way_out}"
        )
    size, limit = rows * columns * 8, psutil.virtual_memory().total / 4
    if size > limit:
        raise FoldwiseError(
            f"{rows:,} rows × {columns:,} columns would take {size / 1024**3:,.1f} GB, and this machine has room for "
            f"{limit / 1024**3:,.1f} GB. {way_out}"
        )

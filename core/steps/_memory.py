"""Refusing a table that would not fit, before it is built."""

import pandas as pd

from core.errors import TooLarge
from core.memory import check_room
from core.phrases import in_bytes, quoted
from core.table.limits import MAX_COLUMNS
from core.table.profile import text_bytes


def check_fits(rows: int, columns: int, way_out: str, most: int = MAX_COLUMNS) -> None:
    if columns > most:
        raise TooLarge(
            f"it would make {columns:,} columns ({in_bytes(rows * columns * 8)}), and the limit is {most:,}. {way_out}"
        )
    check_room(rows * columns * 8, f"{rows:,} rows × {columns:,} columns", way_out)


def check_texts(X: pd.DataFrame, rows: int) -> None:
    """For a step that writes out each row's text, which the table holds only once however often it comes."""
    for name, column in X.items():
        size = text_bytes(column) * rows / len(column)
        check_room(size, f"the texts of {quoted(name)}, row by row,", "Leave it out, or encode it as categories first.")

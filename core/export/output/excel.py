"""Rows of a table as a workbook, in which no text is ever taken for a formula, a link or a number."""

import io
import math
import tempfile
from collections.abc import Callable
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from core.errors import TooLarge
from core.export.output.extract import Extract, typed
from core.phrases import counted, quoted
from core.progress import Progress, silent
from core.table.notation.plain import level_texts, plain_texts
from core.table.options import Kind
from core.table.table import Table

MOST_ROWS, MOST_COLUMNS, MOST_CHARACTERS = 1_048_575, 16_384, 32_767
"""What a sheet holds below its header, and what a cell does."""
_FIRST_DAY = pd.Timestamp(1900, 3, 1)
"""Excel has no dates before 1900, and counts a 29 February in that year."""
_DAY_ZERO = pd.Timestamp(1899, 12, 30)
_CELLS_AT_ONCE = 50_000
_ELSE = "Download CSV or Parquet"

Writer = Callable[[int, int, Any], object]
"""Puts a value at a row and a column."""


class _EveryDigit(float):
    """XlsxWriter formats a number with 16 digits, and some floats need 17."""

    def __format__(self, spec: str) -> str:
        return repr(self)


def overlong_columns(table: Table) -> list[str]:
    """Those that know a text which no cell holds, or are named by one."""
    return [
        name
        for name, column in table.frame.items()
        if len(name) > MOST_CHARACTERS or (column.dtype == "category" and _too_long(level_texts(column)))
    ]


def _too_long(texts: pa.Array) -> bool:
    return (pc.max(pc.utf8_length(texts)).as_py() or 0) > MOST_CHARACTERS


def check_excel(extract: Extract, overlong: list[str]) -> None:
    """`overlong` is what `overlong_columns` gives."""
    if extract.count > MOST_ROWS:
        raise TooLarge(f"An Excel sheet holds {MOST_ROWS:,} rows, not {extract.count:,}. {_ELSE}, or filter the rows.")
    if (width := len(extract.table.kinds)) > MOST_COLUMNS:
        raise TooLarge(f"An Excel sheet holds {MOST_COLUMNS:,} columns, not {width:,}. {_ELSE}.")
    for name in overlong:
        column = extract.table.column(name)
        column = column if extract.rows is None else column.iloc[extract.rows]
        if len(name) > MOST_CHARACTERS or _too_long(level_texts(column.cat.remove_unused_categories())):
            raise TooLarge(f"An Excel cell holds {MOST_CHARACTERS:,} characters, and {quoted(name)} has more. {_ELSE}.")


def excel_file(extract: Extract, progress: Progress = silent) -> bytes:
    from xlsxwriter import Workbook

    check_excel(extract, overlong_columns(extract.table))
    frame, file = extract.frame(), io.BytesIO()
    with tempfile.TemporaryDirectory() as folder:  # the rows wait there, and not in memory
        book = Workbook(file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        sheet = book.add_worksheet("Table")
        sheet.freeze_panes(1, 0)
        heading, arrays, writers = _text_writer(sheet, book.add_format({"bold": True})), [], []
        for at, (name, column) in enumerate(frame.items()):
            array, writer, width = _column(book, sheet, column, extract.table.kinds[name])
            sheet.set_column(at, at, min(max(len(name) + 2, width), 40))
            heading(0, at, name)
            arrays.append(array)
            writers.append(writer)
        step = _CELLS_AT_ONCE // len(arrays) + 1
        for start in range(0, len(frame), step):
            progress(0.9 * start / len(frame), f"{start:,} of {counted(len(frame), 'row')}")
            values = (array.slice(start, step).to_pylist() for array in arrays)
            for row, cells in enumerate(zip(*values, strict=True), start + 1):
                for at, cell in enumerate(cells):
                    if cell is not None:
                        writers[at](row, at, cell)
        progress(0.9, "Packing the file")
        book.close()
    return file.getvalue()


def _column(book: Any, sheet: Any, column: pd.Series, kind: Kind) -> tuple[pa.Array, Writer, int]:
    """Its cells, what writes one, and how many characters wide it must be."""
    array = typed(column, kind)
    if pa.types.is_boolean(array.type):
        return array, sheet.write_boolean, 8
    if column.dtype.kind == "M" and not (column < _FIRST_DAY).any():
        shape = "yyyy-mm-dd" if pa.types.is_date(array.type) else "yyyy-mm-dd hh:mm:ss"
        days = pa.array((column.dt.as_unit("us") - _DAY_ZERO) / pd.Timedelta(days=1), from_pandas=True)
        return days, _number_writer(sheet, book.add_format({"num_format": shape})), len(shape) + 2
    if pa.types.is_integer(array.type) or pa.types.is_floating(array.type):
        # Unformatted, a whole number of 12 digits would show an exponent.
        whole = book.add_format({"num_format": "0"}) if pa.types.is_integer(array.type) else None
        return array, _number_writer(sheet, whole), len(f"{pc.max(pc.abs(array)).as_py() or 0:.0f}") + 8
    return plain_texts(column), _text_writer(sheet, book.add_format({"num_format": "@"})), 20


def _number_writer(sheet: Any, style: Any) -> Writer:
    def write(row: int, column: int, number: float) -> None:
        if math.isinf(number):
            sheet.write_string(row, column, str(number))
        else:
            sheet.write_number(row, column, _EveryDigit(number) if type(number) is float else number, style)

    return write


def _text_writer(sheet: Any, style: Any) -> Writer:
    def write(row: int, column: int, text: str) -> None:
        if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for markup of its own
            sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:], style)
        else:
            sheet.write_string(row, column, text, style)

    return write

"""Cutting one sheet of a workbook into cells."""

import io
from dataclasses import replace
from datetime import date, datetime, time, timedelta

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook

from core.errors import FoldwiseError, first_line
from core.phrases import listed, quoted
from core.table.cells import Cells, Origin, Stored, TextColumn, assemble
from core.table.layout import SAMPLE_ROWS, Row, find_layout
from core.table.notes import Note
from core.table.options import ReadOptions

_STORED: dict[type, Stored] = {int: "f", float: "f", date: "M", datetime: "M", timedelta: "m", bool: "b"}


def sheet_names(data: bytes) -> list[str]:
    return list(_open(data).sheet_names)


def read_workbook(data: bytes, options: ReadOptions) -> Cells:
    book = _open(data)
    sheets = list(book.sheet_names)
    if options.sheet is not None and options.sheet not in sheets:
        raise FoldwiseError(f"The workbook has no sheet called {quoted(options.sheet)}. Choose among {listed(sheets)}.")
    try:
        # A sheet of a row or two is a cover page, unless there is nothing better.
        name = options.sheet or next((each for each in sheets if book.get_sheet_by_name(each).height > 2), sheets[0])
        grid = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
    except CalamineError as error:
        raise _unreadable(error) from error

    sample = [Row(line, list(map(_text, cells))) for line, cells in enumerate(grid[:SAMPLE_ROWS], 1)]
    try:
        layout = find_layout(sample, options.header_row)
    except FoldwiseError as error:
        raise FoldwiseError(f"Sheet {quoted(name)}: {error}") from error
    layout = replace(layout, width=len(grid[0]))
    notes = []
    if len(sheets) > 1 and options.sheet is None:
        others = listed(each for each in sheets if each != name)
        notes.append(Note(f"Read the sheet {quoted(name)}. The workbook also has {others}.", check=True))
    fields = [_column(cells) for cells in zip(*grid[layout.first_line - 1 :], strict=True)]
    return assemble(fields, layout, Origin("workbook", sheet=name, sheets=tuple(sheets)), notes)


def _open(data: bytes) -> CalamineWorkbook:
    try:
        return CalamineWorkbook.from_filelike(io.BytesIO(data))
    except CalamineError as error:
        raise _unreadable(error) from error


def _unreadable(error: Exception) -> FoldwiseError:
    return FoldwiseError(f"The workbook cannot be read ({first_line(error)}). Save it again, without a password.")


def _column(cells: tuple[object, ...]) -> TextColumn:
    texts = list(map(_text, cells))
    typed = {text: _STORED[type(cell)] for text, cell in zip(texts, cells, strict=True) if type(cell) in _STORED}
    column = TextColumn.of(pa.array(texts, pa.string()))
    return replace(column, types=np.array([typed.get(text, "U") for text in column.values.to_pylist()]))


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15:
        return str(int(cell))
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    return str(cell)

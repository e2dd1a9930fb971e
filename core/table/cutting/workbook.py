"""Cutting one sheet of a workbook into cells."""

from bisect import bisect_left
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from itertools import pairwise

import numpy as np
import pyarrow as pa

from core.errors import FoldwiseError
from core.phrases import counted, joined, listed, quoted
from core.table.cutting.cells import Cells, Origin, Stored, TextColumn, assemble
from core.table.cutting.layout import SAMPLE_ROWS, Row, find_layout
from core.table.cutting.merged import merged_cells, spread
from core.table.cutting.sheet_choice import chosen_sheet
from core.table.cutting.sheet_reader import column_letters
from core.table.cutting.sheets import Sheet
from core.table.limits import check_cells, check_width
from core.table.notes import Note
from core.table.options import ReadOptions
from core.table.source import Content

_STORED: dict[type, Stored] = {int: "f", float: "f", date: "M", datetime: "M", timedelta: "m", bool: "b"}
FAR_ROWS, FAR_COLUMNS, MOST_FAR_CELLS = 10_000, 1000, 10


def read_workbook(content: Content, options: ReadOptions) -> Cells:
    sheet, notes = chosen_sheet(content, options)
    if sheet.name is None:
        raise FoldwiseError(
            f"The workbook has no sheet called {quoted(options.sheet)}. Choose among {listed(sheet.sheets)}."
        )
    if len(sheet.sheets) > 1 and options.sheet is None:
        others = listed(each for each in sheet.sheets if each != sheet.name)
        notes.append(Note(f"Read the sheet {quoted(sheet.name)}. The workbook also has {others}.", check=True))
    sheet, far = _without_far_cells(sheet)
    if far:
        notes.append(Note(f"Left out {counted(len(far), 'cell')} far from the table: {joined(far)}.", check=True))
    (height, width), lines, columns = sheet.ends, sheet.lines, sheet.columns
    check_width(width)
    check_cells(len(lines), len(columns), content.packed)

    sample = [
        Row(line, [_text(columns[at][row]) if at in columns else "" for at in range(width)])
        for row, line in enumerate(lines[: bisect_left(lines, SAMPLE_ROWS + 1)])
    ]
    try:
        layout = replace(find_layout(sample, options.header_row, options.rules), width=width)
    except FoldwiseError as error:
        raise FoldwiseError(f"Sheet {quoted(sheet.name)}: {error}") from error
    first = bisect_left(lines, layout.first_line)
    filled, merged = spread(sheet, layout.first_line)
    blank = _column([""] * (len(lines) - first))
    fields = [_column(columns[at][first:], at in sheet.percent) if at in columns else blank for at in range(width)]
    origin = Origin("workbook", sheet=sheet.name, sheets=tuple(sheet.sheets), ragged=bool(far))
    skipped = height - layout.first_line + 1 - len(blank.codes)
    cells = assemble(fields, layout, origin, notes, skipped)
    if not merged:
        return cells
    names = {at: cells.origin.names[at] for at in merged}
    for at in merged:
        fields[at] = _column(filled.columns[at][first:], at in sheet.percent)
    numbers = [name for at, name in names.items() if fields[at].stored_as("f").any()]
    taken, note = merged_cells(list(names.values()), numbers).settled(options)
    if taken:
        cells = assemble(fields, layout, replace(origin, merged=tuple(names.values())), notes, skipped)
    return cells.noting(note)


def _without_far_cells(sheet: Sheet) -> tuple[Sheet, list[str]]:
    """Without the few cells to the right of the table that are also far from it, and so belong to no column."""
    if not sheet.columns:
        return sheet, []
    last_line = next((a for a, b in pairwise(sheet.lines) if b - a > FAR_ROWS), sheet.lines[-1])
    last_column = next((a for a, b in pairwise(sheet.columns) if b - a > FAR_COLUMNS), max(sheet.columns))
    columns, far = dict(sheet.columns), list[str]()
    for at, cells in reversed(sheet.columns.items()):
        held = {line: cell for line, cell in zip(sheet.lines, cells, strict=True) if cell != ""}
        if len(far) + len(held) > MOST_FAR_CELLS or (at <= last_column and min(held) <= last_line):
            break
        far[:0] = [f"{column_letters(at)}{line} ({quoted(_text(cell), 30)})" for line, cell in held.items()]
        del columns[at]
    if not far:
        return sheet, []
    rows = [row for row in range(len(sheet.lines)) if any(cells[row] != "" for cells in columns.values())]
    columns = {at: [cells[row] for row in rows] for at, cells in columns.items()}
    lines = [sheet.lines[row] for row in rows]
    return replace(sheet, lines=lines, columns=columns, ends=(lines[-1], max(columns) + 1)), far


def _column(cells: list[object], percent: bool = False) -> TextColumn:
    texts = list(map(_text, cells))
    typed = {text: _STORED[type(cell)] for text, cell in zip(texts, cells, strict=True) if type(cell) in _STORED}
    column = TextColumn.of(pa.array(texts, pa.string()))
    types = np.array([typed.get(text, "U") for text in column.values.to_pylist()])
    return replace(column, types=types, percent=percent and "f" in typed.values())


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15:
        return str(int(cell))
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    return str(cell)

"""Rows that are about the table and not in it: units, totals, footers and repeated headers."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa

from core.phrases import counted, listed, quoted
from core.table import markers
from core.table.cells import Cells, TextColumn
from core.table.layout import looks_like_value
from core.table.notes import Fix, Note
from core.table.numbers import parse_numbers
from core.table.options import StrayRows

_TOTAL = re.compile(
    r"(grand |sub ?)?totals?\b.*|sum|all|average|mean|summe|gesamt\w*|totale|totaal|итого|всего|[合总總]?[计計]", re.I
)
_LOOKED_AT = 50
"""How many columns are enough to recognise such a row."""


def point_out_or_drop(cells: Cells, drop: tuple[StrayRows, ...]) -> Cells:
    keep = np.ones(cells.rows, dtype=bool)
    notes = []
    for kind, rows, what in _find(cells):
        if kind in drop:
            keep[rows] = False
            notes.append(Note(f"Dropped {what}."))
        else:
            fix = Fix("Drop it" if len(rows) == 1 else "Drop them", {"drop": (*drop, kind)})
            notes.append(Note(f"Kept as data, though it seems to be {what}.", check=True, fix=fix))
    if not keep.all():
        cells = replace(
            cells.keeping(keep), origin=replace(cells.origin, dropped=tuple(np.flatnonzero(~keep).tolist()))
        )
    return cells.noting(*notes)


def _find(cells: Cells) -> Iterator[tuple[StrayRows, list[int], str]]:
    if cells.rows < 3:
        return
    columns = list(cells.columns.values())[:_LOOKED_AT]
    valued = [column for column in columns if _holds_values(column)]
    if headers := _repeated_headers(cells):
        yield "headers", headers, f"the header again, in {counted(len(headers), 'row')}"

    units = [cell for column in valued if (cell := column.cell(0)) not in markers.AMONG_VALUES]
    units = units or [cell for cell in cells.row(0) if cell] * all(cell in ("", "-") for cell in cells.row(0))
    if units and not any(map(looks_like_value, units)) and 0 not in headers:
        yield "units", [0], f"a row of units below the header ({listed(units, most=3)})"

    last = cells.rows - 1
    while last > max(cells.rows - 10, 1) and len(columns) > 1 and _is_remark(columns, last):
        last -= 1
    if footer := list(range(last + 1, cells.rows)):
        yield "footer", footer, f"a footer below the table ({quoted(columns[0].cell(footer[0]))})"

    label = next((cell for column in columns if _TOTAL.fullmatch((cell := column.cell(last)).rstrip(":"))
                  and column.counts[column.codes[last]] == 1), None)  # fmt: skip
    if valued and (label or _sums_up(valued, last)):
        yield "totals", [last], f"a totals row at the end ({quoted(label) if label else 'it sums the rows above'})"


def _holds_values(column: TextColumn) -> bool:
    rows = np.linspace(1, len(column.codes) - 1, 9, dtype=int)
    present = [cell for row in rows if (cell := column.cell(row)) not in markers.AMONG_VALUES]
    return sum(map(looks_like_value, present)) * 2 > len(present)


def _repeated_headers(cells: Cells) -> list[int]:
    if not cells.origin.header_line:
        return []
    same = None
    for name, column in list(cells.columns.items())[:_LOOKED_AT]:
        found = column.among([name, re.sub(r"\.\d+$|^Unnamed: \d+$", "", name)])
        if not found.any():
            return []
        same = found[column.codes] if same is None else same & found[column.codes]
    return [] if same is None else np.flatnonzero(same).tolist()


def _is_remark(columns: list[TextColumn], row: int) -> bool:
    """A phrase in the first cell, seen nowhere else, and next to nothing beside it."""
    first, *rest = columns
    text = first.cell(row)
    beside = [cell for column in rest if (cell := column.cell(row))]
    return (
        first.counts[first.codes[row]] == 1
        and (" " in text or text.startswith(("#", "```", "---", "===", "\x1a")))
        and not looks_like_value(text)
        and not _TOTAL.fullmatch(text)
        and len(beside) * 3 <= len(rest)
        and not any(map(looks_like_value, beside))
    )


def _sums_up(columns: list[TextColumn], row: int) -> bool:
    """Whether the row is the sum of those above in two columns, or in the only one it fills."""
    filled = [column for column in columns[:8] if column.cell(row)]
    matches = sum(any(_is_sum(column, row, mark) for mark in ".,") for column in filled)
    return row >= 3 and matches >= min(max(len(filled), 1), 2)


def _is_sum(column: TextColumn, row: int, decimal: str) -> bool:
    # A sum exceeds its neighbours, which spares parsing the whole column for nearly every table.
    near = parse_numbers(pa.array([column.cell(i) for i in range(max(row - 30, 0), row + 1)]), decimal)
    above = near[:-1][np.isfinite(near[:-1])]
    if not np.isfinite(near[-1]) or np.count_nonzero(above) < 3 or near[-1] < above.sum() * 0.999:
        return False
    values = parse_numbers(column.values, decimal)[column.codes[:row]]
    return bool(np.isclose(values[np.isfinite(values)].sum(), near[-1], rtol=1e-4))

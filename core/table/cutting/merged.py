"""Cells that a workbook merges down over several rows."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace

from core.phrases import listed
from core.table.cutting.sheets import Sheet
from core.table.rules import Guess


def spread(sheet: Sheet, first_line: int) -> tuple[Sheet, list[int]]:
    """With the value of each cell that is merged within the data in all its rows, and the columns that this changes.

    A row that holds nothing else is still blank, and so a range costs no more than the rows that the sheet has.
    """
    changed: dict[int, list[object]] = {}
    reached: dict[int, int] = {}
    for at, top, bottom in sorted(sheet.merged):
        start, stop = bisect_left(sheet.lines, top), bisect_right(sheet.lines, bottom)
        if top < first_line or at not in sheet.columns or stop - start < 2 or start < reached.get(at, 0):
            continue
        cells, reached[at] = sheet.columns[at], stop
        if sheet.lines[start] == top and cells[start] != "" and "" in cells[start:stop]:
            changed[at] = changed.get(at) or list(cells)
            changed[at][start:stop] = [cells[start] if cell == "" else cell for cell in cells[start:stop]]
    return replace(sheet, columns=sheet.columns | changed), list(changed)


def merged_cells(names: Sequence[str], numbers: Sequence[str]) -> Guess:
    """The columns with `numbers` are in doubt, as a number may be a sum over its rows."""
    done = "each of these rows got the cell's value"
    if numbers:
        done += f". Check that the numbers in {listed(numbers)} hold for each row, and are no sums"
    evidence = f"cells in {listed(names)} are merged over several rows"
    return Guess("merged_cells", evidence, done, "Fill their rows", "Leave the gaps", check=bool(numbers))

"""Leaving out of new rows only what cannot be a case.

`core.portable.strays` has the same rules for the bundle's scripts, which read a file whole and know plainer numbers.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import cache

import numpy as np

from core.phrases import counted
from core.portable.strays import MEAN, TOTAL
from core.table.cutting.cells import Cells
from core.table.cutting.stray_rows import repeated_headers, tells_headers
from core.table.cutting.totals import Marked, are_sums, heads_the_rest, labelled_rows, leading_label
from core.table.notes import Note
from core.table.options import StrayRows

Known = Mapping[int, Mapping[str, str]]
Cut = Iterator[tuple[Cells, bool]]
"""A file's pieces, each with whether it is the last."""


def cases(pieces: Cut, again: Callable[[], Cut], known: Known, keep: tuple[StrayRows, ...]) -> Iterator[Cells]:
    """Each piece without repeated headers, proven totals and the `known` stray rows of the training file.

    A file in several pieces is read `again` for its sums, if it has a row that is labelled as a total.
    """
    start, head = 0, list[int]()
    proven = cache(lambda: are_sums(_marked(*piece, [] if i else head) for i, piece in enumerate(again())))
    unsaid: list[Note] = []
    for cells, last in pieces:
        found = {}
        if "headers" not in keep and (headers := repeated_headers(cells)) and tells_headers(cells):
            found["the header again, in {}"] = headers
        if "totals" not in keep:
            if not start and "subtotals" not in keep and (row := leading_label(cells)) is not None:
                head += [row] * heads_the_rest(row, [cells] if last else (each for each, _ in again()))
                found["{} of totals at the top"] = head
            marked = _marked(cells, last, [] if start else head)
            if marked.totals.any() and (are_sums([marked]) if last and not start else proven()):
                rows = np.flatnonzero(marked.totals | marked.means).tolist()
                at_end = [cells.rows - 1] if last and cells.rows - 1 in rows else []
                found["{} of totals"] = at_end if "subtotals" in keep else rows
        found["{} that the training file had too, as units, totals or a footer"] = _known(cells, known, start, last)

        stays, start = np.ones(cells.rows, dtype=bool), start + cells.rows
        for what, rows in found.items():
            if count := int(stays[rows].sum()):
                unsaid.append(Note(f"Left out {what.format(counted(count, 'row'))}.", check=True))
                stays[rows] = False
        if stays.any() or start == cells.rows:
            yield (cells if stays.all() else cells.keeping(stays)).noting(*unsaid)
            unsaid = []


def _marked(cells: Cells, last: bool, head: list[int]) -> Marked:
    """The rows labelled as totals, and an average that ends the file just below one. Nor is a `head` summed."""
    totals, means = labelled_rows(cells, TOTAL), np.zeros(cells.rows, dtype=bool)
    if totals.any():
        totals[repeated_headers(cells)] = False
        means[-1] = last and cells.rows > 1 and totals[-2] and labelled_rows(cells, MEAN)[-1]
    totals[head], means[head] = False, True
    return Marked(cells, totals, means, last)


def _known(cells: Cells, known: Known, start: int, last: bool) -> list[int]:
    """Those in the same place with the same cells, as far as this file has their columns."""
    rows = []
    for position, texts in known.items():
        row = position - start if position >= 0 else position + cells.rows if last else -1
        shared = {name: text for name, text in texts.items() if name in cells.columns}
        if 0 <= row < cells.rows and any(shared.values()):
            rows += [row] * all(cells.columns[name].cell(row) == text for name, text in shared.items())
    return rows

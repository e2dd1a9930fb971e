"""Rows that are about the table and not in it: units, totals, footers and repeated headers."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from core.phrases import counted, listed, quoted
from core.portable.strays import LOOKED_AT, MEAN, TOTAL
from core.table.cutting.cells import Cells, TextColumn
from core.table.cutting.header_rows import NO_ANSWER, described_header
from core.table.cutting.rows import looks_like_value
from core.table.cutting.totals import (
    PLAIN_TOTAL,
    heads_the_rest,
    labelled_rows,
    leading_label,
    numbers_of,
    proven_totals,
)
from core.table.notation import markers
from core.table.notation.numbers import parse_numbers, units_in
from core.table.notation.spelling import matching
from core.table.notes import Fix, Note
from core.table.options import ReadOptions, StrayRows
from core.table.rules import Guess

_TOTAL = re.compile(
    r"(grand |sub ?)?totals?\b.*|sum|all|average|mean|summe|gesamt\w*|totale|totaal|итого|всего|[合总總]?[计計]", re.I
)
_MOST_RECORDED = 100


class _Stray(NamedTuple):
    kind: StrayRows
    rows: list[int]
    what: str
    proven: bool
    """Whether the file leaves no doubt that the rows are no data."""
    labelled: bool = False


class _Move(Fix):
    """Puts one kind of row under `keep` or `drop`, and leaves the others where they are by then."""

    def applied_to(self, options: ReadOptions) -> ReadOptions:
        ((to, kind),) = self.changes.items()
        lists = {key: [each for each in getattr(options, key) if each != kind] for key in ("drop", "keep")}
        lists[to].append(kind)
        return options.but(**lists)


def without_strays(cells: Cells, options: ReadOptions) -> Cells:
    """Leaves out those that are proven and points out the rest, unless the options say otherwise."""
    keep = np.ones(cells.rows, dtype=bool)
    strays, notes = list(_find(cells, options)), []
    texts: dict[int, dict[str, str]] = {}
    if found := _described(cells, strays, options):
        count, guess = found
        taken, note = guess.settled(options)
        notes.append(note)
        if taken:
            keep[:count] = False
            texts = _recorded(cells, _Stray("units", list(range(count)), "", False))
            strays = [_moved(stray, 0, count) for stray in _find(cells.keeping(keep), options)]
    for stray in strays:
        them = "it" if len(stray.rows) == 1 else "them"
        if stray.kind not in options.keep and (stray.proven or stray.kind in options.drop):
            keep[stray.rows] = False
            texts |= _recorded(cells, stray)
            fix = _Move(f"Bring {them} back", {"keep": stray.kind})
            notes.append(Note(f"Left out {stray.what}.", check=stray.kind not in options.drop, fix=fix))
        else:
            fix = _Move(f"Leave {them} out", {"drop": stray.kind})
            notes.append(Note(f"Kept as data, though it seems to be {stray.what}.", check=True, fix=fix))
    origin = replace(cells.origin, stray_texts=texts, kept=options.keep)
    return replace(cells if keep.all() else cells.keeping(keep), origin=origin).noting(*notes)


def _described(cells: Cells, strays: list[_Stray], options: ReadOptions) -> tuple[int, Guess] | None:
    """Rows that describe the columns are known again by their cells, as a row of units is."""
    if cells.rows < 3 or not cells.origin.has_names or cells.origin.stacked:
        return None
    settled = any(0 in stray.rows and (stray.proven or stray.kind in options.drop) for stray in strays)
    columns = list(cells.columns.values())[:LOOKED_AT]
    first = [[column.cell(row) for column in columns] for row in (0, 1)]
    alone = not settled and all(_is_alone(column, 0) for column in columns)
    valued = [at for at, column in enumerate(columns) if alone and _holds_values(column)]
    alone = alone and not _is_typed(columns) and not any(map(looks_like_value, first[0]))
    return described_header(first, valued, alone, bool(options.wants("header_rows")))


def _moved(stray: _Stray, start: int, count: int) -> _Stray:
    """With its rows where they were before `count` rows were taken out at `start`."""
    return stray._replace(rows=[row + count * (row >= start) for row in stray.rows])


def _recorded(cells: Cells, stray: _Stray) -> dict[int, dict[str, str]]:
    """Many rows that are proven need no record, since a script proves them again."""
    most = 1 if stray.kind == "headers" else _MOST_RECORDED
    start = cells.rows if stray.kind == "footer" else 0
    columns = list(cells.columns.items())[:LOOKED_AT]
    return {
        row - start: {name: column.cell(row) for name, column in columns if _is_plain(column, row)}
        for row in (stray.rows[:most] if stray.proven else stray.rows)
    }


def _is_plain(column: TextColumn, row: int) -> bool:
    """Whether the cell is text or a number, which every reader writes alike."""
    return column.types is None or column.types[column.codes[row]] in ("U", "f")


def _find(cells: Cells, options: ReadOptions) -> Iterator[_Stray]:
    if cells.rows < 2:
        return
    columns = list(cells.columns.values())[:LOOKED_AT]
    valued, labels = _by_sort(columns)
    if headers := repeated_headers(cells):
        yield _Stray("headers", headers, f"the header again, in {counted(len(headers), 'row')}", tells_headers(cells))

    units = [cell for column in valued if (cell := column.cell(0)) not in markers.AMONG_VALUES]
    if "-" in cells.row(0) and set(cells.row(0)) <= {"", "-"}:
        units = ["-"]
    are_values = any(map(looks_like_value, units)) or _have_units(units) or _is_typed(valued)
    if units and not are_values and 0 not in headers:
        what = f"a row of units below the header ({listed(units, most=3)})"
        yield _Stray("units", [0], what, _are_units(units, valued, labels))
    if cells.rows < 3:
        return

    end = cells.rows - 1
    while end > max(cells.rows - 10, 1) and len(columns) > 1 and _is_remark(columns, end):
        end -= 1
    if footer := list(range(end + 1, cells.rows)):
        yield _Stray("footer", footer, f"a footer below the table ({quoted(columns[0].cell(footer[0]))})", False)
    data = np.ones(cells.rows, dtype=bool)
    data[[*headers, *footer]] = False
    apart = "subtotals" in options.keep and "totals" not in options.keep
    first = _first_total(cells, "subtotals" if apart else "totals")
    yield from [first] if first else []
    if first and first.proven:
        rest = np.arange(cells.rows) != first.rows[0]
        yield from (_moved(each, first.rows[0], 1) for each in _totals(cells.keeping(rest), data[rest], end - 1, apart))
    else:
        yield from _totals(cells, data, end, apart)


def _first_total(cells: Cells, kind: StrayRows) -> _Stray | None:
    """A row at the top that sums those below. Without a label it needs the proof that the last row would."""
    if (row := leading_label(cells)) is not None:
        label = next(cell for cell in cells.row(row) if _is_label(cell))
        proven = heads_the_rest(row, [cells])
        alone = any(column.cell(row) == label and _is_alone(column, row) for column in cells.columns.values())
        if proven or (
            not row and alone and re.fullmatch(PLAIN_TOTAL, label) and _by_sort([*cells.columns.values()])[0]
        ):
            return _Stray(kind, [row], f"a totals row at the top ({quoted(label)})", proven, labelled=True)
        return None
    columns = list(cells.columns.items())[:LOOKED_AT]
    upturned = replace(cells, columns={name: replace(column, codes=column.codes[::-1]) for name, column in columns})
    filled = [column for column in _by_sort([*upturned.columns.values()])[0] if column.cell(-1)][:8]
    if cells.rows > 6 and len(filled) > 1 and _sums_up(filled, cells.rows - 1):
        proven = any(each.proven for each in _last_total(upturned, cells.rows - 1))
        return _Stray(kind, [0], "a totals row at the top (it sums the rows below)", True) if proven else None
    return None


def _totals(cells: Cells, data: np.ndarray, end: int, apart: bool) -> Iterator[_Stray]:
    """All that are proven are one stray, unless those above the last row are to be set `apart`."""
    proven = proven_totals(cells, data)
    rows = np.flatnonzero(proven).tolist()
    if rows and not apart:
        yield _labelled("totals", cells, rows, end, True)
        if not proven[end]:  # a grand total may lack its label
            yield from (last._replace(rows=[end]) for last in _last_total(cells.keeping(~proven), end - len(rows)))
        return
    last = list(_last_total(cells, end))
    yield from last
    if not rows and last and last[0].labelled and not last[0].proven:
        rows = np.flatnonzero(labelled_rows(cells, PLAIN_TOTAL) & data).tolist()
    if above := [row for row in rows if not last or row != end]:
        yield _labelled("subtotals", cells, above, end, bool(proven.any()))


def _labelled(kind: StrayRows, cells: Cells, rows: list[int], end: int, proven: bool) -> _Stray:
    labels = [
        next(cell for column in cells.columns.values() if _is_label(cell := column.cell(row))) for row in rows[:10]
    ]
    what = "a totals row at the end" if rows == [end] else counted(len(rows), "totals row")
    words = listed(dict.fromkeys(labels), most=3)
    return _Stray(kind, rows, f"{what} ({words})", proven, labelled=True)


def _is_label(cell: str) -> bool:
    return bool(matching(pa.array([cell]), f"{TOTAL}|{MEAN}")[0])


def _last_total(cells: Cells, end: int) -> Iterator[_Stray]:
    """The last row on its own, which needs no label, or may have one that real rows share."""
    columns = list(cells.columns.values())[:LOOKED_AT]
    valued, labels = _by_sort(columns)
    alone = [column.cell(end) for column in columns if _is_alone(column, end)]
    label = next((cell for cell in alone if _TOTAL.fullmatch(cell.rstrip(":"))), None)
    filled = [column for column in valued if column.cell(end)][:8]
    if label and valued:
        proven = end >= 2 and any(_is_sum(column, end, mark) for column in filled for mark in ".,")
        yield _Stray("totals", [end], f"a totals row at the end ({quoted(label)})", proven, labelled=True)
    elif _sums_up(filled, end):
        named = [column for column in labels if column.cell(end)]
        # A few small numbers add up by chance, and in a doubling series every row does.
        by_chance = (end < 6 and len(named) == len(labels)) or _sums_up(filled, end - 1)
        proven = len(columns) > 1 and not by_chance and all(_is_alone(column, end) for column in named)
        yield _Stray("totals", [end], "a totals row at the end (it sums the rows above)", proven)


def _by_sort(columns: list[TextColumn]) -> tuple[list[TextColumn], list[TextColumn]]:
    """Those of numbers or dates, and the others."""
    valued = [column for column in columns if _holds_values(column)]
    return valued, [column for column in columns if not any(column is each for each in valued)]


def _is_typed(columns: list[TextColumn]) -> bool:
    """Whether the first row has a cell that is stored as a value, however that is written."""
    return any(column.types is not None and column.types[column.codes[0]] != "U" for column in columns)


def _is_alone(column: TextColumn, row: int) -> bool:
    return bool(column.counts[column.codes[row]] == 1)


def _are_units(units: list[str], valued: list[TextColumn], labels: list[TextColumn]) -> bool:
    """Whether the first row cannot be a case whose numbers are merely unreadable, as `Leeds, unknown, ca. 5` is."""
    if any(column.cell(0) not in markers.AMONG_VALUES and not _is_alone(column, 0) for column in (*valued, *labels)):
        return False
    if any(re.search(r"(?<![\w^])\d", re.sub(r"^[(\[].*[)\]]$|/ ?\d+|^1/", "", unit)) for unit in units):
        return False
    if any(map(NO_ANSWER.fullmatch, units)):
        return False
    if units_in(pa.array([f" {unit}" for unit in units])) or any(unit[0] in "([" for unit in units):
        return True
    unnamed = all(column.cell(0) in ("", "-") for column in labels)
    return unnamed and (bool(labels) or len(set(units)) > 1)


def _holds_values(column: TextColumn) -> bool:
    rows = np.linspace(1, len(column.codes) - 1, 9, dtype=int)
    present = [cell for row in rows if (cell := column.cell(row)) not in markers.AMONG_VALUES]
    return sum(map(looks_like_value, present)) * 2 > len(present) or _have_units(present)


def _have_units(cells: list[str]) -> bool:
    return bool(np.isfinite(parse_numbers(pa.array(cells, pa.string()), ".")).sum() * 2 > len(cells))


def tells_headers(cells: Cells) -> bool:
    """In a single column of text, the name may well be one of the values."""
    first, *others = cells.columns.values()
    return bool(others) or (cells.rows > 1 and _holds_values(first))


def repeated_headers(cells: Cells) -> list[int]:
    if not cells.origin.has_names:
        return []
    same = None
    for name, column in list(cells.columns.items())[:LOOKED_AT]:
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


def _sums_up(filled: list[TextColumn], row: int) -> bool:
    """Whether the row is the sum of those above in two columns, or in the only one it fills."""
    matches = sum(any(_tops(column, row, mark) and _is_sum(column, row, mark) for mark in ".,") for column in filled)
    return row >= 3 and matches >= min(max(len(filled), 1), 2)


def _tops(column: TextColumn, row: int, decimal: str) -> bool:
    """A sum exceeds its neighbours, which spares parsing the whole column for nearly every table."""
    near = parse_numbers(pa.array([column.cell(i) for i in range(max(row - 30, 0), row + 1)]), decimal)
    above = near[:-1][np.isfinite(near[:-1])]
    return bool(np.count_nonzero(above) >= 3 and near[-1] >= above.sum() * 0.999)


def _is_sum(column: TextColumn, row: int, decimal: str) -> bool:
    values = numbers_of(column, decimal)[: row + 1]
    above, total = values[:-1][np.isfinite(values[:-1])], values[-1]
    return bool(np.count_nonzero(above) >= 2 and np.isclose(above.sum(), total, rtol=1e-4))

"""Finding the header and the first row of data among a file's first rows."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from core.errors import FoldwiseError
from core.phrases import counted, listed
from core.table.limits import check_width
from core.table.notation import markers
from core.table.notes import Fix, Note

SAMPLE_ROWS = 200
NO_ROWS = "The file has no rows of data, at most a header. Choose a file with rows below the column names."

# Looser than the typing rules: enough to tell a row of numbers and dates from a row of names.
_VALUE = re.compile(
    r"[-+−(]?\s?[$€£¥₹]?\s?[-−]?[.,]?\d[\d.,:/'’\s+\-TZ．，年月日]*([eE][-+]?\d+)?\s?(%|[$€£¥₹]|[AP]M)?\)?"
    r"|[-+]?inf|true|false|\d{1,2}[- ][a-z]{3,9}[- ]\d{2,4}|[a-z]{3,9} \d{1,2}, \d{4}",
    re.IGNORECASE,
)
_GAPS = frozenset(markers.AMONG_VALUES)


def looks_like_value(cell: str) -> bool:
    return _VALUE.fullmatch(cell) is not None


@dataclass(frozen=True)
class Row:
    line: int
    """Where the row starts, counted from 1."""
    raw: list[str]

    @cached_property
    def cells(self) -> list[str]:
        """Trimmed, and without the blanks at the end."""
        cells = [cell.strip() for cell in self.raw]
        while cells and not cells[-1]:
            cells.pop()
        return cells

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


@dataclass(frozen=True)
class Layout:
    header: list[str] | None
    header_line: int
    """0 if there is no header."""
    first_line: int
    """Where the data start."""
    width: int
    row_names: bool
    notes: tuple[Note, ...]
    untrimmed: dict[str, str] = field(default_factory=dict)
    """The names that stood between spaces, as they stood."""


def find_layout(sample: list[Row], header_row: int | None) -> Layout:
    rows = [row for row in sample if row.cells]
    if not rows:
        raise FoldwiseError(NO_ROWS)
    check_width(max(len(row.raw) for row in rows))
    header, start = _guess(rows) if header_row is None else _as_told(rows, header_row)
    body = rows[start:]
    if not body:
        raise FoldwiseError(NO_ROWS)

    notes = []
    if titles := [row for row in rows[:start] if row is not header]:
        text = listed((" ".join(filter(None, row.cells)) for row in titles), most=3)
        notes.append(Note(f"Skipped {counted(len(titles), 'line')} above the table: {text}."))
    if header is None:
        width = max(len(body[0].raw), *(n for n, seen in _extents(body).items() if seen * 10 >= len(body) or n == 1), 1)
        if header_row is None:
            fix = Fix("Use it as the header", {"header_row": body[0].line})
            message = f"Line {body[0].line} looks like data, not a header, so the columns are named V0 to V{width - 1}."
            notes.append(Note(message, check=True, fix=fix))
        return Layout(None, 0, body[0].line, width, False, tuple(notes))

    names = [cell.strip() for cell in header.raw]
    if row_names := _has_row_names(header, body):
        names = ["", *names]
        notes.append(Note("The header is one name short, as R writes it, so each row's first field is its name."))
    elif header_row is None and sum(map(looks_like_value, names)) * 2 > len(names):
        fix = Fix("Read it as data", {"header_row": 0})
        notes.append(Note(f"Line {header.line} is mostly numbers, and was taken as the header.", check=True, fix=fix))
    untrimmed = {raw: raw.strip() for raw in header.raw if raw.strip() not in ("", raw)}
    return Layout(names, header.line, body[0].line, len(names), row_names, tuple(notes), untrimmed)


def _as_told(rows: list[Row], header_row: int) -> tuple[Row | None, int]:
    if header_row == 0:
        width = _usual_extent(rows)
        return None, next(i for i, row in enumerate(rows) if len(row.cells) > 1 or width == 1)
    for i, row in enumerate(rows):
        if row.line == header_row:
            return row, i + 1
    raise FoldwiseError(
        f"Line {header_row} cannot be the header: it is blank, or not among the first {SAMPLE_ROWS} rows. "
        "Choose another line, or 0 for no header."
    )


def _guess(rows: list[Row]) -> tuple[Row | None, int]:
    """The header, if any, and the position of the first row of data."""
    if len(rows) == 1:
        return (None, 0) if any(map(looks_like_value, rows[0].cells)) else (rows[0], 1)
    body = rows[len(rows) // 2 :]
    width = _usual_extent(body)
    valued = _value_columns(body)
    start = next((i for i in range(len(rows)) if _data_start(rows[i : i + 3], valued, width)), None)
    if start is None:
        return _guess_among_text(rows, width)

    # Of the rows above the data, the fullest is the header. A title has fewer cells, or a space after its commas.
    above = [i for i in range(start) if _wide_enough(rows[i], width)]
    if above:
        best = max(above, key=lambda i: (min(rows[i].filled, width - 1), *_header_traits(rows, i), rows[i].filled, -i))
        if len(rows[best].cells) >= width - 1 or not _counts_up(rows[start], rows[start + 1 :], valued):
            return rows[best], best + 1
    if _counts_up(rows[start], rows[start + 1 :], valued):
        return rows[start], start + 1
    return None, start


def _header_traits(rows: list[Row], i: int) -> tuple[bool, ...]:
    row, below = rows[i], rows[i + 1]
    return (
        not any(_is_gap_between(upper, lower) for upper, lower in pairwise(rows[i : i + 2])),
        not row.cells[0].startswith("#") and not row.cells[0].endswith(":"),
        _padded(row) <= _padded(rows[-1]),
        len(row.cells) >= len(below.cells),
    )


def _is_gap_between(upper: Row, lower: Row) -> bool:
    return lower.line - upper.line > 1 + sum(cell.count("\n") for cell in upper.raw)


def _padded(row: Row) -> bool:
    return any(cell.startswith(" ") for cell in row.raw[1:])


def _guess_among_text(rows: list[Row], width: int) -> tuple[Row | None, int]:
    """With no numbers or dates to go by, a row is data if its cells come again below."""
    first = next((i for i, row in enumerate(rows) if row.filled >= max(width - 1, min(width, 2))), 0)
    cells = rows[first].cells
    others = [row.cells for row in rows[first + 1 :] if row.cells != cells]
    recurring = sum(any(other[i : i + 1] == [cell] for other in others) for i, cell in enumerate(cells) if cell)
    return (None, first) if recurring * 2 > len(cells) else (rows[first], first + 1)


def _extents(rows: list[Row]) -> Counter[int]:
    return Counter(len(row.cells) for row in rows)


def _usual_extent(rows: list[Row]) -> int:
    extents = _extents(rows)
    return max(extents, key=lambda extent: (extents[extent], extent))


def _wide_enough(row: Row, width: int) -> bool:
    """Whether the row could name `width` columns. Some names may be blank, and R leaves one out."""
    return len(row.cells) >= min(width, 2) and (row.filled * 2 >= width or len(row.raw) >= width - 1 > 1 < row.filled)


def _value_columns(body: list[Row]) -> set[int]:
    """The columns, of the first hundred and the last, that mostly hold numbers or dates."""
    votes: Counter[int] = Counter()
    for row in body[:50]:
        for i, cell in [*enumerate(row.cells[:100]), *list(enumerate(row.cells))[100:][-1:]]:
            if cell not in _GAPS:
                votes[i] += 1 if looks_like_value(cell) else -1
    return {i for i, balance in votes.items() if balance > 0}


def _data_start(run: list[Row], valued: set[int], width: int) -> bool:
    """Whether these consecutive rows are data: values, and no words, where the body has values."""

    def present(row: Row) -> list[bool]:
        return [looks_like_value(row.cells[i]) for i in valued if i < len(row.cells) and row.cells[i] not in _GAPS]

    first, *following = map(present, run)
    return (
        bool(first)
        and all(first)
        and len(run[0].cells) * 2 > width
        and all(any(found) or not found for found in following)
    )


def _counts_up(row: Row, below: list[Row], valued: set[int]) -> bool:
    """Whether the row's values are years, or 0, 1, 2…, in order, as names of columns are and the next row is not."""

    def steady(cells: list[str]) -> bool:
        numbers = [cells[i] for i in sorted(valued) if i < len(cells) and cells[i]]
        if len(numbers) < 2 or not all(cell.isascii() and cell.isdigit() and len(cell) <= 4 for cell in numbers):
            return False
        values = list(map(int, numbers))
        steps = {b - a for a, b in pairwise(values)}
        years = all(1900 <= value <= 2100 for value in values) and min(steps) > 0
        return years or (steps == {1} and values[0] <= 1 and len(values) > 2)

    return steady(row.cells) and not any(steady(other.cells) for other in below[:5])


def _has_row_names(header: Row, body: list[Row]) -> bool:
    width = len(header.raw) + 1
    return (
        all(len(row.raw) == width for row in body)
        and sum(len(row.cells) == width for row in body) * 2 > len(body)
        and len({row.cells[0] for row in body}) == len(body)
    )

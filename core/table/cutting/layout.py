"""Finding the header and the first row of data among a file's first rows."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise

from core.errors import FoldwiseError
from core.phrases import counted, listed
from core.table.cutting.header_rows import stacked_header
from core.table.cutting.numbered_header import numbered_header
from core.table.cutting.rows import GAPS, Row, looks_like_value, value_columns
from core.table.limits import check_width
from core.table.notes import Fix, Note
from core.table.options import ReadOptions, Rule

SAMPLE_ROWS = 200
NO_ROWS = "The file has no rows of data, at most a header. Choose a file with rows below the column names."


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
    stacked: tuple[int, ...] = ()
    """If several rows were joined into the header, the number of fields in each."""


def find_layout(sample: list[Row], header_row: int | None, rules: dict[Rule, bool] | None = None) -> Layout:
    options, notes = ReadOptions(rules=rules or {}), list[Note]()
    rows = [row for row in sample if row.cells]
    if not rows:
        raise FoldwiseError(NO_ROWS)
    check_width(max(len(row.raw) for row in rows))
    header, start = _guess(rows, options, notes) if header_row is None else _as_told(rows, header_row)
    numbered, wanted = bool(notes), options.wants("header_rows")
    stack = None
    if header_row is None or (header and wanted):
        stack = stacked_header(rows, start - bool(header), bool(header), bool(wanted))
    if stack and header_row in (None, *(row.line for row in stack.rows)):
        taken, note = stack.guess.settled(options)
        notes.append(note)
        if taken:
            first, widths = rows[rows.index(stack.rows[-1]) + 1], tuple(len(row.raw) for row in stack.rows)
            notes += _titles(rows[: rows.index(stack.rows[0])])
            names = stack.names[: max(widths)]
            return Layout(names, stack.rows[0].line, first.line, len(names), False, tuple(notes), stacked=widths)
    body = rows[start:]
    if not body:
        raise FoldwiseError(NO_ROWS)

    notes += _titles([row for row in rows[:start] if row is not header])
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
    elif header_row is None and not numbered and sum(map(looks_like_value, names)) * 2 > len(names):
        fix = Fix("Read it as data", {"header_row": 0})
        notes.append(Note(f"Line {header.line} is mostly numbers, and was taken as the header.", check=True, fix=fix))
    untrimmed = {raw: raw.strip() for raw in header.raw if raw.strip() not in ("", raw)}
    return Layout(names, header.line, body[0].line, len(names), row_names, tuple(notes), untrimmed)


def _titles(rows: list[Row]) -> list[Note]:
    text = listed((" ".join(filter(None, row.cells)) for row in rows), most=3)
    return [Note(f"Skipped {counted(len(rows), 'line')} above the table: {text}.")] if rows else []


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


def _guess(rows: list[Row], options: ReadOptions, notes: list[Note]) -> tuple[Row | None, int]:
    """The header, if any, and the position of the first row of data."""
    if len(rows) == 1:
        return (None, 0) if any(map(looks_like_value, rows[0].cells)) else (rows[0], 1)
    body = rows[len(rows) // 2 :]
    width = _usual_extent(body)
    valued, widest = value_columns(body), max(len(row.raw) for row in body)
    start = next((i for i in range(len(rows)) if _data_start(rows[i : i + 3], valued, width)), None)
    if start is None:
        return _guess_among_text(rows, width)

    # Of the rows above the data, the fullest is the header. A title has fewer cells, or a space after its commas.
    def fitness(i: int) -> tuple[int, ...]:
        over_values = [cell for at in valued if (cell := rows[i].cell(at))]
        is_sentence = len(rows[i].cells) > widest + 1 and i + 1 < start
        is_excused = len(set(over_values)) == 1 < len(over_values) and i > 0  # a row of `absent`
        traits = not (is_sentence or is_excused), *_header_traits(rows, i)
        return min(rows[i].filled, width - 1), *traits, rows[i].filled, -i

    best = max((i for i in range(start) if _wide_enough(rows[i], width)), key=fitness, default=None)
    if best is None or len(rows[best].cells) < width - 1:
        row, below = rows[start], rows[start + 1 :]
        if _counts_up(row, below, valued):
            return row, start + 1
        if guess := numbered_header(row, below, valued, bool(options.wants("numbered_header"))):
            taken, note = guess.settled(options)
            notes.append(note)
            if taken:
                return row, start + 1
    return (None, start) if best is None else (rows[best], best + 1)


def _header_traits(rows: list[Row], i: int) -> tuple[bool, ...]:
    row, below = rows[i], rows[i + 1]
    return row.touches(below), not row.is_caption, row.padded <= rows[-1].padded, len(row.cells) >= len(below.cells)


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


def _data_start(run: list[Row], valued: set[int], width: int) -> bool:
    """Whether these consecutive rows are data: values, and no words, where the body has values."""

    def present(row: Row) -> list[bool]:
        return [looks_like_value(row.cells[i]) for i in valued if i < len(row.cells) and row.cells[i] not in GAPS]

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

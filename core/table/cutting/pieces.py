"""A file on disk as a series of small files of whole rows, so that one larger than memory can be read."""

import csv
import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import IO, get_args

from core.errors import FoldwiseError, first_line
from core.phrases import quoted
from core.table.archives import unpacked
from core.table.cutting.decoding import short_lines
from core.table.cutting.dialect import WIDE_GAPS, Dialect, find_dialect
from core.table.cutting.layout import SAMPLE_ROWS, find_layout
from core.table.cutting.margins import without
from core.table.cutting.parquet_file import parts
from core.table.limits import FREE_CELLS, MAX_BYTES, MAX_LINE, check_cells, check_size, piece_factor
from core.table.options import LayoutRule, ReadOptions
from core.table.source import Source, format_of

PIECE_BYTES = 4 * 1024**2
PIECE_CELLS = 700_000
_SMALL_FILE = 20 * 1024**2
_PIECE_TEXTS = 64 * 1024**2


def pieces(path: Path, options: ReadOptions) -> Iterator[tuple[Source, ReadOptions]]:
    """Each piece, with the options that read it as the first was read. Only large text and Parquet are cut up."""
    try:
        with path.open("rb") as file:
            packed = path.stat().st_size
            stream = unpacked(file, packed, streamed=True).stream
            head = stream.read(PIECE_BYTES + 1)
            if format_of(head) == "parquet":
                yield from ((Source(path.name, data), options) for data in _parquet(stream, packed))
            elif len(head) <= PIECE_BYTES or format_of(head) != "text":
                yield Source.from_path(path), options
            else:
                head += stream.read(2 * MAX_LINE) if head.count(b"\n") < 3 else b""
                yield from _text(path.name, stream, packed, head, options)
    except OSError as error:
        raise FoldwiseError(
            f"Cannot open {quoted(path)}: {error.strerror or first_line(error)}. Check the path and the file."
        ) from error


def _parquet(stream: IO[bytes], packed: int) -> Iterator[bytes]:
    import pyarrow.parquet as pq

    for table in parts(stream, packed, PIECE_CELLS, _PIECE_TEXTS):
        pq.write_table(table, piece := io.BytesIO())
        yield piece.getvalue()


def _text(
    name: str, stream: IO[bytes], packed: int, head: bytes, options: ReadOptions
) -> Iterator[tuple[Source, ReadOptions]]:
    end = head.rfind(b"\n") + 1 if head.count(b"\n") >= 3 else len(head)
    head = head[: end + (end % 2 if b"\0" in head else 0)]  # whole lines, in UTF-16 too
    head, dialect, notes = find_dialect(head, options)
    taken = {note.rule for note in notes}
    if taken & {"code_fence", "markdown_table"}:  # where such a table ends, no piece could tell
        stream.seek(0)
        check_size(len(data := stream.read(MAX_BYTES + 1)))
        yield Source(name, data), options
        return
    halfway = (head.count(b"\n") + dialect.skip) // 2 + 2  # the head may end inside a quoted cell
    sample = takewhile(lambda row: row.line <= halfway, islice(dialect.rows(head), SAMPLE_ROWS))
    layout = find_layout(list(sample), dialect.header_row(options), options.rules)
    separator = dialect.separator if len(dialect.separator) == 1 else None
    rules = {rule: rule in taken - {"header_rows"} for rule in get_args(LayoutRule)}
    pinned = options.but(encoding="utf-8", separator=separator, header_row=layout.header_line, rules=rules)
    if packed < _SMALL_FILE:  # if it stands for too much, that is better said at once than after an hour
        stream.seek(0)
        blocks = iter(partial(stream.read, PIECE_BYTES), b"")
        check_cells(sum(each.count(b"\n") for each in blocks), layout.width, packed, streamed=True)
    stream.seek(0)
    lines, rows = short_lines(io.TextIOWrapper(stream, dialect.encoding, newline="")), 0
    try:
        top = "".join(islice(lines, layout.first_line - 1))
        if layout.stacked:  # a piece may have too few rows to show where the header ends
            names = _line(layout.header or [], dialect)
            top = "\n" * (layout.first_line - 2) + names
            pinned = pinned.but(header_row=layout.first_line - 1)
        while block := _block(lines, FREE_CELLS // 4 // layout.width, PIECE_BYTES * piece_factor(layout.width)):
            check_cells(rows := rows + len(block), layout.width, packed, streamed=True)
            text = "".join([top, *_whole_rows(block, lines, dialect)])
            if rows == len(block) or _has_rows(text, layout.first_line, dialect):
                yield Source(name, text.encode()), pinned
    except UnicodeError as error:
        raise FoldwiseError(
            f"The file starts as {dialect.encoding.removesuffix('-sig')} text, but does not go on so. "
            "Name its encoding with --encoding, such as cp1252."
        ) from error


def _line(cells: list[str], dialect: Dialect) -> str:
    mark = dialect.quote
    if dialect.separator == WIDE_GAPS:
        return "  ".join(cells) + "\n"
    return dialect.separator.join(mark + cell.replace(mark, mark * 2) + mark for cell in cells) + "\n"


def _has_rows(text: str, first_line: int, dialect: Dialect) -> bool:
    """A file may end in comments."""
    for pattern in dialect.margins:
        text = without(pattern, re.sub(r"\r\n?", "\n", text))
    return not dialect.margins or text.count("\n") >= first_line


def _block(lines: Iterator[str], most: int, most_bytes: int) -> list[str]:
    block, size = [], 0
    for line in islice(lines, most):
        block.append(line)
        if (size := size + len(line)) > most_bytes:
            break
    return block


def _whole_rows(block: list[str], rest: Iterator[str], dialect: Dialect) -> list[str]:
    """The lines, and those that it takes to close a quoted cell at their end."""
    if dialect.aligned or not any(dialect.quote in line for line in block):
        return block
    more: list[str] = []

    def following() -> Iterator[str]:
        for line in rest:
            more.append(line)
            yield line

    reader = csv.reader(
        chain(block, following()),
        delimiter=dialect.separator,
        quotechar=dialect.quote,
        escapechar=dialect.escape,
        skipinitialspace=dialect.padded_quotes,
    )
    try:
        next(row for row in reader if reader.line_num >= len(block))
    except csv.Error:  # the piece's own reading names the line, and tells a long cell by the quote that ends it
        more += islice((line for line in rest if dialect.quote in line), 1)
    return block + more

"""A file on disk as a series of small files of whole rows, so that one larger than memory can be read."""

import csv
import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import Any

import pyarrow as pa

from core.errors import FoldwiseError, first_line
from core.phrases import quoted
from core.table.dialect import CODE_PAGES, Dialect, find_dialect
from core.table.layout import SAMPLE_ROWS, find_layout
from core.table.options import ReadOptions
from core.table.parquet import with_named_range
from core.table.source import Source, is_workbook, only_member

PIECE_BYTES = 4 * 1024**2
PIECE_CELLS = 700_000


def pieces(
    path: Path, options: ReadOptions, code_pages: tuple[str, ...] = CODE_PAGES
) -> Iterator[tuple[Source, ReadOptions]]:
    """Each piece, with the options that read it as the first was read. A small file or a workbook comes whole."""
    try:
        with ExitStack() as stack:
            stream = _unpacked(path, stack)
            head = stream.read(PIECE_BYTES + 1) if stream else b""
            if head.startswith(b"PAR1\x15"):
                yield from ((Source(path.name, data), options) for data in _parquet(stream))
            elif len(head) <= PIECE_BYTES or head.startswith(b"\xd0\xcf\x11\xe0"):
                yield Source.from_path(path), options
            else:
                stream.seek(0)
                yield from _text(path.name, stream, head, options, code_pages)
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile, pa.ArrowException) as error:
        reason = getattr(error, "strerror", None) or first_line(error)
        raise FoldwiseError(f"Cannot open {quoted(path)}: {reason}. Check the path and the file.") from error


def _unpacked(path: Path, stack: ExitStack) -> Any:
    """None for a workbook that is a zip archive."""
    file = stack.enter_context(path.open("rb"))
    start = file.peek(4)
    if start.startswith(b"\x1f\x8b"):
        return gzip.GzipFile(fileobj=file)
    if start.startswith(b"PK\x03\x04"):
        archive = zipfile.ZipFile(file)
        return None if is_workbook(archive) else archive.open(only_member(archive))
    return file


def _parquet(stream: Any) -> Iterator[bytes]:
    import pyarrow.parquet as pq

    file = pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
    if not file.metadata.num_rows:
        raise FoldwiseError("The file has no rows. Choose a file that holds a table.")
    start = 0
    for batch in file.iter_batches(max(PIECE_CELLS // file.metadata.num_columns, 100)):
        table = pa.Table.from_batches([batch]).replace_schema_metadata(file.schema_arrow.metadata)
        pq.write_table(with_named_range(table, start, file.metadata.num_rows), piece := io.BytesIO())
        start += batch.num_rows
        yield piece.getvalue()


def _text(
    name: str, stream: Any, head: bytes, options: ReadOptions, code_pages: tuple[str, ...]
) -> Iterator[tuple[Source, ReadOptions]]:
    end = head.rfind(b"\n") + 1 or len(head)
    head = head[: end + (end % 2 if b"\0" in head else 0)]  # whole lines, in UTF-16 too
    dialect = find_dialect(head, options, code_pages)[0]
    halfway = head.count(b"\n") // 2 + 2  # the head may end inside a quoted cell
    sample = takewhile(lambda row: row.line <= halfway, islice(dialect.rows(head), SAMPLE_ROWS))
    layout = find_layout(list(sample), options.header_row)
    separator = dialect.separator if len(dialect.separator) == 1 else None
    pinned = options.but(encoding="utf-8", separator=separator, header_row=layout.header_line)
    lines = io.TextIOWrapper(stream, dialect.encoding, newline="")
    try:
        top = "".join(islice(lines, layout.first_line - 1))
        while block := lines.readlines(PIECE_BYTES):
            yield Source(name, "".join([top, *_whole_rows(block, lines, dialect)]).encode()), pinned
    except UnicodeError as error:
        raise FoldwiseError(
            f"The file starts as {dialect.encoding.removesuffix('-sig')} text, but does not go on so. "
            "Name its encoding with --encoding, such as cp1252."
        ) from error


def _whole_rows(block: list[str], rest: Iterator[str], dialect: Dialect) -> list[str]:
    """The lines, and those that it takes to close a quoted cell at their end."""
    if dialect.aligned or not any('"' in line for line in block):
        return block
    more: list[str] = []

    def following() -> Iterator[str]:
        for line in islice(rest, 100_000):
            more.append(line)
            yield line

    reader = csv.reader(
        chain(block, following()),
        delimiter=dialect.separator,
        escapechar=dialect.escape,
        skipinitialspace=dialect.padded_quotes,
    )
    try:
        next(row for row in reader if reader.line_num >= len(block))
    except csv.Error:  # the piece's own reading names the line
        return block
    return block + more

"""Cutting a text file into cells: pyarrow for a regular file, and row by row for one that needs repair."""

import codecs
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as pacsv

from core.errors import FoldwiseError
from core.phrases import counted, joined
from core.table.cutting.cells import Cells, Origin, TextColumn, assemble, transposed
from core.table.cutting.dialect import Dialect, find_dialect
from core.table.cutting.layout import SAMPLE_ROWS, Layout, find_layout
from core.table.cutting.rows import Row
from core.table.limits import check_cells, most_cells
from core.table.notes import Note
from core.table.options import ReadOptions
from core.table.source import Content
from core.table.threads import for_each_column


def read_delimited(content: Content, options: ReadOptions) -> Cells:
    data, dialect, notes = find_dialect(content.data, options)
    sample = _sample(dialect.rows(data))
    layout = find_layout(sample, dialect.header_row(options), options.rules)
    first = next(row for row in sample if row.line == layout.first_line)
    _check_cells(replace(content, data=data), dialect, layout)

    repairs = _Repairs(layout.width, dialect, options.skip_long_rows)
    fields = _parse_regular(data, dialect, layout, len(first.raw))
    if fields is None:
        rows = repairs.fitted(dialect.rows(data, layout.first_line))
        fields = [TextColumn.of(text) for text in transposed(rows, layout.width)]
    elif len(first.raw) > layout.width:
        repairs.trailing = True

    if dialect.quote.encode() in data and any(map(_has_breaks, fields)):
        # pyarrow lets a stray quote run on over later rows. The strict reader goes to the end, and names its line.
        rows_again = dialect.rows(data, layout.first_line)
        spanning = [row.line for row in rows_again if "\n" in (text := "".join(row.raw)) or "\r" in text]
        notes += [Note(f"Some quoted cells span several lines, the first at line {line}.") for line in spanning[:1]]
    if dialect.names:
        fields = [_with_gaps(column) for column in fields]
    origin = Origin(
        "text",
        encoding=dialect.encoding,
        byte_order_mark=content.data.startswith(codecs.BOM_UTF8),
        separator=dialect.separator,
        quote=dialect.quote,
        escape=dialect.escape,
        margins=dialect.margins,
        above=dialect.skip if dialect.margins else 0,
        arff=bool(dialect.names),
        padded_quotes=dialect.padded_quotes,
        ragged=repairs.trailing,
        long_rows=bool(repairs.long),
    )
    return assemble(fields, replace(layout, notes=(*layout.notes, *repairs.notes())), origin, notes)


def _check_cells(content: Content, dialect: Dialect, layout: Layout) -> None:
    """Short and blank rows are filled up, so a wide line above many of them makes far more cells than the file has."""
    data = content.data
    rows = max(_count(end, data) if end in data else 0 for end in b"\n\r") - layout.first_line + 1
    most = most_cells(content.packed) // layout.width
    if rows > most and dialect.quote.encode() in data:  # a row may have several lines
        found = sum(1 for _ in islice(dialect.rows(data, layout.first_line), most + 1))
        rows = rows if found > most else found
    check_cells(rows, layout.width, content.packed)


def _count(byte: int, data: bytes) -> int:
    """Four times as fast as `bytes.count`."""
    return sum(int(np.count_nonzero(block == byte)) for block in np.array_split(np.frombuffer(data, np.uint8), 256))


def _has_breaks(column: TextColumn) -> bool:
    return bool(pc.any(pc.match_substring_regex(column.values, "[\r\n]")).as_py())


def _with_gaps(column: TextColumn) -> TextColumn:
    """In ARFF a question mark is one, among categories too."""
    return TextColumn.of(pc.if_else(column.among(["?"]), "", column.values).take(column.codes))


def _sample(rows: Iterator[Row]) -> list[Row]:
    sample, cells = [], 0
    for row in islice(rows, SAMPLE_ROWS):
        sample.append(row)
        cells += len(row.raw)
        if cells > 200_000 and len(sample) >= 20:
            break
    return sample


def _parse_regular(data: bytes, dialect: Dialect, layout: Layout, fields: int) -> list[TextColumn] | None:
    """The columns, or None unless every row has the same number of fields and none of them is over-long."""
    if dialect.aligned or dialect.padded_quotes or fields < layout.width:
        return None
    names = [str(i) for i in range(fields)]
    try:
        table = pacsv.read_csv(
            pa.BufferReader(data),
            pacsv.ReadOptions(
                column_names=names,
                skip_rows=layout.first_line - 1,
                encoding="utf8" if dialect.encoding == "utf-8-sig" else dialect.encoding,
                block_size=max(1 << 22, fields * 2000),
            ),
            pacsv.ParseOptions(
                delimiter=dialect.separator,
                quote_char=dialect.quote,
                escape_char=dialect.escape or False,
                newlines_in_values=dialect.quote.encode() in data,
                ignore_empty_lines=False,
            ),
            pacsv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except (pa.ArrowInvalid, UnicodeError):
        return None
    columns = for_each_column(TextColumn.of, table.columns, table.num_rows)
    del table
    pa.default_memory_pool().release_unused()
    if not all(spare.among([""]).all() for spare in columns[layout.width :]):
        return None
    return columns[: layout.width]


@dataclass
class _Repairs:
    """Fits rows to the table's width, and remembers which needed it."""

    width: int
    dialect: Dialect
    skip_long: bool
    short: list[int] = field(default_factory=list)
    long: list[int] = field(default_factory=list)
    trailing: bool = False

    def fitted(self, rows: Iterator[Row]) -> Iterator[list[str]]:
        for row in rows:
            missing = self.width - len(row.raw)
            if missing == 0:
                yield row.raw
            elif missing > 0:
                self._note_short(row)
                yield row.raw + [""] * missing
            elif len(row.cells) <= self.width:
                self.trailing = True
                yield row.raw[: self.width]
            elif self.skip_long:
                self.long.append(row.line)
            else:
                raise FoldwiseError(
                    f"Line {row.line} has {len(row.cells)} fields, but the table has {counted(self.width, 'column')}. "
                    "Put quotes around a value that holds the separator, or, in the reading options, "
                    "choose another separator or header line, or skip over-long rows."
                )

    def _note_short(self, row: Row) -> None:
        if row.cells and self.dialect.aligned:
            raise FoldwiseError(
                f"Line {row.line} has {counted(len(row.cells), 'value')} for {self.width} columns, and spaces do not "
                "show which is missing. Write NA in the empty cell, or save the file with commas."
            )
        if row.cells:
            self.short.append(row.line)

    def notes(self) -> Iterator[Note]:
        if self.trailing:
            yield Note("Ignored the spare separators at the end of rows.")
        if self.short:
            yield Note(f"Rows that stop early have their last cells read as missing: {_lines(self.short)}.")
        if self.long:
            yield Note(f"Skipped {counted(len(self.long), 'over-long row')}: {_lines(self.long)}.", check=True)


def _lines(numbers: list[int]) -> str:
    return f"{'line' if len(numbers) == 1 else 'lines'} {joined(map(str, numbers))}"

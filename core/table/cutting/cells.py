"""A file cut into named columns of text, before any cell is interpreted."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.errors import FoldwiseError
from core.phrases import counted, listed, quoted
from core.table.cutting.layout import NO_ROWS, Layout
from core.table.cutting.parquet_file import Columns
from core.table.notes import Note
from core.table.options import StrayRows

Stored = Literal["U", "f", "M", "m", "b"]
"""What a file stores a cell as, in NumPy's letters: text, a number, a date, a duration or a boolean."""
MIDNIGHT = " 00:00:00"
"""What pandas adds to a workbook's date."""


@dataclass(frozen=True)
class TextColumn:
    """Each distinct text once, trimmed, and for each row its position among them. A gap is the empty text."""

    values: pa.Array
    codes: np.ndarray
    types: np.ndarray | None = None
    """What each distinct value is `Stored` as, in a workbook or Parquet. A typed cell's text is our own writing."""
    percent: bool = False
    """Whether a workbook shows its stored numbers as percentages: 0.25 as 25%."""

    @classmethod
    def of(cls, text: pa.Array | pa.ChunkedArray) -> "TextColumn":
        encoded = pc.dictionary_encode(text)
        if isinstance(encoded, pa.ChunkedArray):
            encoded = encoded.combine_chunks()
        values, codes = encoded.dictionary, encoded.indices.to_numpy()
        codes = codes.astype(np.int16) if len(values) < 2**15 <= len(codes) else codes
        trimmed = pc.utf8_trim_whitespace(values)
        if trimmed.equals(values):
            return cls(values, codes)
        again = pc.dictionary_encode(trimmed)
        return cls(again.dictionary, again.indices.to_numpy()[codes])

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.values))

    def among(self, texts: Sequence[str]) -> np.ndarray:
        """For each distinct value, whether it is one of `texts`."""
        return pc.is_in(self.values, pa.array(texts, self.values.type)).to_numpy(zero_copy_only=False)

    def stored_as(self, stored: Stored) -> np.ndarray:
        return np.zeros(len(self.values), dtype=bool) if self.types is None else self.types == stored

    def cell(self, row: int) -> str:
        return self.values[int(self.codes[row])].as_py()

    def keeping(self, rows: np.ndarray) -> "TextColumn":
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.values)) > 0
        types = None if self.types is None else self.types[used]
        codes = (np.cumsum(used, dtype=np.int32) - 1)[codes]
        return replace(self, values=self.values.filter(used), codes=codes, types=types)


@dataclass(frozen=True)
class Origin:
    """How the cells lay in the file: enough to read it again with pandas alone."""

    format: str
    names: tuple[str, ...] = ()
    """A name for each field of a row, those of dropped columns included."""
    spelled: dict[str, str] = field(default_factory=dict)
    """The names that pandas would give columns, where they are not ours."""
    header_line: int = 0
    stacked: tuple[int, ...] = ()
    """If several rows were joined into the header, the number of fields in each."""
    first_line: int = 1
    margins: tuple[str, ...] = ()
    """The patterns of the text around the table."""
    above: int = 0
    """How many lines those took from the top, with the blank ones."""
    arff: bool = False
    compression: str | None = None
    member: str | None = None
    encoding: str | None = None
    byte_order_mark: bool = field(default=False, compare=False)
    separator: str | None = None
    """A character, or a regular expression for aligned columns."""
    quote: str = '"'
    escape: str | None = None
    padded_quotes: bool = False
    ragged: bool = False
    """Whether some rows have spare separators at the end."""
    row_names: bool = False
    range_index: tuple[str, ...] = ()
    """The column, if any, that a Parquet file holds in its metadata alone."""
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    merged: tuple[str, ...] = ()
    """The columns in which a merged cell's value was given to all its rows."""
    timed: tuple[str, ...] = ()
    """The columns that SPSS or SAS stores as seconds."""
    labelled: dict[str, dict[str, str]] = field(default_factory=dict)
    """For each column whose codes the file explains, what each was read as: its label, or a gap."""
    long_rows: bool = False
    """Whether over-long rows were skipped."""
    blank_rows: bool = False
    """Whether blank rows were skipped."""
    stray_texts: dict[int, dict[str, str]] = field(default_factory=dict)
    """Stray rows that were left out, with cells to know them by. A footer's position counts from the end."""
    kept: tuple[StrayRows, ...] = ()
    """The kinds of stray row that are data, in another file too."""
    sha256: str = field(default="", compare=False)
    """Of the file as it was given."""

    @property
    def typed(self) -> bool:
        """Whether the file holds named columns with types, as Parquet does, and no grid of cells."""
        return self.format not in ("text", "workbook")

    @property
    def has_names(self) -> bool:
        return bool(self.header_line) or self.typed


@dataclass(frozen=True)
class Cells:
    columns: dict[str, TextColumn]
    origin: Origin
    notes: tuple[Note, ...]
    arrow: Columns | None = None
    places: np.ndarray | None = None
    """If rows were left out, where each of these was."""

    @property
    def rows(self) -> int:
        return len(next(iter(self.columns.values())).codes)

    def row(self, position: int) -> list[str]:
        return [column.cell(position) for column in self.columns.values()]

    def keeping(self, rows: np.ndarray) -> "Cells":
        if not rows.any():
            raise FoldwiseError(NO_ROWS)
        columns = {name: column.keeping(rows) for name, column in self.columns.items()}
        places = np.flatnonzero(rows) if self.places is None else self.places[rows]
        return replace(self, columns=columns, arrow=self.arrow and self.arrow.filter(rows), places=places)

    def noting(self, *notes: Note) -> "Cells":
        return replace(self, notes=(*self.notes, *notes))


def transposed(rows: Iterable[list[str]], width: int) -> list[pa.ChunkedArray]:
    """Rows of exactly `width` texts as columns, a batch at a time to bound the memory."""
    chunks: list[list[Any]] = [[] for _ in range(width)]
    remaining = iter(rows)
    while batch := list(islice(remaining, max(200, 500_000 // width))):
        for chunk, texts in zip(chunks, zip(*batch, strict=True), strict=True):
            chunk.append(pa.array(texts, pa.string()))
    return [pa.chunked_array(chunk, pa.string()) for chunk in chunks]


def assemble(
    fields: list[TextColumn], layout: Layout, origin: Origin, notes: Iterable[Note] = (), skipped: int = 0
) -> Cells:
    """Name the columns, and drop the blank rows and the columns that have neither a name nor a value.

    So many blank rows were `skipped` before.
    """
    header = layout.header or [""] * len(fields)
    names, naming = _unique_names(header) if layout.header else ([f"V{i}" for i in range(len(fields))], [])
    is_blank = [column.among([""]) for column in fields]
    padding = {name for name, given, blank in zip(names, header, is_blank, strict=True) if not given and blank.all()}
    if layout.header is None:  # an empty column between others is a column all the same
        last = max((i for i, name in enumerate(names) if name not in padding), default=-1)
        padding &= set(names[last + 1 :])
    columns = {name: column for name, column in zip(names, fields, strict=True) if name not in padding}
    if not columns or not len(fields[0].codes):
        raise FoldwiseError(NO_ROWS)

    said = [*notes, *layout.notes, *naming]
    if layout.header and (unnamed := [n for n, given in zip(names, header, strict=True) if not given and n in columns]):
        said.append(Note(f"Columns without a name are called {listed(unnamed)}."))
    if padding:
        said.append(Note(f"Ignored {counted(len(padding), 'empty column')} without a name, left by spare separators."))
    spelled = {str(i): name for i, name in enumerate(names)} if layout.header is None else layout.untrimmed
    if origin.format == "workbook":
        dates = (name for name in names if re.fullmatch(r"\d{4}-\d\d-\d\d", name))
        spelled = spelled | {name + MIDNIGHT: name for name in dates if name + MIDNIGHT not in names}
    origin = replace(
        origin,
        names=tuple(names),
        spelled=spelled,
        header_line=layout.header_line,
        stacked=layout.stacked,
        first_line=layout.first_line,
        row_names=layout.row_names,
    )
    cells = Cells(columns, origin, tuple(said))

    # In Parquet a row of nulls is a record, not spacing.
    if not origin.typed and all(blank.any() for blank in is_blank):
        empty = np.ones(cells.rows, dtype=bool)
        for blank, column in zip(is_blank, fields, strict=True):
            if not blank.all():
                empty &= blank[column.codes]
        if empty.any():
            cells, skipped = cells.keeping(~empty), skipped + int(empty.sum())
    if not skipped:
        return cells
    cells = replace(cells, origin=replace(origin, blank_rows=True))
    return cells.noting(Note(f"Skipped {counted(skipped, 'blank row')}."))


def _unique_names(header: list[str]) -> tuple[list[str], list[Note]]:
    """Blank and repeated names are mended as pandas mends them, so that its frames fit the exported pipeline."""
    given, names, seen, notes = set(header), [], set(), []
    copies: dict[str, int] = {}
    for position, wanted in enumerate(header):
        base = name = wanted or f"Unnamed: {position}"
        copy = copies.get(base, 0)
        while name in seen or (name != wanted and name in given):
            copy += 1
            name = f"{base}.{copy}"
        copies[base] = copy
        if wanted and copy:
            notes.append(Note(f"The name {quoted(wanted)} is repeated; column {position + 1} is now {quoted(name)}."))
        seen.add(name)
        names.append(name)
    return names, notes

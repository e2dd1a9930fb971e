"""Reading a Parquet file without spelling out its repeats, of which a few bytes can stand for billions."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.errors import FoldwiseError, first_line
from core.table.limits import FREE_BYTES, check_cells, check_unpacked, check_width, piece_factor

_SIGNATURE_BYTES = 28
_ROW_BY_ROW = "Written out row by row, the file's texts come"


class Codebook(NamedTuple):
    """What a Stata or SPSS file says of a column's codes."""

    labels: dict[str, str]
    missing: tuple[str, ...]


@dataclass(frozen=True)
class Columns:
    """A typed file's own columns."""

    table: pa.Table
    """With dictionaries in place of texts."""
    schema: pa.Schema
    packed: int
    added: tuple[str, ...] = ()
    """Those that the file holds in its metadata alone."""
    codebooks: dict[str, Codebook] = field(default_factory=dict)

    def filter(self, rows: np.ndarray) -> "Columns":
        return replace(self, table=self.table.filter(rows))

    @property
    def size(self) -> int:
        """Once it is `spelled_out`."""
        return sum(_size(chunk) for column in self.table.columns for chunk in column.chunks)

    def spelled_out(self) -> pa.Table:
        check_unpacked(self.size, self.packed, what=_ROW_BY_ROW)
        return pa.table(list(map(_cast, self.table.columns, self.schema.types)), schema=self.schema)


def whole(data: bytes, packed: int) -> Columns:
    with _explaining():
        file, schema = _opened(pa.BufferReader(data), packed, streamed=False)
        # pyarrow cannot join the dictionaries inside lists or records across row groups.
        groups = [file.read_row_group(group) for group in range(file.num_row_groups)]
        return _columns(pa.concat_tables(groups) if groups else file.read(), schema, packed, 0, file.metadata.num_rows)


def parts(stream: Any, packed: int, cells: int, size: int) -> Iterator[pa.Table]:
    """The file in tables of about so many cells, or more if it is wide, and so many bytes at most."""
    with _explaining():
        file, schema = _opened(stream, packed, streamed=True)
        rows, start, total = file.metadata.num_rows, 0, 0
        if not rows:
            raise FoldwiseError("The file has no rows. Choose a file that holds a table.")
        cells *= piece_factor(len(schema))
        at_once = max(cells * rows // sum(chunk.num_values for _, chunk in _chunks(file)), 100)
        for table in _tables(file, at_once):
            columns = _columns(table, schema, packed, start, rows)
            start, total = start + table.num_rows, total + (needed := columns.size)
            check_unpacked(total, packed, streamed=True, what=_ROW_BY_ROW)
            step = max(table.num_rows * size // max(needed, size), 1)
            for first in range(0, table.num_rows, step):
                yield replace(columns, table=columns.table.slice(first, step)).spelled_out()


def _tables(file: Any, rows: int) -> Iterator[pa.Table]:
    """Of up to so many rows, small row groups together."""
    held: list[pa.RecordBatch] = []
    count = 0
    for group in range(file.num_row_groups):
        for batch in file.iter_batches(rows, row_groups=[group]):
            if count + batch.num_rows > rows:
                yield pa.Table.from_batches(held)
                held, count = [], 0
            held.append(batch)
            count += batch.num_rows
    yield pa.Table.from_batches(held)


def _opened(stream: Any, packed: int, streamed: bool) -> tuple[Any, pa.Schema]:
    """The file, checked and set to keep its dictionaries, and the schema that it has without them."""
    import pyarrow.parquet as pq

    buffering = {"buffer_size": 1 << 20, "pre_buffer": False} if streamed else {}
    file = pq.ParquetFile(stream, **buffering)
    about = file.metadata
    check_width(about.num_columns)
    # A readable footer of encrypted columns has a signature behind it. Asking about such a column aborts the process.
    stream.seek(-8, io.SEEK_END)
    if int.from_bytes(stream.read(4), "little") == about.serialized_size + _SIGNATURE_BYTES:
        raise OSError("encrypted")
    chunks = list(_chunks(file))
    in_lists = sum(chunk.num_values for _, chunk in chunks) - about.num_rows * about.num_columns
    check_cells(about.num_rows, about.num_columns, packed, streamed, max(in_lists, 0))
    fixed = sum(chunk.num_values * max(file.schema.column(leaf).length - 16, 0) for leaf, chunk in chunks)
    size = fixed + sum(chunk.total_uncompressed_size for _, chunk in chunks)
    check_unpacked(size, packed, streamed)

    texts = [(leaf, chunk) for leaf, chunk in chunks if chunk.physical_type == "BYTE_ARRAY"]
    # Here a text may be stored as "the last one again", and only reading it tells its size.
    if chained := [chunk for _, chunk in texts if "DELTA_BYTE_ARRAY" in chunk.encodings]:
        rows = np.clip(FREE_BYTES // max(chunk.total_uncompressed_size for chunk in chained), 64, 65_536)
        for batch in file.iter_batches(rows, columns=list({chunk.path_in_schema for chunk in chained})):
            check_unpacked(size := size + batch.nbytes, packed, streamed)
    plain = {leaf for leaf, chunk in texts if any(name.startswith("DELTA") for name in chunk.encodings)}
    coded = {leaf for leaf, chunk in texts if any("DICTIONARY" in name for name in chunk.encodings)} - plain
    return pq.ParquetFile(stream, metadata=about, read_dictionary=sorted(coded), **buffering), file.schema_arrow


def _chunks(file: Any) -> Iterator[tuple[int, Any]]:
    for group in map(file.metadata.row_group, range(file.num_row_groups)):
        yield from enumerate(map(group.column, range(group.num_columns)))


def _columns(table: pa.Table, schema: pa.Schema, packed: int, start: int, rows: int) -> Columns:
    """pandas stores an evenly spaced index, such as years, in the metadata alone. With a name, it is a column.

    The table is the part from `start` on of a file with so many `rows`.
    """
    stored = len(schema)
    for index in (schema.pandas_metadata or {}).get("index_columns", []):
        if isinstance(index, dict) and index["name"] is not None and str(index["name"]) not in table.column_names:
            values = range(index["start"], index["stop"], index["step"])
            if len(values) == rows:
                added, part = pa.field(str(index["name"]), pa.int64()), values[start : start + table.num_rows]
                table, schema = table.append_column(added, pa.array(part, pa.int64())), schema.append(added)
    return Columns(table, schema.remove_metadata(), packed, tuple(schema.names[stored:]))


def _size(array: pa.Array) -> int:
    if isinstance(array, pa.ExtensionArray):
        return _size(array.storage)
    if isinstance(array, pa.DictionaryArray) and array.type.value_type in (pa.string(), pa.binary()):
        return pc.sum(pc.binary_length(array.dictionary).take(array.indices), min_count=0).as_py()
    if isinstance(array, pa.StructArray):
        return sum(map(_size, array.flatten()))
    if isinstance(array, pa.MapArray):
        return _size(array.values[array.offsets[0].as_py() : array.offsets[-1].as_py()])
    if pa.types.is_nested(array.type):
        return _size(array.flatten())
    return 0 if pa.types.is_primitive(array.type) else array.nbytes


def _cast(column: pa.ChunkedArray, kind: pa.DataType) -> pa.ChunkedArray:
    if pa.types.is_dictionary(column.type) and not pa.types.is_dictionary(kind):
        column = column.cast(column.type.value_type)
    try:
        return column if column.type == kind else column.cast(kind)
    except pa.ArrowNotImplementedError:  # as for a list of string views
        return pa.chunked_array([pa.array(column.to_pylist(), kind)])


@contextmanager
def _explaining() -> Iterator[None]:
    try:
        yield
    except MemoryError:  # pyarrow's is also one of its own exceptions
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        said = first_line(error)
        if "crypt" in said.lower():
            cause = "is encrypted, and Foldwise takes no key. Write it again without encryption"
        elif "magic bytes not found" in said:
            cause = "is cut short or damaged: its end is missing. Copy or write it again"
        elif isinstance(error, NotImplementedError):
            cause = f"uses something that pyarrow cannot read ({said}). Write it again with the usual settings"
        else:
            cause = f"is damaged ({said}). Write it again"
        raise FoldwiseError(f"The Parquet file {cause}.") from error

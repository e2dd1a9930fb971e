"""Parquet columns as cells that remember their types."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.errors import FoldwiseError, first_line
from core.table.cells import Cells, Origin, Stored, TextColumn, assemble
from core.table.layout import NO_ROWS, Layout
from core.table.notes import Note
from core.table.source import check_unpacked_size, check_width


def read_parquet(data: bytes) -> Cells:
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        about, stored = file.metadata, set(file.schema_arrow.names)
        check_width(about.num_columns)
        check_unpacked_size(sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups)))
        check_unpacked_size(about.num_rows * about.num_columns * 4)  # a constant column packs to almost nothing
        table = with_named_range(file.read(), 0, about.num_rows)
    except (pa.ArrowException, OSError) as error:
        raise FoldwiseError(f"The Parquet file is damaged ({first_line(error)}). Write it again.") from error

    unnamed = [name for name in table.column_names if name.startswith("__index_level_")]
    table = table.drop_columns(unnamed)
    notes = [Note("left out, as it is the row index that pandas saved.", (name,)) for name in unnamed]
    names, fields = [], []
    for name, column in zip(table.column_names, table.columns, strict=True):
        try:
            fields.append(_cells(column))
            names.append(name)
        except pa.ArrowException:
            notes.append(Note("left out, as it holds lists, records or binary data.", (name,), check=True))
    if not fields or not table.num_rows:
        raise FoldwiseError(NO_ROWS)
    origin = Origin("parquet", range_index=tuple(name for name in names if name not in stored))
    return replace(assemble(fields, Layout(names, 0, 1, len(names), False, ()), origin, notes), arrow=table)


def with_named_range(table: pa.Table, start: int, rows: int) -> pa.Table:
    """pandas stores an evenly spaced index, such as years, in the metadata alone. With a name, it is a column.

    The table is the part from `start` on of a file with so many `rows`.
    """
    for index in (table.schema.pandas_metadata or {}).get("index_columns", []):
        if isinstance(index, dict) and index["name"] is not None and str(index["name"]) not in table.column_names:
            values = range(index["start"], index["stop"], index["step"])
            if len(values) == rows:
                part = pa.array(values[start : start + table.num_rows], pa.int64())
                table = table.append_column(str(index["name"]), part)
    return table.replace_schema_metadata()


def _cells(column: pa.ChunkedArray) -> TextColumn:
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    cells = TextColumn.of(pc.fill_null(_text(column), ""))
    return replace(cells, types=np.where(cells.among([""]), "U", _stored(column.type)))


def _text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Recipes and bundles name levels by this text, so it must not change. A duration's is the same in any unit."""
    if pa.types.is_duration(column.type):
        column = pa.chunked_array([pa.array(column.to_pandas().map(str, na_action="ignore"), from_pandas=True)])
    return (column.cast(pa.float64()) if pa.types.is_floating(column.type) else column).cast(pa.string())


def _stored(kind: pa.DataType) -> Stored:
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return "f"
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return "M"
    return "m" if pa.types.is_duration(kind) else "b" if pa.types.is_boolean(kind) else "U"

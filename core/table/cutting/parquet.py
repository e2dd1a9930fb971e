"""Arrow columns, as Parquet holds them, as cells that remember their types."""

from collections.abc import Container
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.errors import FoldwiseError
from core.phrases import quoted
from core.table.cutting.cells import Cells, Origin, Stored, TextColumn, assemble
from core.table.cutting.layout import NO_ROWS, Layout
from core.table.cutting.parquet_file import Columns
from core.table.notes import Note

_NESTED = "left out, as it holds lists, records or binary data."
CAPITALISED = {b"foldwise.labels": b"True/False"}
"""On a field of truth values in our own downloads, whose labels would otherwise come back in lower case."""


def cells_of(columns: Columns, format: str, nested: Container[str] = ()) -> Cells:
    """The `nested` columns hold lists or records as text."""
    table = columns.table
    if not table.num_rows:
        raise FoldwiseError(NO_ROWS)
    unnamed = [name for name in table.column_names if name.startswith("__index_level_")]
    table, schema = table.drop_columns(unnamed), pa.schema(each for each in columns.schema if each.name not in unnamed)
    notes = [Note("left out, as it is the row index that pandas saved.", (name,)) for name in unnamed]
    names, fields = [], []
    for name, column, about in zip(table.column_names, table.columns, schema, strict=True):
        if name in nested:
            notes.append(Note(_NESTED, (name,), check=True))
            continue
        try:
            fields.append(text_column(column, about.metadata == CAPITALISED))
            names.append(name)
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError, pa.ArrowTypeError) as error:
            if zone := getattr(column.type, "tz", None):
                raise FoldwiseError(
                    f"{quoted(name)} is in the time zone {quoted(zone)}, which this machine does not know. "
                    "Save it without a zone."
                ) from error
            notes.append(Note(_NESTED, (name,), check=True))
    if not fields:
        raise FoldwiseError("The file holds only lists, records or binary data. Turn them into numbers or text.")
    cells = assemble(
        fields, Layout(names, 0, 1, len(names), False, ()), Origin(format, range_index=columns.added), notes
    )
    return replace(cells, arrow=replace(columns, table=table, schema=schema))


def text_column(column: pa.ChunkedArray, capitalised: bool = False) -> TextColumn:
    codes = None
    if pa.types.is_dictionary(column.type) or pa.types.is_duration(column.type):
        column, codes = _distinct(column)
    texts = pc.fill_null(_text(column), "")
    cells = TextColumn.of(pc.ascii_capitalize(texts) if capitalised else texts)
    types = np.where(cells.among([""]), "U", _stored(column.type))
    return replace(cells, codes=cells.codes if codes is None else cells.codes[codes], types=types)


def _distinct(column: pa.ChunkedArray) -> tuple[pa.ChunkedArray, np.ndarray]:
    """The values that rows have, in the order in which they first come, and each row's position among them."""
    coded = column.dictionary_encode()
    coded = coded.cast(pa.dictionary(pa.int32(), coded.type.value_type)).combine_chunks()
    used = pc.dictionary_encode(coded.indices, null_encoding="encode")
    return pa.chunked_array([coded.dictionary.take(used.dictionary)]), used.indices.to_numpy()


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

"""Parquet columns as text, so that one set of rules types every format."""

import pyarrow as pa
import pyarrow.compute as pc

from core.errors import FoldwiseError, first_line
from core.table.cells import Cells, Origin, TextColumn, assemble
from core.table.layout import NO_ROWS, Layout
from core.table.notes import Note
from core.table.source import check_unpacked_size, check_width


def read_parquet(data: bytes) -> Cells:
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        about = file.metadata
        check_width(about.num_columns)
        check_unpacked_size(sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups)))
        check_unpacked_size(about.num_rows * about.num_columns * 4)  # a constant column packs to almost nothing
        table = file.read()
    except (pa.ArrowException, OSError) as error:
        raise FoldwiseError(f"The Parquet file is damaged ({first_line(error)}). Write it again.") from error

    names, fields, notes = [], [], []
    for name, column in zip(table.column_names, table.columns, strict=True):
        if name.startswith("__index_level_"):
            notes.append(Note("left out, as it is the row index that pandas saved.", (name,)))
            continue
        try:
            exact = column.cast(pa.float64()) if pa.types.is_floating(column.type) else column
            fields.append(TextColumn.of(pc.fill_null(exact.cast(pa.string()), "")))
            names.append(name)
        except pa.ArrowException:
            notes.append(Note("left out, as it holds lists, records or binary data.", (name,), check=True))
    if not fields or not table.num_rows:
        raise FoldwiseError(NO_ROWS)
    return assemble(fields, Layout(names, 0, 1, len(names), False, ()), Origin("parquet"), notes)

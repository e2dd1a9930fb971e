"""A DataFrame as a Parquet file, so that it is read, kept and scored as any other table is."""

import io

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from core.errors import FoldwiseError
from core.table.limits import check_width
from core.table.source import Source

NAME = "table.parquet"


def source_of_frame(frame: pd.DataFrame) -> Source:
    """A named index counts as columns, and an unnamed one is left out."""
    if frame.columns.nlevels > 1:
        raise FoldwiseError("The DataFrame's columns have several levels. Give each column one name.")
    if frame.empty:
        raise FoldwiseError("The DataFrame is empty. Give one that has rows and columns.")
    check_width(frame.shape[1])
    columns = [column for _, column in frame.items()]
    for level, name in enumerate(frame.index.names):
        if name is not None and name not in frame.columns:
            columns.append(frame.index.get_level_values(level).to_series())
    table = pa.table([_stored(column) for column in columns], names=[str(column.name) for column in columns])
    pq.write_table(table, file := io.BytesIO())
    return Source(NAME, file.getvalue())


def _stored(column: pd.Series) -> pa.Array:
    """As text where Parquet has no type for it: periods, intervals, and numbers mixed with words."""
    try:
        array = pa.array(column)
        values = array.type.value_type if pa.types.is_dictionary(array.type) else array.type
        if not isinstance(values, pa.BaseExtensionType):
            return array
    except (pa.ArrowException, TypeError, OverflowError):
        pass
    return pa.array(column.astype(object).map(str, na_action="ignore"), pa.string())

"""A script that writes a Feather, Stata, SPSS or SAS file again as Parquet. It imports nothing of ours.

Their libraries unpack a file before its size can be known, and may crash on a damaged one.
"""

import io
import pickle
import sys
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import feather


def read(how: str, data: bytes, most_cells: int) -> dict[str, Any]:
    """The table's shape and, unless it has too many cells, the table and what the file says of its codes.

    `how` is `feather`, `arrow` or a function of pyreadstat.
    """
    if how not in ("feather", "arrow"):
        return _statistical(how, data, most_cells)
    table = feather.read_table(pa.BufferReader(data)) if how == "feather" else pa.ipc.open_stream(data).read_all()
    table.validate(full=True)
    _ = table.column_names, table.schema.pandas_metadata  # damage to these shows only once they are decoded
    return _as_parquet(table, most_cells)


def _statistical(function: str, data: bytes, most_cells: int) -> dict[str, Any]:
    import pandas as pd
    import pyreadstat

    reader = getattr(pyreadstat, function)
    about = reader(io.BytesIO(data), metadataonly=True, **({"user_missing": True} if function == "read_sav" else {}))[1]
    rows, columns = about.number_rows or 0, about.number_columns  # not every file says how many rows it has
    if rows * columns > most_cells:
        return {"shape": (rows, columns)}
    frame = reader(io.BytesIO(data), row_limit=0 if rows else most_cells // max(columns, 1) + 1)[0]
    table = pa.Table.from_pandas(frame, preserve_index=False)
    # pyreadstat gives a duration as a time of day, which starts again after 24 hours.
    if timed := [each.name for each in table.schema if pa.types.is_time(each.type) and function != "read_dta"]:
        seconds = reader(io.BytesIO(data), usecols=timed, row_limit=len(frame), disable_datetime_conversion=True)[0]
        frame[timed] = seconds[timed].apply(pd.to_timedelta, unit="s")
        table = pa.Table.from_pandas(frame, preserve_index=False)
    return _as_parquet(table, most_cells) | {
        "timed": timed,
        "labels": about.variable_value_labels,
        "missing": about.missing_ranges,
    }


def _as_parquet(table: pa.Table, most_cells: int) -> dict[str, Any]:
    if table.num_rows * table.num_columns > most_cells:
        return {"shape": table.shape}
    # Views may all show one long text. Written out, they meet the limit on memory at once.
    plain = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}
    fields = [each.with_type(plain.get(each.type, each.type)) for each in table.schema]
    pq.write_table(table.cast(pa.schema(fields, table.schema.metadata)), file := io.BytesIO())
    return {"shape": table.shape, "parquet": file.getvalue()}


if __name__ == "__main__":
    pickle.dump(read(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)

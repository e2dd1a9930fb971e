"""Rows of a table as a file that keeps their labels and gaps."""

import hashlib
import io
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from core.explore.sorting import Order, in_order
from core.export.output.files import CsvStyle, to_csv
from core.memory import check_room
from core.table.cutting.parquet import CAPITALISED
from core.table.notation.plain import date_unit, is_whole, level_texts, plain_texts
from core.table.options import Kind
from core.table.profile import text_bytes
from core.table.table import Table, digest_of

_CELLS_AT_ONCE = 2_000_000
_TRUTH, _PLAIN_WHOLE = "^(True|False)$", r"^(0|[1-9]\d{0,14})$"
"""Labels that a truth value or a number gives back letter for letter."""


@dataclass(frozen=True, eq=False)
class Extract:
    """Some of a table's rows, or all. Nothing is copied or sorted until a file is made."""

    table: Table
    rows: np.ndarray | None = None
    order: Order | None = None

    @property
    def count(self) -> int:
        return self.table.rows if self.rows is None else len(self.rows)

    @cached_property
    def digest(self) -> str:
        rows = None if self.rows is None else hashlib.sha256(self.rows.astype(np.int64).tobytes()).hexdigest()
        return digest_of(self.table.digest, rows, self.order)

    def frame(self) -> pd.DataFrame:
        if self.rows is None and self.order is None:
            return self.table.frame
        rows = np.arange(self.table.rows) if self.rows is None else self.rows
        return self.table.frame.iloc[in_order(self.table, rows, self.order)]


def row_bytes(table: Table) -> float:
    """Roughly, of an average row that is written out. A table holds a repeated text once, and a file every time."""
    texts = sum(text_bytes(column) for _, column in table.frame.select_dtypes("category").items())
    return texts / table.rows + 8 * len(table.kinds)


def check_size(rows: int, each: float) -> None:
    check_room(rows * each, "The file", "Filter the rows first.", copies=3)


def csv_style(table: Table) -> CsvStyle:
    return CsvStyle.following(table.origin, (table.spellings[name].decimal for name in table.names("numeric")))


def csv_file(extract: Extract) -> bytes:
    """With the separator and the decimal mark of the table's own file."""
    table, style = extract.table, csv_style(extract.table)
    columns = {name: plain_texts(column) for name, column in extract.frame().items()}
    if style.decimal == ",":
        columns |= {name: _with_commas(columns[name]) for name in table.names("numeric")}
    texts, step = pa.table(columns), _CELLS_AT_ONCE // len(columns) + 1
    starts = range(0, max(len(texts), 1), step)
    return b"".join(to_csv(texts.slice(start, step).to_pandas(), not start, style) for start in starts)


def _with_commas(numbers: pa.Array) -> pa.Array:
    """If every fraction could be taken for thousands, as 1,234 could, one more zero tells that it is none."""
    fractions = numbers.filter(pc.match_substring(numbers, "."))
    twofold = pc.all(pc.match_substring_regex(fractions, r"^-?[1-9]\d{0,2}\.\d{3}$")).as_py()
    if twofold:
        return pc.replace_substring_regex(numbers, r"\.(\d+)", r",\10")
    return pc.replace_substring(numbers, ".", ",")


def parquet_file(extract: Extract) -> bytes:
    import pyarrow.parquet as pq

    columns = {name: typed(column, extract.table.kinds[name]) for name, column in extract.frame().items()}
    fields = [
        pa.field(name, each.type, metadata=CAPITALISED if each.type == pa.bool_() else None)
        for name, each in columns.items()
    ]
    pq.write_table(pa.table(columns, pa.schema(fields)), file := io.BytesIO())
    return file.getvalue()


def typed(column: pd.Series, kind: Kind) -> pa.Array:
    """As text, truth values, whole numbers, floats, days or times: the plainest that holds all of it."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return plain_texts(column).cast(_type_of_labels(level_texts(column), kind))
    values = column.to_numpy()
    if values.dtype.kind == "M":
        return pa.array(values.astype("M8[D]") if date_unit(values) == "D" else values, from_pandas=True)
    numbers = pa.array(values, from_pandas=True)
    return numbers.cast(pa.int64()) if (is_whole(values) | np.isnan(values)).all() else numbers


def _type_of_labels(labels: pa.Array, kind: Kind) -> pa.DataType:
    def all_are(pattern: str) -> bool:
        return bool(pc.all(pc.match_substring_regex(labels, pattern)).as_py())

    if kind == "identifier":
        return pa.int64() if all_are(_PLAIN_WHOLE) else labels.type
    return pa.bool_() if all_are(_TRUTH) else labels.type

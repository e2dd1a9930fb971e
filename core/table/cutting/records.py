"""JSON records, one to a line or in a list."""

import json
from contextlib import suppress
from itertools import chain
from typing import Any

import pyarrow as pa

from core.errors import FoldwiseError, first_line
from core.memory import check_room
from core.table.cutting.cells import Cells
from core.table.cutting.parquet import cells_of
from core.table.cutting.parquet_file import Columns
from core.table.limits import check_cells, check_width
from core.table.source import Content

MEMORY_PER_BYTE, MEMORY_PER_VALUE = 3, 100
_RECORDS = 'Give a record for each row, as pandas does with orient="records".'


def read_records(content: Content) -> Cells:
    data = content.data
    values = data.count(b",") + 2 * (data.count(b"{") + data.count(b"["))
    size = MEMORY_PER_BYTE * len(data) + MEMORY_PER_VALUE * values
    check_room(size, "The file's records", "Keep fewer rows or columns, or give the table as CSV.", copies=2)
    check_cells(data.count(b"{"), 1, content.packed)
    try:
        records = _records(data.decode(json.detect_encoding(data)))
        names = list(dict.fromkeys(chain.from_iterable(records)))
        check_width(len(names))
        check_cells(len(records), len(names), content.packed)
        columns = [_column([record.get(name) for record in records]) for name in names]
        table = pa.table([array for array, _ in columns], names=names)
    except UnicodeError as error:
        raise FoldwiseError(f"The JSON file is not Unicode text ({first_line(error)}). Save it as UTF-8.") from error
    except (RecursionError, ValueError) as error:
        raise FoldwiseError(f"The JSON file cannot be read ({first_line(error)}). {_RECORDS}") from error
    nested = {name for name, (_, is_nested) in zip(names, columns, strict=True) if is_nested}
    if nested and len(records) == 1 and len(nested) == len(names):
        raise FoldwiseError(f"The JSON file holds one object, with lists or records in it. {_RECORDS}")
    return cells_of(Columns(table, table.schema, content.packed), "json", nested)


def _records(text: str) -> list[dict[str, Any]]:
    records, number = [], 0
    try:
        if text.lstrip().startswith("["):
            records = json.loads(text)
        else:
            for number, line in enumerate(text.split("\n")):  # noqa: B007
                records += [json.loads(line)] if line.strip() else []
    except json.JSONDecodeError as error:
        if error.doc.strip() == "{":
            raise FoldwiseError(f"The JSON file spreads an object over several lines. {_RECORDS}") from error
        raise FoldwiseError(
            f"The JSON file is cut short or damaged at line {number + error.lineno:,}, column {error.colno:,} "
            f"({error.msg}). Mend that line, or write the file again."
        ) from error
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict):
            raise FoldwiseError(f"Item {number:,} of the JSON file is not a record with named values. {_RECORDS}")
    return records


def _column(values: list[Any]) -> tuple[pa.Array, bool]:
    """As text if it mixes types, and whether it holds lists or records. Those stay JSON, for scored rows to keep."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds & {list, dict}:
        return pa.array([value if value is None else json.dumps(value, ensure_ascii=False) for value in values]), True
    if len(kinds) <= 1 or kinds == {int, float}:
        with suppress(OverflowError, pa.ArrowInvalid):  # a whole number may be too long for either type
            return pa.array(values, from_pandas=True), False
    return pa.array([value if value is None else str(value) for value in values], pa.string()), False

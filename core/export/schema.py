"""`columns.json`: the columns that a pickle needs, and how the training file wrote them."""

from typing import Literal, Self

from core.table.options import DateOrder, DecimalMark, Frozen, Kind
from core.table.table import Table


class ColumnSchema(Frozen):
    kind: Kind
    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None


class Schema(Frozen):
    version: Literal[1] = 1
    columns: dict[str, ColumnSchema]

    @classmethod
    def of(cls, table: Table, columns: list[str]) -> Self:
        spellings = {name: table.spellings[name] for name in columns}
        return cls(
            columns={
                name: ColumnSchema(kind=each.kind, decimal=each.decimal, date_order=each.date_order)
                for name, each in spellings.items()
            }
        )

"""Another name for a column."""

from operator import itemgetter

from core.errors import FoldwiseError
from core.phrases import quoted
from core.recipe.params import Column, Params, Text
from core.steps._base import ANY, Derive
from core.steps._named import named_column
from core.table.table import Derivation, Table


class _NewName(Text):
    def headline(self, value: str) -> str:
        return f"now {quoted(value)}"


def _renamed(params: Params, table: Table) -> list[Derivation]:
    column = named_column(params, "column", table)
    if not params["name"].strip():
        raise FoldwiseError("it needs the column's new name.")
    return [Derivation(params["name"], table.kinds[column], (column,), itemgetter(column), renames=True)]


ENTRIES = [
    Derive(
        kind="rename_column",
        label="Rename a column",
        help="Charts and later steps use the new name. Files to score keep the old one.",
        params=(Column("column", "Column", None, ANY), _NewName("name", "New name", "")),
        headline=("column", "name"),
        derive=_renamed,
    )
]

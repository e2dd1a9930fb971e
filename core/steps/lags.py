"""A column's earlier values. These look backwards only, and a lag of the target never becomes a feature."""

from operator import itemgetter, methodcaller

from core.errors import FoldwiseError
from core.phrases import quoted
from core.portable.chaining import Function, chained
from core.recipe.params import Choice, Column, Number, Params, Text
from core.steps._base import Derive
from core.steps._named import named_column
from core.table.table import Derivation, Table


def _derive(params: Params, table: Table) -> list[Derivation]:
    column = named_column(params, "column", table)
    order, group = (params[key] and named_column(params, key, table) for key in ("order_by", "within"))
    if table.kinds[column] != "numeric":
        raise FoldwiseError(f"{quoted(column)} is not numeric. Choose another column.")
    if order and table.kinds[order] not in ("numeric", "datetime"):
        raise FoldwiseError(f"{quoted(order)} cannot give the order. Choose a date or a number.")
    steps: list[Function] = []
    if order:  # a row with no place in the order has no past, and is no other row's
        steps += [methodcaller("dropna", subset=order), methodcaller("sort_values", order, kind="stable")]
    if group:
        steps.append(methodcaller("groupby", group, observed=True))
    looking_back = methodcaller("diff" if params["gives"] == "difference" else "shift", params["periods"])
    function = chained(*steps, itemgetter(column), looking_back)
    name = params["name"] or f"{column}: {params['gives']} {params['periods']}"
    return [Derivation(name, "numeric", tuple(dict.fromkeys(filter(None, (column, order, group)))), function)]


ENTRIES = [
    Derive(
        kind="lag",
        label="Lag or difference",
        help="A column's value some rows earlier, or its change since then. The pickle then cannot score one row.",
        params=(
            Column("column", "Column", None, ("numeric",)),
            Choice("gives", "Gives", "lag", {"lag": "The earlier value", "difference": "The change since"}),
            Number("periods", "Rows back", 1, 1, whole=True),
            Column("order_by", "Along", None, ("datetime", "numeric"), "The file's order"),
            Column("within", "Within each", None, ("categorical", "numeric"), "The whole table"),
            Text("name", "New column's name", ""),
        ),
        headline=("column", "gives"),
        in_order=True,
        derive=_derive,
    )
]

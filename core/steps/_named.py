"""For table steps that name a column in a parameter."""

from core.errors import FoldwiseError
from core.recipe.params import Params
from core.table.table import Table


def named_column(params: Params, name: str, table: Table) -> str:
    if params[name] is None:
        raise FoldwiseError("it needs a column of the kind that it works on, and none is chosen.")
    table.column(params[name])
    return params[name]

"""A function of DataFrames as a step that can name its output."""

from sklearn.preprocessing import FunctionTransformer

from core.portable.chaining import Function
from core.portable.picking import pick


def giving(columns: list[str], function: Function) -> FunctionTransformer:
    """A step for a function whose result has exactly these columns."""
    return pick(columns)[0].set_params(func=function)

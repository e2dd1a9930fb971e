"""Several functions as one that pickles."""

from collections.abc import Callable
from typing import Any

from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

Function = Callable[[Any], Any]


def chained(*functions: Function) -> Function:
    """One function that applies these in turn. `__call__` hides them from scikit-learn's slow `repr`."""
    if len(functions) == 1:
        return functions[0]
    return make_pipeline(*map(FunctionTransformer, functions)).transform.__call__

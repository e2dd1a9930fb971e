"""Several functions as one that pickles."""

from collections.abc import Callable
from typing import Any

from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

Function = Callable[[Any], Any]


def chained(*functions: Function) -> Function:
    """One function that applies these in turn. Never nest one: scikit-learn's `repr` would take exponential time."""
    return functions[0] if len(functions) == 1 else make_pipeline(*map(FunctionTransformer, functions)).transform

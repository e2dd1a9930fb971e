"""Pieces for transformers that must pickle without Foldwise: no lambda, and no function or class of ours."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import repeat
from operator import call, methodcaller
from typing import Any

from sklearn.compose import ColumnTransformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer


def calling(method: str, *args: Any, **kwargs: Any) -> FunctionTransformer:
    """A transformer that calls a method of the DataFrame."""
    return FunctionTransformer(methodcaller(method, *args, **kwargs))


def chained(*functions: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """One function that applies these in turn."""
    return functions[0] if len(functions) == 1 else make_pipeline(*map(FunctionTransformer, functions)).transform


def combined(operation: Callable[[Any, Any], Any], *functions: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """One function that gives its argument to each of these, and folds their results with the operation."""
    return chained(repeat, partial(map, call, functions), partial(reduce, operation))


def by_columns(parts: Sequence[tuple[str, Any, Sequence[str]]], remainder: str = "passthrough") -> ColumnTransformer:
    """Each transformer on its own columns, with their names kept."""
    used = [(name, transformer, list(columns)) for name, transformer, columns in parts if columns]
    return ColumnTransformer(used, remainder=remainder, verbose_feature_names_out=False)

"""Pieces for transformers that must pickle without Foldwise: no lambda, and no function or class of ours."""

from collections.abc import Callable, Sequence
from operator import methodcaller
from typing import Any

from sklearn.compose import ColumnTransformer
from sklearn.preprocessing import FunctionTransformer


def calling(method: str, /, *args: Any, **kwargs: Any) -> FunctionTransformer:
    """A transformer that calls a method of the DataFrame."""
    return FunctionTransformer(methodcaller(method, *args, **kwargs))


def by_columns(parts: Sequence[tuple[str, Any, Sequence[str]]], remainder: str = "passthrough") -> ColumnTransformer:
    """Each transformer on its own columns, with their names kept."""
    used = [(name, transformer, list(columns)) for name, transformer, columns in parts if columns]
    return ColumnTransformer(used, remainder=remainder, verbose_feature_names_out=False)


def column_wise(function: Callable[..., Any], **arguments: Any) -> FunctionTransformer:
    """A transformer that keeps its columns' names, and so can stand anywhere in a Pipeline."""
    return FunctionTransformer(function, kw_args=arguments or None, feature_names_out="one-to-one")

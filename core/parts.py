"""Pieces for transformers that must pickle without Foldwise: no lambda, and no function or class of ours."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial, reduce
from itertools import repeat
from operator import call, itemgetter, methodcaller
from typing import Any

import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

Function = Callable[[Any], Any]


def calling(method: str, *args: Any, **kwargs: Any) -> FunctionTransformer:
    """A transformer that calls a method of the DataFrame."""
    return FunctionTransformer(methodcaller(method, *args, **kwargs))


def chained(*functions: Function) -> Function:
    """One function that applies these in turn."""
    return functions[0] if len(functions) == 1 else make_pipeline(*map(FunctionTransformer, functions)).transform


def combined(operation: Callable[[Any, Any], Any], *functions: Function) -> Function:
    """One function that gives its argument to each of these, and folds their results with the operation."""
    return chained(repeat, partial(map, call, functions), partial(reduce, operation))


def by_columns(parts: Sequence[tuple[str, Any, Sequence[str]]], remainder: str = "passthrough") -> ColumnTransformer:
    """Each transformer on its own columns, with their names kept."""
    used = [(name, transformer, list(columns)) for name, transformer, columns in parts if columns]
    return ColumnTransformer(used, remainder=remainder, verbose_feature_names_out=False)


def gathered(functions: Mapping[str, Function]) -> Function:
    """One function that gives a frame to each of these, and makes a frame of the columns that they return."""
    return chained(
        repeat, partial(map, call, tuple(functions.values())), list, partial(pd.concat, axis=1, keys=list(functions))
    )


def column_wise(function: Callable[..., Any], **arguments: Any) -> FunctionTransformer:
    """A transformer that keeps its columns' names, and so can stand anywhere in a Pipeline."""
    return FunctionTransformer(function, kw_args=arguments, feature_names_out="one-to-one")


def pick(columns: list[str], names: Mapping[str, str] | None = None) -> FunctionTransformer:
    """Takes these columns from raw rows, once those in `names` are renamed."""
    naming = [methodcaller("rename", columns=each) for each in (str, names) if each]
    return FunctionTransformer(chained(*naming, itemgetter(columns), methodcaller("reset_index", drop=True)))


def derive(name: str, formula: Function) -> FunctionTransformer:
    """Adds a column, or replaces one. It is named afterwards, because not every text can be a keyword."""
    steps = methodcaller("assign", **{"(derived)": formula}), methodcaller("drop", columns=name, errors="ignore")
    return FunctionTransformer(chained(*steps, methodcaller("rename", columns={"(derived)": name})))

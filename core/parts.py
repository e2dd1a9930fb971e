"""Pieces for transformers that must pickle without Foldwise: no lambda, and no function or class of ours."""

from collections.abc import Callable, Mapping, Sequence
from operator import itemgetter, methodcaller
from typing import Any

from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer

Function = Callable[[Any], Any]


def calling(method: str, /, *args: Any, **kwargs: Any) -> FunctionTransformer:
    """A transformer that calls a method of the DataFrame."""
    return FunctionTransformer(methodcaller(method, *args, **kwargs))


def chained(*functions: Function) -> Function:
    """One function that applies these in turn. Never nest one: scikit-learn's `repr` would take exponential time."""
    return functions[0] if len(functions) == 1 else make_pipeline(*map(FunctionTransformer, functions)).transform


def by_columns(parts: Sequence[tuple[str, Any, Sequence[str]]], remainder: str = "passthrough") -> ColumnTransformer:
    """Each transformer on its own columns, with their names kept."""
    used = [(name, transformer, list(columns)) for name, transformer, columns in parts if columns]
    return ColumnTransformer(used, remainder=remainder, verbose_feature_names_out=False)


def column_wise(function: Callable[..., Any], **arguments: Any) -> FunctionTransformer:
    """A transformer that keeps its columns' names, and so can stand anywhere in a Pipeline."""
    return FunctionTransformer(function, kw_args=arguments or None, feature_names_out="one-to-one")


def pick(columns: list[str], names: Mapping[str, str] | None = None) -> Pipeline:
    """Takes these columns from raw rows, once those in `names` are renamed."""
    renaming = [("spelled", calling("rename", columns=names))] if names else []
    return Pipeline(
        [
            ("names", calling("rename", columns=str)),
            *renaming,
            ("pick", FunctionTransformer(itemgetter(columns))),
            ("rows", calling("reset_index", drop=True)),
        ]
    )


def derive(name: str, formula: Function) -> Any:
    """Adds a column, or replaces one."""
    if name != "self":  # the one name that `assign` cannot take
        return calling("assign", **{name: formula})
    steps = calling("assign", **{"(derived)": formula}), calling("drop", columns=name, errors="ignore")
    return make_pipeline(*steps, calling("rename", columns={"(derived)": name}))

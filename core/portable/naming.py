"""Readable names for a transformer's columns."""

from operator import methodcaller
from typing import Any

import pandas as pd
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from core.portable.chaining import chained


def naming(*functions: Any) -> FunctionTransformer:
    """Passes the columns on, under the names that these functions in turn make of theirs."""
    # A pickle can hold no lambda, and `inverse_transform` is the one stock way to hand the names to a function.
    return FunctionTransformer(
        inverse_func=chained(*functions),
        check_inverse=False,
        feature_names_out=FunctionTransformer.inverse_transform,
    )


def renamed(transformer: Any, replacements: dict[str, str]) -> Pipeline:
    """With these regular expressions replaced in its columns' names."""
    steps = [("transform", transformer)]
    if isinstance(transformer, Pipeline) and "names" not in transformer.named_steps:
        steps = transformer.steps  # each level of nesting doubles the time that printing takes
    return Pipeline([*steps, ("names", naming(pd.Series, methodcaller("replace", replacements, regex=True)))])


def numbered(transformer: Any, prefix: str) -> Pipeline:
    """With its columns called, say, PC1, PC2 and so on."""
    names = naming(len, pd.RangeIndex, methodcaller("__add__", 1), methodcaller("map", f"{prefix}{{}}".format))
    return Pipeline([("transform", transformer), ("names", names)])

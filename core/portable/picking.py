"""Columns taken by name, as a step that can name its output."""

from functools import partial
from operator import itemgetter

from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer


def pick(columns: list[str], *calls: object) -> Pipeline:
    """Takes these columns by name, and makes the calls on them."""
    names = partial(max, columns, key=callable)  # always gives `columns` and, unlike a lambda, pickles
    return make_pipeline(*(FunctionTransformer(f, feature_names_out=names) for f in (itemgetter(columns), *calls)))

"""Effects for new rows, by a bundle."""

import numpy as np
import pandas as pd

from core.errors import FoldwiseError
from core.explain.blends import through
from core.explain.explainer import Effects, Explainer
from core.explain.typical import ROWS
from core.export.front import around_features
from core.export.schema import ColumnSchema, date_of
from core.export.shipped import Shipped, answers
from core.pipeline.table_phase import blaming


def features_of(model: Shipped, typed: pd.DataFrame) -> pd.DataFrame:
    """From the file's columns as `answers` has typed them, what the table steps make of them."""
    steps = around_features(model.pipeline)[0]
    names = [name for name, _ in steps]
    with blaming("The pipeline"):
        return through(steps[names.index("order") + 1 if "order" in names else 1 :], typed)


def explainer_of(model: Shipped) -> Explainer:
    target, (*steps, (_, last)) = model.schema.target, around_features(model.pipeline)[1] or [("", None)]
    if target is None or not hasattr(last, "predict"):
        raise FoldwiseError("This bundle has no model, so there is no answer to explain. Fit one with a target.")
    stored = model.schema.typical_rows
    typical = pd.DataFrame(stored).fillna(np.nan) if stored else _from_the_tenths(model)
    classes = [str(label) for label in getattr(last, "classes_", ())]
    names = target.names if len(classes) == len(target.names) else classes
    return Explainer(steps, last, typical, names or [target.name], target.positive if len(classes) == 2 else None)


def why(model: Shipped, typed: pd.DataFrame, position: int) -> Effects:
    """Of one among typed rows."""
    if not model.reads_other_rows:
        typed, position = typed.iloc[[position]], 0
    return explainer_of(model).explain(features_of(model, typed), np.array([position]))


def _from_the_tenths(model: Shipped) -> pd.DataFrame:
    """The first bundles hold no typical rows, but they tell how each of the file's columns was distributed."""
    random = np.random.default_rng(0)
    rows = {name: random.permutation(_spread(column)).tolist() for name, column in model.schema.columns.items()}
    return features_of(model, answers(model.pipeline, model.schema, pd.DataFrame(rows))[0]).reset_index(drop=True)


def _spread(column: ColumnSchema) -> np.ndarray:
    """A value from each of `binned`'s bins, as often as its share says."""
    if not column.shares:
        return np.full(ROWS, np.nan, dtype=object)
    at = (np.arange(ROWS) + 0.5) / ROWS * sum(column.shares)
    bins = np.searchsorted(np.cumsum(column.shares), at)
    if column.levels is not None:
        last = len(column.shares) - 2
        others = iter(np.resize(np.array(column.levels[last:] or [np.nan], dtype=object), ROWS))
        cells = [column.levels[each] if each < last else next(others) if each == last else np.nan for each in bins]
        return np.array(cells, dtype=object)
    edges = np.array(column.edges or [np.nan])
    values = np.r_[edges, column.span[1] if column.span and len(edges) < 9 else edges[-1], np.nan][bins]
    as_dates = (
        [np.nan if np.isnan(days) else str(date_of(days)) for days in values] if column.kind == "datetime" else None
    )
    return np.array(as_dates or values, dtype=object)

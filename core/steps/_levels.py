"""What the encoders share: pooling rare levels, naming levels, and their order."""

from operator import methodcaller
from typing import Any

import pandas as pd
from sklearn.pipeline import Pipeline, make_pipeline

from core.explore.levels import MISSING
from core.portable.columns import on
from core.recipe.params import Number, Params
from core.steps._base import TrainingData
from core.steps._columns import Inputs, column_wise
from core.steps._memory import check_texts

RARE = "(rare)"

MIN_FREQUENCY = Number(
    "min_frequency",
    "Pool levels with fewer rows than",
    None,
    1,
    whole=True,
    or_share=True,
    words={None: "no pooling"},
    sweep=(1, 2, 5, 10, 20, 50),
)
MAX_CATEGORIES = Number(
    "max_categories",
    "Most levels to keep",
    None,
    1,
    whole=True,
    words={None: "all"},
    help="The rarest levels are pooled into one, which counts towards this number.",
    sweep=(2, 5, 10, 20, 50),
)


def with_level(order: tuple[str, ...], fill: str) -> tuple[str, ...]:
    """A new level comes first."""
    return (fill, *order) if order and fill not in order else order


def keeping_order(imputer: Any, inputs: Inputs, fill: str) -> Any:
    """An imputer gives plain texts back, so columns with an order get it again."""
    dtypes, steps = {}, []
    for column in (column for column in inputs.columns if column.order):
        dtype = pd.CategoricalDtype(pd.Index(with_level(column.order, fill), dtype=object), ordered=True)
        if column.certain and not column.is_family:
            dtypes[column.name] = dtype
        else:
            steps.append(on(inputs.selector([column]), column_wise(methodcaller("astype", dtype))))
    steps += [column_wise(methodcaller("astype", dtypes))] if dtypes else []
    return Pipeline([("fill", imputer), ("order", make_pipeline(*steps))]) if steps else imputer


def check_written_out(params: Params, data: TrainingData) -> None:
    check_texts(data.X.select_dtypes(exclude="number"), data.schema.rows)


def imputer_in(fitted: Any) -> Any:
    """Among the parts that stand around it."""
    while isinstance(fitted, Pipeline):
        fitted = fitted.named_steps.get("fill", fitted[-1])
    return getattr(fitted, "fitted_", fitted)


def level_name(level: Any) -> str:
    return MISSING if pd.isna(level) else str(level)

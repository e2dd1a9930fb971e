"""What the encoders share: pooling rare levels, naming levels, and their order."""

from operator import methodcaller
from typing import Any

import pandas as pd
from sklearn.pipeline import Pipeline

from core.explore.levels import MISSING
from core.parts import column_wise
from core.recipe.params import Number
from core.steps._base import Fitting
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


def own_order(column: pd.Series) -> list[str]:
    """The levels, lowest first, of a column that has an order, as bins do."""
    return list(column.cat.categories) if column.dtype == "category" and column.cat.ordered else []


def keeping_order(imputer: Any, fitting: Fitting, fill: str) -> Any:
    """An imputer gives plain texts back, so columns with an order get it again. A new level comes first."""
    check_texts(fitting.X[fitting.of("categorical")], fitting.schema.rows)
    orders = {name: order for name in fitting.of("categorical") if (order := own_order(fitting.X[name]))}
    dtypes = {
        name: pd.CategoricalDtype(pd.Index(order if fill in order else [fill, *order], dtype=object), ordered=True)
        for name, order in orders.items()
    }
    return Pipeline([("fill", imputer), ("order", column_wise(methodcaller("astype", dtypes)))]) if dtypes else imputer


def imputer_in(fitted: Any) -> Any:
    """Of what `keeping_order` gave."""
    return fitted["fill"] if isinstance(fitted, Pipeline) else fitted


def level_name(level: Any) -> str:
    return MISSING if pd.isna(level) else str(level)


def readable(output: str, fitting: Fitting) -> str:
    """`sex=(missing)` for scikit-learn's `sex=nan`."""
    column, _, level = output.rpartition("=")
    return {"nan": f"{column}={MISSING}", "infrequent_sklearn": f"{column}={RARE}"}.get(level, output)

"""Capping, blanking or dropping outliers, by bounds learned from the training rows."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from core.errors import FoldwiseError
from core.explore.distribution import finite
from core.explore.outliers import RULES, bounds
from core.parts import column_wise
from core.recipe.params import Choice, Number, Params
from core.steps._base import Fitting, Stage, TrainingRows, Transform

_PARAMS = (
    Choice("rule", "Rule", "iqr", RULES),
    Number(
        "factor",
        "Factor",
        None,
        0.1,
        100,
        words={None: "the usual"},
        help="How far out is an outlier. The usual is 1.5 for IQR, 3 for σ and 3.5 for MAD.",
        sweep=(1, 1.5, 2, 3, 4, 6),
    ),
)


def _bounds(params: Params, fitting: Fitting) -> tuple[list[float], list[float]]:
    found = [bounds(finite(fitting.X[name]), params["rule"], params["factor"]) for name in fitting.columns]
    lower, upper = [low for low, _ in found], [high for _, high in found]
    fitting.records.append(pd.DataFrame({"column": fitting.columns, "lower bound": lower, "upper bound": upper}))
    return lower, upper


def _build_cap(params: Params, fitting: Fitting) -> Any:
    lower, upper = _bounds(params, fitting)
    return column_wise(pd.DataFrame.clip, lower=lower, upper=upper, axis=1)


def _build_blank(params: Params, fitting: Fitting) -> Any:
    lower, upper = _bounds(params, fitting)
    below = column_wise(pd.DataFrame.mask, cond=partial(pd.DataFrame.lt, other=lower))
    above = column_wise(pd.DataFrame.mask, cond=partial(pd.DataFrame.gt, other=upper))
    return Pipeline([("below", below), ("above", above)])


def _drop(params: Params, fitting: Fitting) -> np.ndarray:
    lower, upper = _bounds(params, fitting)
    inside = ~(fitting.X.lt(lower) | fitting.X.gt(upper)).any(axis=1).to_numpy()
    if inside.sum() < 2:
        raise FoldwiseError(
            "nearly every row has an outlier in some column. Raise the factor, or choose fewer columns."
        )
    return np.flatnonzero(inside)


_COMMON: dict[str, Any] = {
    "topic": "outliers",
    "stage": Stage.OUTLIERS,
    "params": _PARAMS,
    "bakes": True,
    "headline": ("rule", "factor"),
}

ENTRIES = [
    Transform(
        kind="cap_outliers",
        label="Cap outliers",
        help="Moves each outlier to the bound. It keeps the row, and that the value was high or low.",
        build=_build_cap,
        **_COMMON,
    ),
    Transform(
        kind="blank_outliers",
        label="Set outliers to missing",
        help="Treats outliers as gaps, for a later step to fill. Right when they are errors of measurement.",
        makes_gaps=True,
        build=_build_blank,
        **_COMMON,
    ),
    TrainingRows(
        kind="drop_outliers",
        label="Drop outlying training rows",
        help="The model does not learn from rows with an outlier. It is still judged on them, as it will meet them.",
        resample=_drop,
        **_COMMON,
    ),
]

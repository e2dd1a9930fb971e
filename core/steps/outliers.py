"""Capping, blanking or dropping outliers, by bounds learned from the training rows."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from core.errors import FoldwiseError
from core.explore.outliers import RULES
from core.portable.outliers import OutlierBlanker, OutlierCapper, OutlierDropper
from core.recipe.params import Choice, Number, Params
from core.steps._base import Sampler, Stage, Transform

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


def _learned(fitted: Any, columns: Sequence[str]) -> pd.DataFrame:
    sides = {"lower bound": fitted.lower_, "upper bound": fitted.upper_}
    return pd.DataFrame({"column": columns, **{title: each.to_numpy() for title, each in sides.items()}})


def _verify_rows_left(params: Params, fitted: Any) -> None:
    if len(fitted.sample_indices_) < 2:
        raise FoldwiseError(
            "nearly every row has an outlier in some column. Raise the factor, or choose fewer columns."
        )


_COMMON: dict[str, Any] = {
    "topic": "outliers",
    "stage": Stage.OUTLIERS,
    "params": _PARAMS,
    "learned": _learned,
    "headline": ("rule", "factor"),
}

ENTRIES = [
    Transform(
        kind="cap_outliers",
        label="Cap outliers",
        help="Moves each outlier to the bound. It keeps the row, and that the value was high or low.",
        make=lambda params, inputs: OutlierCapper(**params),
        frozen="the bounds",
        **_COMMON,
    ),
    Transform(
        kind="blank_outliers",
        label="Set outliers to missing",
        help="Treats outliers as gaps, for a later step to fill. Right when they are errors of measurement.",
        makes_gaps=True,
        make=lambda params, inputs: OutlierBlanker(**params),
        frozen="the bounds",
        **_COMMON,
    ),
    Sampler(
        kind="drop_outliers",
        label="Drop outlying training rows",
        help="The model does not learn from rows with an outlier. It is still judged on them, as it will meet them.",
        make=lambda params, inputs: OutlierDropper(**params),
        verify=_verify_rows_left,
        **_COMMON,
    ),
]

"""Bringing columns to one scale."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler

from core.recipe.params import Choice, Params
from core.steps._base import Fitting, Stage, Transform

_SCALERS = {"standard": StandardScaler, "minmax": MinMaxScaler, "robust": RobustScaler}
_LEARNED = {
    StandardScaler: {"mean": "mean_", "standard deviation": "scale_"},
    MinMaxScaler: {"minimum": "data_min_", "maximum": "data_max_"},
    RobustScaler: {"median": "center_", "interquartile range": "scale_"},
}


def _build(params: Params, fitting: Fitting) -> Any:
    return _SCALERS[params["method"]]()


def _learned(fitted: Any, columns: Sequence[str]) -> pd.DataFrame:
    learned = {label: getattr(fitted, attribute) for label, attribute in _LEARNED[type(fitted)].items()}
    return pd.DataFrame({"column": columns, **{label: each for label, each in learned.items() if each is not None}})


ENTRIES = [
    Transform(
        kind="scale",
        label="Scale",
        help="Puts columns on one scale, which distances, penalties and PCA need. Robust scaling suits outliers.",
        topic="scale",
        stage=Stage.SCALE,
        params=(
            Choice("method", "Method", "standard", {"standard": "Standard", "minmax": "Min-max", "robust": "Robust"}),
        ),
        headline=("method",),
        build=_build,
        learned=_learned,
    )
]

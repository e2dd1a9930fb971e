"""Bringing columns, or rows, to one scale."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, Normalizer, RobustScaler, StandardScaler

from core.portable.weighted_ranks import weighted_quartiles
from core.recipe.params import Choice, Flag, Numbers, Params
from core.steps._base import Stage, Transform
from core.steps._columns import Inputs

_SCALERS = {"standard": StandardScaler, "minmax": MinMaxScaler, "maxabs": MaxAbsScaler, "robust": RobustScaler}
_LEARNED = {
    StandardScaler: {"mean": "mean_", "standard deviation": "scale_"},
    MinMaxScaler: {"minimum": "data_min_", "maximum": "data_max_"},
    MaxAbsScaler: {"largest size": "max_abs_"},
    RobustScaler: {"median": "center_", "interquartile range": "scale_"},
}
_STANDARD, _ROBUST = {"method": ("standard",)}, {"method": ("robust",)}


def _make(params: Params, inputs: Inputs) -> Any:
    scaler = _SCALERS[params["method"]]()
    own = {name: value for name, value in params.items() if name in scaler.get_params()}
    scaler.set_params(**{name: tuple(value) if isinstance(value, list) else value for name, value in own.items()})
    return inputs.weighing(scaler, weighted_quartiles) if params["method"] == "robust" else scaler


def _learned(fitted: Any, columns: Sequence[str]) -> pd.DataFrame:
    learned = {label: getattr(fitted, attribute) for label, attribute in _LEARNED[type(fitted)].items()}
    return pd.DataFrame({"column": columns, **{label: each for label, each in learned.items() if each is not None}})


def _learned_norm(fitted: Any, columns: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame({"column": columns, "learned": "nothing: each row is scaled by itself"})


ENTRIES = [
    Transform(
        kind="scale",
        job="scaler",
        label="Scale",
        help="Puts columns on one scale, which distances, penalties and PCA need. Robust scaling suits outliers.",
        topic="scale",
        stage=Stage.SCALE,
        params=(
            Choice(
                "method",
                "Method",
                "standard",
                {"standard": "Standard", "minmax": "Min-max", "maxabs": "Max-abs", "robust": "Robust"},
                densifies=("minmax",),
            ),
            Flag("with_mean", "Centre on the mean", True, when=_STANDARD, densifies=(True,)),
            Flag("with_std", "Divide by the standard deviation", True, when=_STANDARD),
            Numbers("feature_range", "Range", [0, 1], 2, True, when={"method": ("minmax",)}),
            Flag("with_centering", "Centre on the median", True, when=_ROBUST, densifies=(True,)),
            Flag("with_scaling", "Divide by the interquartile range", True, when=_ROBUST),
        ),
        headline=("method",),
        takes=("numeric", "sparse"),
        make=_make,
        learned=_learned,
    ),
    Transform(
        kind="normalize",
        label="Normalise rows",
        help="Scales each row to length 1, for when only the proportions within a row matter.",
        topic="scale",
        stage=Stage.SCALE,
        params=(
            Choice("norm", "Length", "l2", {"l2": "L2 (Euclidean)", "l1": "L1 (sum of sizes)", "max": "Largest size"}),
        ),
        headline=("norm",),
        takes=("numeric", "sparse"),
        needs_complete=True,
        make=lambda params, inputs: Normalizer(**params),
        learned=_learned_norm,
    ),
]

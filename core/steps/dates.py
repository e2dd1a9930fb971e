"""Dates as numbers that a model can take."""

from collections.abc import Sequence
from operator import attrgetter, methodcaller
from typing import Any

import pandas as pd
from sklearn.pipeline import Pipeline

from core.parts import by_columns, column_wise
from core.recipe.params import Params
from core.steps._base import Fitting, Stage, Transform

_PARTS = {"year": "dt.year", "month": "dt.month", "day": "dt.day", "weekday": "dt.day_of_week", "hour": "dt.hour"}


def _build(params: Params, fitting: Fitting) -> Any:
    timed = [name for name in fitting.columns if fitting.X[name].dt.hour.max() > 0]
    parts = [(part, _part(part), timed if part == "hour" else fitting.columns) for part in _PARTS]
    named = "{feature_name}: {transformer_name}"
    return by_columns(parts, remainder="drop").set_params(verbose_feature_names_out=named)


def _part(part: str) -> Pipeline:
    take = column_wise(methodcaller("apply", attrgetter(_PARTS[part])))
    return Pipeline([("part", take), ("float", column_wise(methodcaller("astype", "float64")))])


def _learned(fitted: Any, columns: Sequence[str]) -> pd.DataFrame:
    parts = [", ".join(part for part, _, names in fitted.transformers if name in names) for name in columns]
    return pd.DataFrame({"column": columns, "becomes": parts})


ENTRIES = [
    Transform(
        kind="encode_dates",
        label="Dates to numbers",
        help="Replaces a date with its year, month, day, weekday and, if it has times, hour.",
        topic="encode",
        stage=Stage.DATES,
        takes=("datetime",),
        build=_build,
        learned=_learned,
    )
]

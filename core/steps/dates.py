"""Dates as numbers that a model can take."""

from collections.abc import Sequence
from operator import attrgetter, methodcaller
from typing import Any

import pandas as pd
from sklearn.preprocessing import FunctionTransformer

from core.parts import by_columns, chained
from core.recipe.params import Params
from core.steps._base import Fitting, Stage, Transform

_PARTS = {"year": "dt.year", "month": "dt.month", "day": "dt.day", "weekday": "dt.day_of_week", "hour": "dt.hour"}


def _build(params: Params, fitting: Fitting) -> Any:
    timed = [name for name in fitting.columns if fitting.X[name].dt.hour.max() > 0]
    parts = [(part, _part(part), timed if part == "hour" else fitting.columns) for part in _PARTS]
    return by_columns(parts, remainder="drop")


def _part(part: str) -> FunctionTransformer:
    take = methodcaller("apply", attrgetter(_PARTS[part]))
    return FunctionTransformer(
        chained(take, methodcaller("astype", "float64"), methodcaller("add_suffix", f": {part}"))
    )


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

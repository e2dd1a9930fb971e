"""Dates as numbers that a model can take."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

import pandas as pd
from sklearn.compose import ColumnTransformer

from core.portable.adapted_steps import Adapted, hours_that_occur
from core.recipe.params import Params
from core.steps._base import Stage, Transform
from core.steps._columns import ANYTHING, Inputs, column_wise

_PARTS = {"year": "dt.year", "month": "dt.month", "day": "dt.day", "weekday": "dt.day_of_week", "hour": "dt.hour"}


def _make(params: Params, inputs: Inputs) -> Any:
    timed = [name for name in inputs.names if name in inputs.schema.with_hours]
    columns = dict.fromkeys(_PARTS, inputs.selector(inputs.columns)) | {"hour": timed}
    parts = [(part, _part(part), names) for part, names in columns.items() if names]
    dates = ColumnTransformer(parts, verbose_feature_names_out="{feature_name}: {transformer_name}")
    return Adapted(dates, hours_that_occur)


def _part(part: str) -> Any:
    return column_wise(pd.DataFrame.apply, func=attrgetter(_PARTS[part]))


def _learned(fitted: Any, columns: Sequence[str]) -> pd.DataFrame:
    parts = [", ".join(part for part, _, names in fitted.transformers_ if name in names) for name in columns]
    return pd.DataFrame({"column": columns, "becomes": parts})


ENTRIES = [
    Transform(
        kind="encode_dates",
        label="Dates to numbers",
        help="Replaces a date with its year, month, day, weekday and, if it has times, hour.",
        topic="encode",
        stage=Stage.DATES,
        takes=("datetime",),
        make=_make,
        learned=_learned,
        outputs=lambda params, inputs: (f": {ANYTHING}",),
    )
]

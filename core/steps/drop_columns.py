"""Dropping columns by name."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from core.parts import calling
from core.recipe.params import Params
from core.steps._base import ANY, Fitting, Stage, Transform


def _build(params: Params, fitting: Fitting) -> Any:
    return calling("drop", columns=fitting.columns)


def _learned(fitted: Any, columns: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame({"dropped": columns})


ENTRIES = [
    Transform(
        kind="drop_columns",
        label="Drop columns",
        help="Drops columns at this point in the recipe, also ones that earlier steps made.",
        topic="derive",
        stage=Stage.SELECT,
        takes=ANY,
        build=_build,
        learned=_learned,
    )
]

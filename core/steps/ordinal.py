"""One code for each level."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from sklearn.preprocessing import OrdinalEncoder

from core.recipe.params import Params
from core.steps._base import Fitting, Stage, Transform
from core.steps._levels import learned_by_level


def _build(params: Params, fitting: Fitting) -> Any:
    return OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1, encoded_missing_value=-1)


def _learned(fitted: Any, columns: Sequence[str]) -> pd.DataFrame:
    return learned_by_level(fitted, dict(zip(columns, fitted.categories_, strict=True)))


ENTRIES = [
    Transform(
        kind="ordinal",
        label="Ordinal encode",
        help="Numbers the levels 0, 1, 2… Right for ordered levels, and fine for trees; it misleads linear models.",
        topic="encode",
        stage=Stage.ENCODE,
        takes=("categorical",),
        gapless=True,
        build=_build,
        learned=_learned,
    )
]

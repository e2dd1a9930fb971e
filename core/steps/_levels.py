"""What the encoders share: pooling rare levels, and naming levels."""

from typing import Any

import pandas as pd

from core.explore.levels import MISSING
from core.recipe.params import Number
from core.steps._base import Fitting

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


def level_name(level: Any) -> str:
    return MISSING if pd.isna(level) else str(level)


def readable(output: str, fitting: Fitting) -> str:
    """`sex=(missing)` for scikit-learn's `sex=nan`."""
    column, _, level = output.rpartition("=")
    return {"nan": f"{column}={MISSING}", "infrequent_sklearn": f"{column}={RARE}"}.get(level, output)

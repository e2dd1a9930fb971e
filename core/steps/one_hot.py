"""One column of 0 and 1 for each level."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from sklearn.preprocessing import OneHotEncoder

from core.phrases import joined
from core.recipe.params import Choice, Params
from core.steps._base import Fitting, Stage, Transform
from core.steps._levels import MAX_CATEGORIES, MIN_FREQUENCY, level_name, readable

SPARSE_PAST = 200


def _is_wide(params: Params, fitting: Fitting) -> bool:
    levels = [fitting.schema.levels.get(name, 2) for name in {*fitting.columns, *fitting.schema.judged}]
    width = sum(min(count, params["max_categories"] or count) for count in levels)
    return width > SPARSE_PAST or width * fitting.schema.rows > 100_000_000


def _build(params: Params, fitting: Fitting) -> Any:
    return OneHotEncoder(**params, sparse_output=_is_wide(params, fitting), feature_name_combiner="{}={}".format)


def _learned(fitted: Any, columns: Sequence[str]) -> pd.DataFrame:
    pooled = getattr(fitted, "infrequent_categories_", [None] * len(columns))
    return pd.DataFrame(
        {
            "column": columns,
            "levels": [len(levels) for levels in fitted.categories_],
            "pooled as rare": [0 if rare is None else len(rare) for rare in pooled],
            "levels seen": [joined(map(level_name, levels), most=12) for levels in fitted.categories_],
        }
    )


ENTRIES = [
    Transform(
        kind="one_hot",
        job="encoder",
        label="One-hot encode",
        help="One column of 0 and 1 for each level. The safe choice for categories without an order.",
        topic="encode",
        stage=Stage.SPREAD,
        params=(
            Choice(
                "drop",
                "Leave out",
                None,
                {None: "No level", "first": "The first level", "if_binary": "One of two"},
                help="The level left out is the one with all zeros. An unpenalised linear model needs no more.",
            ),
            MAX_CATEGORIES,
            MIN_FREQUENCY,
            Choice(
                "handle_unknown",
                "A level never seen in training",
                "infrequent_if_exist",
                {"infrequent_if_exist": "Counts as rare", "ignore": "Is all zeros"},
                help="Where no level is pooled as rare, it is all zeros either way.",
                advanced=True,
            ),
        ),
        takes=("categorical",),
        gapless=True,
        takes_codes=True,
        build=_build,
        learned=_learned,
        sparse=_is_wide,
        rename=readable,
    )
]

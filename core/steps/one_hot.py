"""One column of 0 and 1 for each level."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.preprocessing import OneHotEncoder

from core.phrases import joined
from core.portable.weighted_levels import heaviest_levels
from core.recipe.params import Choice, Params
from core.steps._base import Stage, Transform
from core.steps._columns import ANYTHING, Inputs, pattern_of
from core.steps._levels import MAX_CATEGORIES, MIN_FREQUENCY, MISSING, RARE, level_name

SPARSE_PAST = 200


def _is_wide(params: Params, inputs: Inputs) -> bool:
    levels = [inputs.schema.levels.get(name, 2) for name in inputs.names]
    width = sum(min(count, params["max_categories"] or count) for count in levels)
    return width > SPARSE_PAST or width * inputs.schema.rows > 100_000_000


def _make(params: Params, inputs: Inputs) -> Any:
    encoder = OneHotEncoder(**params, sparse_output=_is_wide(params, inputs), feature_name_combiner="{}={}".format)
    by_weight = _may_have_too_many(params, inputs) and not params["min_frequency"]
    return inputs.weighing(encoder, heaviest_levels) if by_weight else encoder


def _may_have_too_many(params: Params, inputs: Inputs) -> bool:
    most = max(inputs.schema.levels.get(each.name, len(each.order)) for each in inputs.columns)
    return bool(most + 1 >= (params["max_categories"] or np.inf))


def _readable(params: Params, inputs: Inputs) -> dict[str, str]:
    """`sex=(missing)` for scikit-learn's `sex=nan`, if the table can give such a column."""
    schema, wanted = inputs.schema, {}
    if any(not each.complete and (each.name in schema.with_gaps or each.order) for each in inputs.columns):
        wanted["nan"] = MISSING
    if params["min_frequency"] or _may_have_too_many(params, inputs):
        wanted["infrequent_sklearn"] = RARE
    names: dict[str, str] = {}
    for own, readable in wanted.items():
        taken = [name for name in inputs.names if f"{name}={readable}" in schema.reserved]
        names |= {f"^({pattern_of(name)})={own}$": rf"\1={readable} (2)" for name in taken}
        names[f"={own}$"] = f"={readable}"
    return names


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
        unweighted=lambda params: bool(params["min_frequency"]),
        make=_make,
        learned=_learned,
        wide=_is_wide,
        outputs=lambda params, inputs: (f"={ANYTHING}",),
        renames=_readable,
    )
]

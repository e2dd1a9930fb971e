"""Keeping the fact that a value was missing."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from core.parts import by_columns, calling
from core.recipe.params import Params
from core.steps._base import ANY, Fitting, Stage, Transform
from core.steps._levels import MISSING, imputer_in, keeping_order


def _build_indicators(params: Params, fitting: Fitting) -> Any:
    with_gaps = list(fitting.X.columns[fitting.X.isna().any()])
    flags = make_pipeline(calling("isna"), calling("astype", "float64"), calling("add_suffix", ": missing"))
    return by_columns([("kept", FunctionTransformer(), fitting.columns), ("flags", flags, with_gaps)])


def _learned_indicators(fitted: Any, columns: Sequence[str]) -> pd.DataFrame:
    flagged = {name for part, _, names in fitted.transformers if part == "flags" for name in names}
    return pd.DataFrame({"column": columns, "has gaps, so gets an indicator": [name in flagged for name in columns]})


def _build_category(params: Params, fitting: Fitting) -> Any:
    imputer = SimpleImputer(strategy="constant", fill_value=MISSING, keep_empty_features=True)
    return keeping_order(imputer, fitting, MISSING)


def _learned_category(fitted: Any, columns: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame({"column": columns, "filled with": imputer_in(fitted).statistics_})


ENTRIES = [
    Transform(
        kind="missing_category",
        label="Gaps as a category",
        help="Makes missing a level of its own. Right when a blank is itself an answer.",
        topic="missing",
        stage=Stage.FILL,
        takes=("categorical",),
        gapless=True,
        build=_build_category,
        learned=_learned_category,
    ),
    Transform(
        kind="missing_indicator",
        label="Mark gaps",
        help="Adds a column of 0 and 1 for each column with gaps, so that a model still knows of them once filled.",
        topic="missing",
        stage=Stage.MARK,
        takes=ANY,
        bakes=True,
        build=_build_indicators,
        learned=_learned_indicators,
    ),
]

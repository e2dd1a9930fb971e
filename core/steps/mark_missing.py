"""Keeping the fact that a value was missing."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.pipeline import Pipeline

from core.recipe.params import Params
from core.steps._base import ANY, Stage, Transform
from core.steps._columns import Inputs, column_wise
from core.steps._levels import MISSING, check_written_out, imputer_in, keeping_order, with_level


def _make_indicators(params: Params, inputs: Inputs) -> Any:
    flags = [
        ("gaps", column_wise(pd.DataFrame.isna)),
        ("ones", column_wise(pd.DataFrame.astype, dtype="int8")),
        ("with_gaps", MissingIndicator(missing_values=1, error_on_new=False)),
        ("numbers", column_wise(pd.DataFrame.astype, dtype="float64")),
    ]
    columns = inputs.selector(inputs.columns)
    both = [("kept", "passthrough", columns), ("flags", Pipeline(flags), columns)]
    return ColumnTransformer(both, verbose_feature_names_out=False)


def _learned_indicators(fitted: Any, columns: Sequence[str]) -> pd.DataFrame:
    flagged = np.isin(np.arange(len(columns)), fitted.named_transformers_["flags"]["with_gaps"].features_)
    return pd.DataFrame({"column": columns, "has gaps, so gets an indicator": flagged})


def _make_category(params: Params, inputs: Inputs) -> Any:
    imputer = SimpleImputer(strategy="constant", fill_value=MISSING, keep_empty_features=True)
    return keeping_order(imputer, inputs, MISSING)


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
        keeps_types=True,
        levels=lambda params, column: with_level(column.order, MISSING),
        check=check_written_out,
        make=_make_category,
        learned=_learned_category,
    ),
    Transform(
        kind="missing_indicator",
        label="Mark gaps",
        help="Adds a column of 0 and 1 for each column with gaps, so that a model still knows of them once filled.",
        topic="missing",
        stage=Stage.MARK,
        takes=ANY,
        make=_make_indicators,
        learned=_learned_indicators,
        outputs=lambda params, inputs: ("", ": missing"),
        renames=lambda params, inputs: {r"(?s)^missingindicator_(.*)": r"\1: missing"},
        keeps_types=True,
    ),
]

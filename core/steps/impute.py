"""Filling gaps with one value for each column."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer

from core.errors import FoldwiseError
from core.explore.levels import MISSING
from core.phrases import listed, quoted
from core.portable.adapted_steps import Adapted, filling_empty_levels
from core.portable.weighted_fills import weighted_fills
from core.recipe.params import Choice, Params, Text
from core.steps._base import Stage, Transform
from core.steps._columns import ColumnType, Inputs
from core.steps._levels import check_written_out, imputer_in, keeping_order, with_level


def _takes(params: Params) -> tuple[ColumnType, ...]:
    return ("numeric",) if params["strategy"] in ("mean", "median") else ("numeric", "categorical")


def _constant(params: Params) -> str:
    return params["fill_value"] if params["strategy"] == "constant" else ""


def _make(params: Params, inputs: Inputs) -> Any:
    strategy, fill = params["strategy"], _constant(params)
    numbers, levels = inputs.of("numeric"), inputs.of("categorical")
    try:
        number = float(fill or 0) if numbers else 0.0
    except ValueError:
        raise FoldwiseError(
            f"{quoted(fill)} is not a number, so it cannot fill {listed(each.label for each in numbers)}. "
            "Give a number, or choose categorical columns only."
        ) from None
    # A column with no value in the training rows is kept, and filled with 0 or the constant.
    imputer = partial(SimpleImputer, strategy=strategy, keep_empty_features=True)
    if strategy == "constant":
        for_numbers, for_levels = imputer(fill_value=number), imputer(fill_value=fill or MISSING)
    else:
        for_numbers, for_levels = (inputs.weighing(imputer(), weighted_fills) for _ in range(2))
    if not levels:
        return for_numbers
    both = [("numbers", for_numbers, inputs.selector(numbers)), ("categories", for_levels, inputs.selector(levels))]
    filling = ColumnTransformer(both, verbose_feature_names_out=False) if numbers else for_levels
    filling = keeping_order(filling, inputs, fill or MISSING)
    return filling if strategy == "constant" else Adapted(filling, filling_empty_levels)


def _learned(fitted: Any, columns: Sequence[str]) -> pd.DataFrame:
    imputer, fills = imputer_in(fitted), dict[str, Any]()
    for part in map(imputer_in, getattr(imputer, "named_transformers_", {"all": imputer}).values()):
        if hasattr(part, "statistics_"):
            fills |= dict(zip(part.feature_names_in_, part.statistics_, strict=True))
    shown = [fill if isinstance(fill := fills[name], str) else f"{fill:.6g}" for name in columns]
    return pd.DataFrame({"column": columns, "filled with": shown})


ENTRIES = [
    Transform(
        kind="impute",
        job="imputer",
        label="Fill gaps",
        help="Fills each gap with one value learned from the training rows. The median is not swayed by outliers.",
        topic="missing",
        stage=Stage.FILL,
        params=(
            Choice(
                "strategy",
                "Fill with",
                "mean",
                {"mean": "Mean", "median": "Median", "most_frequent": "Most frequent", "constant": "Constant"},
            ),
            Text(
                "fill_value",
                "Constant",
                "",
                help="Left blank: 0 for numbers, and a category of its own for categories.",
                when={"strategy": ("constant",)},
            ),
        ),
        headline=("strategy", "fill_value"),
        takes=_takes,
        gapless=True,
        keeps_types=True,
        levels=lambda params, column: with_level(column.order, _constant(params) or MISSING),
        check=check_written_out,
        make=_make,
        learned=_learned,
    )
]

"""Filling gaps with one value for each column."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from sklearn.impute import SimpleImputer

from core.errors import FoldwiseError
from core.explore.levels import MISSING
from core.parts import by_columns
from core.phrases import listed, quoted
from core.recipe.params import Choice, Params, Text
from core.steps._base import ColumnType, Fitting, Stage, Transform
from core.steps._levels import imputer_in, keeping_order


def _takes(params: Params) -> tuple[ColumnType, ...]:
    return ("numeric",) if params["strategy"] in ("mean", "median") else ("numeric", "categorical")


def _build(params: Params, fitting: Fitting) -> Any:
    strategy, fill = params["strategy"], params["fill_value"] if params["strategy"] == "constant" else ""
    numbers, levels = fitting.of("numeric"), fitting.of("categorical")
    try:
        number = float(fill or 0) if numbers else 0.0
    except ValueError:
        raise FoldwiseError(
            f"{quoted(fill)} is not a number, so it cannot fill {listed(numbers)}. "
            "Give a number, or choose categorical columns only."
        ) from None
    # A column with no value in the training rows is kept, and filled with the constant.
    for_numbers = SimpleImputer(strategy=strategy, fill_value=number, keep_empty_features=True)
    for_levels = SimpleImputer(strategy=strategy, fill_value=fill or MISSING, keep_empty_features=True)
    if not levels:
        return for_numbers
    empty = [name for name in levels if strategy != "constant" and fitting.X[name].isna().all()]
    imputer = by_columns(
        [
            ("numbers", for_numbers, numbers),
            ("categories", for_levels, [name for name in levels if name not in empty]),
            ("empty", SimpleImputer(strategy="constant", fill_value=MISSING, keep_empty_features=True), empty),
        ]
    )
    return keeping_order(imputer, fitting, fill or MISSING)


def _learned(fitted: Any, columns: Sequence[str]) -> pd.DataFrame:
    parts = getattr(imputer_in(fitted), "transformers_", [("", fitted, columns)])
    fills = {name: fill for _, part, names in parts for name, fill in zip(names, part.statistics_, strict=True)}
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
        build=_build,
        learned=_learned,
    )
]

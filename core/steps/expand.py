"""Expanding numbers into terms that let a linear model follow curves."""

import math
from collections.abc import Sequence
from typing import Any

import pandas as pd
from sklearn.preprocessing import PolynomialFeatures, SplineTransformer

from core.phrases import figure
from core.recipe.params import Choice, Flag, Number, Params
from core.steps._base import Fitting, Stage, Transform
from core.steps._memory import check_fits
from core.table.limits import MAX_COLUMNS

_WAY_OUT = "Lower the degree, or choose fewer columns."


def _build_polynomial(params: Params, fitting: Fitting) -> Any:
    columns, repeats = len(fitting.columns), not params["interaction_only"]
    terms = sum(math.comb(columns + (power - 1) * repeats, power) for power in range(1, params["degree"] + 1))
    terms, most = terms + params["include_bias"], max(params["max_terms"], columns + 1)
    way_out = (
        "Lower the degree, choose fewer columns, or raise Most terms (max_terms)."
        if most < terms <= MAX_COLUMNS
        else _WAY_OUT
    )
    check_fits(fitting.schema.rows, terms, way_out, most if terms <= MAX_COLUMNS else MAX_COLUMNS)
    return PolynomialFeatures(**{name: value for name, value in params.items() if name != "max_terms"})


def _learned_polynomial(fitted: Any, columns: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame({"term": fitted.get_feature_names_out(), "degree": fitted.powers_.sum(axis=1)})


def _build_spline(params: Params, fitting: Fitting) -> Any:
    check_fits(fitting.schema.rows, len(fitting.columns) * (params["n_knots"] + params["degree"] - 1), _WAY_OUT)
    return SplineTransformer(**params)


def _spline_name(output: str, fitting: Fitting) -> str:
    column, _, number = output.rpartition("_sp_")
    return f"{column}: spline {int(number) + 1}"


def _learned_spline(fitted: Any, columns: Sequence[str]) -> pd.DataFrame:
    inner = [spline.t[fitted.degree : fitted.degree + fitted.n_knots] for spline in fitted.bsplines_]
    return pd.DataFrame({"column": columns, "knots": [", ".join(map(figure, knots)) for knots in inner]})


_COMMON: dict[str, Any] = {"topic": "expand", "stage": Stage.EXPAND, "needs_complete": True}

ENTRIES = [
    Transform(
        kind="polynomial",
        label="Polynomial terms",
        help="Adds powers and products of columns, so a linear model sees curves and interactions. It widens fast.",
        params=(
            Number("degree", "Degree", 2, 1, 10, whole=True, sweep=(1, 2, 3, 4)),
            Flag("interaction_only", "Products only, no powers", False),
            Flag("include_bias", "Add a column of ones", False, advanced=True),
            Number(
                "max_terms",
                "Most terms",
                10_000,
                1,
                MAX_COLUMNS,
                whole=True,
                help="The step is refused if it would make more. Thousands of columns slow every page.",
                advanced=True,
            ),
        ),
        headline=("degree",),
        build=_build_polynomial,
        learned=_learned_polynomial,
        **_COMMON,
    ),
    Transform(
        kind="spline",
        label="Splines",
        help="Replaces a column with smooth, local bumps. They follow a curve more steadily than high powers do.",
        params=(
            Number("degree", "Degree", 3, 1, 5, whole=True, sweep=(1, 2, 3)),
            Number("n_knots", "Knots", 5, 2, 100, whole=True, sweep=(2, 3, 5, 8, 13)),
            Choice("knots", "Placed at", "uniform", {"uniform": "Equal widths", "quantile": "Equal counts"}),
            Choice(
                "extrapolation",
                "Past the training range",
                "constant",
                {
                    "constant": "Stay level",
                    "linear": "Go on straight",
                    "continue": "Go on curving",
                    "periodic": "Repeat",
                },
            ),
        ),
        headline=("n_knots",),
        build=_build_spline,
        learned=_learned_spline,
        rename=_spline_name,
        **_COMMON,
    ),
]

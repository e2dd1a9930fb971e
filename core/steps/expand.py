"""Expanding numbers into terms that let a linear model follow curves."""

import math
from collections.abc import Sequence
from typing import Any

import pandas as pd
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import PolynomialFeatures, SplineTransformer

from core.phrases import figure
from core.portable.adapted_steps import Adapted, distinct_terms
from core.portable.weighted_ranks import weighted_knots
from core.recipe.params import Choice, Flag, Number, Params
from core.steps._base import Stage, TrainingData, Transform
from core.steps._columns import ANYTHING, Inputs
from core.steps._memory import check_fits
from core.table.limits import MAX_COLUMNS

_WAY_OUT = "Lower the degree, or choose fewer columns."


def _make_polynomial(params: Params, inputs: Inputs) -> Any:
    settings = {name: value for name, value in params.items() if name != "max_terms"}
    return Adapted(PolynomialFeatures(**settings), distinct_terms)


def _check_polynomial(params: Params, data: TrainingData) -> None:
    columns, repeats = data.X.shape[1], not params["interaction_only"]
    terms = sum(math.comb(columns + (power - 1) * repeats, power) for power in range(1, params["degree"] + 1))
    terms, most = terms + params["include_bias"], max(params["max_terms"], columns + 1)
    if most < terms <= MAX_COLUMNS:
        way_out = "Lower the degree, choose fewer columns, or raise Most terms (max_terms)."
        check_fits(data.schema.rows, terms, way_out, most)
    check_fits(data.schema.rows, terms, _WAY_OUT)


def _learned_polynomial(fitted: Any, columns: Sequence[str]) -> pd.DataFrame:
    terms = fitted[-1] if isinstance(fitted, Pipeline) else fitted
    return pd.DataFrame({"term": terms.get_feature_names_out(), "degree": terms.powers_.sum(axis=1)})


def _make_spline(params: Params, inputs: Inputs) -> Any:
    splines = SplineTransformer(**params)
    return inputs.weighing(splines, weighted_knots) if params["knots"] == "quantile" else splines


def _splines(params: Params) -> int:
    return params["n_knots"] + params["degree"] - 1


def _check_spline(params: Params, data: TrainingData) -> None:
    check_fits(data.schema.rows, data.X.shape[1] * _splines(params), _WAY_OUT)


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
        make=_make_polynomial,
        check=_check_polynomial,
        learned=_learned_polynomial,
        outputs=lambda params, inputs: ("", f" {ANYTHING}", f"^{ANYTHING}"),
        mixes=True,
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
        make=_make_spline,
        check=_check_spline,
        learned=_learned_spline,
        outputs=lambda params, inputs: (f": spline {ANYTHING}",),
        renames=lambda params, inputs: {f"_sp_{n}$": f": spline {n + 1}" for n in range(_splines(params))},
        **_COMMON,
    ),
]

"""Linear models."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.linear_model import ElasticNet, Lasso, LinearRegression, LogisticRegression, Ridge, RidgeClassifier

from core.models._base import CLASS_WEIGHT, DECADES, C, ModelEntry
from core.models.precision import Safeguard, for_linear
from core.models.sizes import check_logistic
from core.recipe.params import SEED, Choice, Flag, Number, Params

_INTERCEPT = Flag("fit_intercept", "Intercept", True, advanced=True)
_ALPHA = Number("alpha", "Penalty", 1.0, 1e-10, 1e10, log=True, help="Larger shrinks more.", sweep=DECADES)
_ITERATIONS = Number("max_iter", "Most iterations", 1000, 1, whole=True, advanced=True)
_PENALISED: dict[str, Any] = {"linear": True, "needs_scaling": True, "restrained": {"alpha": 10}}


def _workable(params: Params, rows: int) -> tuple[Params, str | None]:
    if params["C"] == "none":
        return params | {"C": np.inf, "l1_ratio": 0.0, "solver": params["solver"].replace("liblinear", "lbfgs")}, None
    if params["l1_ratio"] > 0 and params["solver"] in ("lbfgs", "newton-cholesky"):
        return params | {"solver": "saga"}, "An L1 penalty needs the saga solver, which was used."
    return params, None


def _in_own_units(params: Params) -> Safeguard:
    """Coordinate descent takes one column at a time, so their sizes do not matter to it."""
    return for_linear(np.inf, params["fit_intercept"])


ENTRIES = [
    ModelEntry(
        kind="logistic",
        label="Logistic regression",
        help="A fast, steady first model for classes, with probabilities. It wants scaled columns.",
        estimators={"classification": LogisticRegression},
        params=(
            replace(C, words={"none": "no penalty"}),
            CLASS_WEIGHT,
            Number("l1_ratio", "L1 share", 0.0, 0, 1, help="0 is a ridge penalty, 1 a lasso.", advanced=True),
            Choice(
                "solver",
                "Solver",
                "lbfgs",
                {name: name for name in ("lbfgs", "liblinear", "newton-cholesky", "saga")},
                advanced=True,
            ),
            Choice(
                "multi_class",
                "Several classes",
                "multinomial",
                {"multinomial": "All at once", "ovr": "Each against the rest"},
                help="liblinear always takes each against the rest.",
                advanced=True,
            ),
            _ITERATIONS,
            _INTERCEPT,
            SEED,
        ),
        check_size=check_logistic,
        adapt=_workable,
        safeguard=lambda params: for_linear(1 / params["C"], params["fit_intercept"], "descent"),
        linear=True,
        needs_scaling=True,
        sums_losses=True,
        searched=("C",),
        restrained={"C": 0.03},
    ),
    ModelEntry(
        kind="linear",
        label="Linear regression",
        help="Least squares: the first model to try for a number.",
        estimators={"regression": LinearRegression},
        params=(_INTERCEPT,),
        fixed={"tol": 1e-10},  # it drops whatever direction is this much narrower than the widest
        safeguard=lambda params: for_linear(0, params["fit_intercept"]),
        linear=True,
    ),
    ModelEntry(
        kind="ridge",
        label="Ridge",
        help="Least squares with shrunken coefficients, which steadies it when columns are many or alike.",
        estimators={"classification": RidgeClassifier, "regression": Ridge},
        params=(_ALPHA, CLASS_WEIGHT, _INTERCEPT),
        fixed={"tol": 1e-10},  # where it stops on sparse columns
        safeguard=lambda params: for_linear(params["alpha"], params["fit_intercept"]),
        probabilities=False,
        sums_losses=True,
        searched=("alpha",),
        **_PENALISED,
    ),
    ModelEntry(
        kind="lasso",
        label="Lasso",
        help="Least squares that sets weak coefficients to zero. Its penalty is in the target's units.",
        estimators={"regression": Lasso},
        params=(_ALPHA, _ITERATIONS, _INTERCEPT),
        safeguard=_in_own_units,
        searched=("alpha",),
        **_PENALISED,
    ),
    ModelEntry(
        kind="elastic_net",
        label="Elastic net",
        help="A mix of lasso and ridge: it drops weak columns, and keeps those that are alike together.",
        estimators={"regression": ElasticNet},
        params=(
            _ALPHA,
            Number("l1_ratio", "L1 share", 0.5, 0.01, 1, help="1 is the lasso.", sweep=(0.1, 0.5, 0.9, 1)),
            _ITERATIONS,
            _INTERCEPT,
        ),
        safeguard=_in_own_units,
        searched=("alpha", "l1_ratio"),
        **_PENALISED,
    ),
]

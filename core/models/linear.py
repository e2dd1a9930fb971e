"""Linear models."""

from sklearn.linear_model import LinearRegression, LogisticRegression

from core.models._base import CLASS_WEIGHT, C, ModelEntry
from core.recipe.params import SEED, Choice, Flag, Number, Params

_INTERCEPT = Flag("fit_intercept", "Intercept", True, advanced=True)


def _solver_for_l1(params: Params, rows: int) -> tuple[Params, str | None]:
    if params["l1_ratio"] > 0 and params["solver"] in ("lbfgs", "newton-cholesky"):
        return params | {"solver": "saga"}, "An L1 penalty needs the saga solver, which was used."
    return params, None


ENTRIES = [
    ModelEntry(
        kind="logistic",
        label="Logistic regression",
        help="A fast, steady first model for classes, with probabilities. It wants scaled columns.",
        estimators={"classification": LogisticRegression},
        params=(
            C,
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
            Number("max_iter", "Most iterations", 1000, 1, whole=True, advanced=True),
            _INTERCEPT,
            SEED,
        ),
        adapt=_solver_for_l1,
    ),
    ModelEntry(
        kind="linear",
        label="Linear regression",
        help="Least squares: the first model to try for a number.",
        estimators={"regression": LinearRegression},
        params=(_INTERCEPT,),
    ),
]

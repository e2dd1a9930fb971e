"""Elastic-net models. They standardise the columns, and for least squares the target too."""

from functools import partial
from typing import Any, Literal

from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import VotingRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import ElasticNet, LogisticRegression, RidgeClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from core.models._base import ModelEntry
from core.models.precision import Safeguard
from core.portable.mean_loss import fit_with_penalty
from core.recipe.params import Number, Params
from core.recipe.recipe import Task

Loss = Literal["squares", "logistic"]
CUT_AT_HALF = ([[-0.5], [1.5]], [0, 1])
"""Two fixed rows. A RidgeClassifier with no penalty that is fitted on them scores x as x − 0.5."""
_MOST_ITERATIONS = 10_000


def _for_least_squares(params: Params, rows: int) -> tuple[Params, str | None]:
    """On a long table, working from the columns' products is much faster. A ridge's descent stops too soon at 1e-4."""
    return params | {"precompute": rows > 10_000, "tol": 1e-4 if params["l1_ratio"] else 1e-6}, None


def _least_squares(params: Params, task: Task, seed: int) -> Any:
    net = make_pipeline(StandardScaler(), ElasticNet(**params, max_iter=_MOST_ITERATIONS))
    regression = TransformedTargetRegressor(net, transformer=StandardScaler(), check_inverse=False)
    if task == "regression":
        return regression
    # No stock classifier has this loss. So one-against-rest gives 0 and 1, and a vote of one hands on the prediction.
    cut = FrozenEstimator(RidgeClassifier(alpha=0).fit(*CUT_AT_HALF))
    return OneVsRestClassifier(Pipeline([("regress", VotingRegressor([("net", regression)])), ("cut", cut)]))


def _for_logistic(params: Params, rows: int) -> tuple[Params, str | None]:
    """A tenth of saga's usual tolerance takes ten times as long, which only a short table can afford."""
    saga_tol = 1e-5 if rows <= 2000 else 1e-4
    return params | {"C": 1 / (params["alpha"] * rows), "multi_class": "ovr", "saga_tol": saga_tol}, None


def _logistic(params: Params, task: Task, seed: int) -> Any:
    model = LogisticRegression(C=params["C"], l1_ratio=params["l1_ratio"], tol=1e-6, max_iter=_MOST_ITERATIONS)
    if params["l1_ratio"] == 1:  # liblinear penalises the intercept, by less the larger its scaling
        model.set_params(solver="liblinear", intercept_scaling=1e4, random_state=seed)
    elif params["l1_ratio"] > 0:
        model.set_params(solver="saga", tol=params["saga_tol"], random_state=seed)
    return make_pipeline(StandardScaler(), model)


_PARAMS = (
    Number(
        "alpha",
        "Penalty",
        0.01,
        1e-12,
        1e9,
        log=True,
        help="Larger shrinks more.",
        sweep=(0.001, 0.003, 0.01, 0.03, 0.1, 0.3),
    ),
    Number("l1_ratio", "L1 share", 1.0, 0, 1, help="1 is the lasso, 0 ridge.", sweep=(0, 0.2, 0.5, 0.8, 1)),
)
KIND_FOR: dict[Loss, str] = {"squares": "penalised_linear", "logistic": "penalised_logistic"}

ENTRIES = [
    ModelEntry(
        kind=KIND_FOR["squares"],
        label="Penalised least squares",
        help="Lasso, ridge or elastic net. For two classes it regresses on 0 and 1, and cuts at one half.",
        estimators={"regression": ElasticNet, "classification": ElasticNet},
        params=_PARAMS,
        takes_sparse=False,
        linear=True,
        takes_several_classes=False,
        adapt=_for_least_squares,
        make=_least_squares,
        probabilities=False,
        searched=("alpha", "l1_ratio"),
        restrained={"alpha": 0.1},
    ),
    ModelEntry(
        kind=KIND_FOR["logistic"],
        label="Penalised logistic regression",
        help="Logistic regression with an elastic-net penalty; for several classes, each against the rest.",
        estimators={"classification": LogisticRegression},
        params=_PARAMS,
        takes_sparse=False,
        linear=True,
        adapt=_for_logistic,
        make=_logistic,
        safeguard=lambda params: Safeguard(partial(fit_with_penalty, alpha=params["alpha"]), lambda X, y: True),
        searched=("alpha", "l1_ratio"),
        restrained={"alpha": 0.1},
    ),
]

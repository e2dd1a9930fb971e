"""Elastic-net models along a path of penalties. They standardise the columns, and for least squares the target too."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression, SGDClassifier, enet_path
from sklearn.svm import LinearSVC

from core.errors import FoldwiseError
from core.models._base import ModelEntry
from core.recipe.params import Number, Params
from core.recipe.recipe import Task
from core.selection.standardising import centre_and_spread

Loss = Literal["squares", "logistic"]
STEPS_ON_PATH = 100
_LEAST_L1 = 0.001
"""No penalty makes a ridge's coefficients zero, so its path starts where that of a nearly pure ridge would."""


@dataclass(frozen=True)
class Path:
    """Arrays have an entry for each penalty, then for each output: one, or one for each of several classes."""

    standardised: np.ndarray
    coefficients: np.ndarray
    intercepts: np.ndarray
    """With `coefficients`, in the columns' and the target's own units."""

    def scores(self, X: np.ndarray) -> np.ndarray:
        """For each row, penalty and output: a prediction, or for the logistic loss its log-odds."""
        return np.tensordot(X, self.coefficients, (1, 2)) + self.intercepts


def outputs(y: np.ndarray, classes: int, positive: int = 1) -> np.ndarray:
    """A column for each thing to predict: the number, being positive, or being of each class."""
    wanted = np.arange(classes) if classes > 2 else [positive]
    return (y[:, None] == wanted).astype(float) if classes else y[:, None].astype(float)


def _standardised(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    mean, spread = centre_and_spread(values)
    return (values - mean) / spread, mean, spread


def penalties(X: np.ndarray, Y: np.ndarray, loss: Loss, l1_ratio: float) -> np.ndarray:
    """Downwards from the least penalty that sets every coefficient to zero."""
    centred = _standardised(Y)[0] if loss == "squares" else Y - Y.mean(axis=0)
    largest = np.abs(_standardised(X)[0].T @ centred).max() / len(X) / max(l1_ratio, _LEAST_L1)
    if not largest > 0:
        raise FoldwiseError("No column varies with the target, so there is no path.")
    if l1_ratio < _LEAST_L1:
        return largest * np.geomspace(1, 1e-6, STEPS_ON_PATH)
    return largest * (
        np.geomspace(1, 1e-3, STEPS_ON_PATH) if loss == "squares" else 0.93 ** np.arange(1, STEPS_ON_PATH + 1)
    )


def fit_path(X: np.ndarray, Y: np.ndarray, loss: Loss, l1_ratio: float, alphas: np.ndarray) -> Path:
    Z, means, spreads = _standardised(X)
    solve = _least_squares if loss == "squares" else _logistic
    weights, units, offsets = (
        np.stack(part, axis=1) for part in zip(*(solve(Z, y, l1_ratio, alphas) for y in Y.T), strict=True)
    )
    if l1_ratio:  # a column that only ties with the penalty, as a twin of another does, gets a rounding error
        weights[np.abs(weights) < 1e-10] = 0
    coefficients = weights * units[:, :, None] / spreads
    return Path(weights, coefficients, offsets - coefficients @ means)


_Solved = tuple[np.ndarray, np.ndarray, np.ndarray]
"""For each penalty: the weights, the size of their unit in the target's, and the intercept."""


def _least_squares(Z: np.ndarray, y: np.ndarray, l1_ratio: float, alphas: np.ndarray) -> _Solved:
    t, mean, spread = _standardised(y)
    if l1_ratio:
        weights = enet_path(Z, t, l1_ratio=l1_ratio, alphas=alphas, max_iter=5000)[1].T
    else:
        left, singular, right = np.linalg.svd(Z, full_matrices=False)
        weights = (singular / (singular**2 + len(Z) * alphas[:, None]) * (left.T @ t)) @ right
    return weights, np.full(len(alphas), spread), np.full(len(alphas), mean)


def _logistic(Z: np.ndarray, y: np.ndarray, l1_ratio: float, alphas: np.ndarray) -> _Solved:
    from glum import GeneralizedLinearRegressor

    if not np.ptp(y):  # a class that these rows lack, or that is all of them
        return np.zeros((len(alphas), Z.shape[1])), np.ones(len(alphas)), np.full(len(alphas), 30 if y[0] else -30)
    model = GeneralizedLinearRegressor(
        family="binomial", alpha=list(alphas), alpha_search=True, l1_ratio=l1_ratio, gradient_tol=1e-6
    )
    model.fit(Z, y)
    return np.asarray(model.coef_path_), np.ones(len(alphas)), np.asarray(model.intercept_path_)


def _fit(loss: Loss, params: Params, task: Task, X: Any, y: np.ndarray) -> Any:
    """The learned constants in a plain scikit-learn model that predicts the same, so the pickle needs no glum."""
    classes, codes = np.unique(y, return_inverse=True) if task == "classification" else (np.arange(0), y)
    if loss == "squares" and len(classes) > 2:
        raise FoldwiseError("regression on 0 and 1 takes two classes. Use penalised logistic regression.")
    # Approaching the penalty from above is faster and surer than starting at it.
    alphas = params["alpha"] * np.geomspace(30, 1, 8)
    path = fit_path(np.asarray(X, float), outputs(codes, len(classes)), loss, params["l1_ratio"], alphas)
    coefficients, intercepts = path.coefficients[-1], path.intercepts[-1]
    if task == "regression":
        model, learned = LinearRegression(), {"coef_": coefficients[0], "intercept_": intercepts[0]}
    else:
        model = LinearSVC() if loss == "squares" else SGDClassifier(loss="log_loss")
        cut = 0.5 if loss == "squares" else 0
        learned = {"coef_": coefficients, "intercept_": intercepts - cut, "classes_": classes}
    names = {"feature_names_in_": X.columns.to_numpy(object)} if isinstance(X, pd.DataFrame) else {}
    vars(model).update(learned, n_features_in_=X.shape[1], **names)
    return model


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
        estimators={"regression": LinearRegression, "classification": LinearSVC},
        params=_PARAMS,
        takes_sparse=False,
        linear=True,
        takes_several_classes=False,
        fit=partial(_fit, "squares"),
        probabilities=False,
        searched=("alpha", "l1_ratio"),
        restrained={"alpha": 0.1},
    ),
    ModelEntry(
        kind=KIND_FOR["logistic"],
        label="Penalised logistic regression",
        help="Logistic regression with an elastic-net penalty; for several classes, each against the rest.",
        estimators={"classification": SGDClassifier},
        params=_PARAMS,
        takes_sparse=False,
        linear=True,
        fit=partial(_fit, "logistic"),
        searched=("alpha", "l1_ratio"),
        restrained={"alpha": 0.1},
    ),
]

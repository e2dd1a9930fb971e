"""The coefficients of the penalised models along a path of penalties."""

from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import enet_path

from core.errors import FoldwiseError
from core.models.penalised import Loss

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
    mean, spread = values.mean(axis=0), np.where(np.ptp(values, axis=0) > 0, values.std(axis=0), 1)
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

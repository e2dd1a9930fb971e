"""The coefficients of the penalised models along a path of penalties."""

from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import enet_path

from core.errors import FoldwiseError
from core.models.penalised import Loss

Weights = np.ndarray | None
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


def _standardised(values: np.ndarray, weights: Weights) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    centred = values - (mean := np.average(values, 0, weights))
    spread = np.where(np.ptp(values, axis=0) > 0, np.sqrt(np.average(centred**2, 0, weights)), 1)
    return centred / spread, mean, spread


def _weighed(values: np.ndarray, weights: Weights) -> np.ndarray:
    """Rows whose plain mean of products is the weighted one."""
    return values if weights is None else (values.T * np.sqrt(weights / weights.mean())).T


def penalties(X: np.ndarray, Y: np.ndarray, loss: Loss, l1_ratio: float, weights: Weights = None) -> np.ndarray:
    """Downwards from the least penalty that sets every coefficient to zero."""
    centred = _standardised(Y, weights)[0] if loss == "squares" else Y - np.average(Y, 0, weights)
    products = _weighed(_standardised(X, weights)[0], weights).T @ _weighed(centred, weights)
    largest = np.abs(products).max() / len(X) / max(l1_ratio, _LEAST_L1)
    if not largest > 0:
        raise FoldwiseError("No column varies with the target, so there is no path.")
    if l1_ratio < _LEAST_L1:
        return largest * np.geomspace(1, 1e-6, STEPS_ON_PATH)
    return largest * (
        np.geomspace(1, 1e-3, STEPS_ON_PATH) if loss == "squares" else 0.93 ** np.arange(1, STEPS_ON_PATH + 1)
    )


def fit_path(
    X: np.ndarray, Y: np.ndarray, loss: Loss, l1_ratio: float, alphas: np.ndarray, weights: Weights = None
) -> Path:
    Z, means, spreads = _standardised(X, weights)
    solve = _least_squares if loss == "squares" else _logistic
    slopes, units, offsets = (
        np.stack(part, axis=1) for part in zip(*(solve(Z, y, l1_ratio, alphas, weights) for y in Y.T), strict=True)
    )
    if l1_ratio:  # a column that only ties with the penalty, as a twin of another does, gets a rounding error
        slopes[np.abs(slopes) < 1e-10] = 0
    coefficients = slopes * units[:, :, None] / spreads
    return Path(slopes, coefficients, offsets - coefficients @ means)


_Solved = tuple[np.ndarray, np.ndarray, np.ndarray]
"""For each penalty: the slopes, the size of their unit in the target's, and the intercept."""


def _least_squares(Z: np.ndarray, y: np.ndarray, l1_ratio: float, alphas: np.ndarray, weights: Weights) -> _Solved:
    t, mean, spread = _standardised(y, weights)
    Z, t = _weighed(Z, weights), _weighed(t, weights)
    if l1_ratio:
        slopes = enet_path(Z, t, l1_ratio=l1_ratio, alphas=alphas, max_iter=5000)[1].T
    else:
        left, singular, right = np.linalg.svd(Z, full_matrices=False)
        slopes = (singular / (singular**2 + len(Z) * alphas[:, None]) * (left.T @ t)) @ right
    return slopes, np.full(len(alphas), spread), np.full(len(alphas), mean)


def _logistic(Z: np.ndarray, y: np.ndarray, l1_ratio: float, alphas: np.ndarray, weights: Weights) -> _Solved:
    from glum import GeneralizedLinearRegressor

    if not np.ptp(y):  # a class that these rows lack, or that is all of them
        return np.zeros((len(alphas), Z.shape[1])), np.ones(len(alphas)), np.full(len(alphas), 30 if y[0] else -30)
    model = GeneralizedLinearRegressor(
        family="binomial", alpha=list(alphas), alpha_search=True, l1_ratio=l1_ratio, gradient_tol=1e-6
    )
    model.fit(Z, y, sample_weight=weights)
    return np.asarray(model.coef_path_), np.ones(len(alphas)), np.asarray(model.intercept_path_)

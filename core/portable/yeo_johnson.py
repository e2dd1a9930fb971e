"""A target's Yeo-Johnson transform, with weights, and with a power that floating point can undo."""

from typing import Any

import numpy as np
from scipy import optimize, stats

from core.portable.weighted_fit import fit_weighted


def fit_yeo_johnson(pipeline: Any, column: np.ndarray, _: None, weights: np.ndarray | None) -> Any:
    """The pipeline starts with a PowerTransformer that does not standardise."""
    power = pipeline[0].fit(column[:1])
    if np.ptp(column):
        power.lambdas_[0] = likeliest_power(column.ravel(), weights)
    fit_weighted(pipeline[1:], power.transform(column), None, weights)
    return pipeline


def likeliest_power(y: np.ndarray, weights: np.ndarray | None) -> float:
    """Beyond the bounds, the largest values would overflow, or all round to one."""
    above, below = np.log1p(np.maximum([y.max(), -y.min()], 0.01))
    bounds = max(-15 / above, 2 - 150 / below), min(150 / above, 2 + 15 / below)
    stretch = np.average(np.sign(y) * np.log1p(np.abs(y)), weights=weights)

    def misfit(power: float) -> float:
        variance = np.cov(stats.yeojohnson(y, power), aweights=weights, ddof=0)
        return np.log(variance + 1e-300) / 2 - (power - 1) * stretch

    return optimize.fminbound(misfit, *bounds, xtol=1e-8)

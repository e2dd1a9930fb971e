"""Which models must be fitted with care, and when. A table with no column at risk is fitted as it is."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np

from core.portable.linear_safeguard import fit_linear, ill_scaled
from core.portable.scale_safeguard import drowns_a_column, fit_centred, fit_standardised, remote_columns
from core.portable.tree_safeguard import blurred_columns, fit_trees, is_faint
from core.portable.weighted_fit import fit_on_scale
from core.portable.yeo_johnson import fit_yeo_johnson
from core.recipe.recipe import TargetTransform

_SLACK = 10
"""A fold may be at risk where all the training rows are not quite, so `needed` is so many times as wary."""


@dataclass(frozen=True)
class Safeguard:
    fit: Callable[[Any, Any, Any, Any], Any]
    """From an unfitted estimator, X, y and the weights, the fitted model. `train.py` may hold it, so it is portable."""
    needed: Callable[[Any, Any], bool | np.bool]
    """From X and y, whether `fit` may differ from the estimator's own on some of these rows."""
    magnifies: bool = False
    """Whether it widens narrow columns."""


def for_linear(
    penalty: float, intercept: bool = True, solver: Literal["least squares", "descent", "eigen"] = "least squares"
) -> Safeguard:
    """`penalty` weighs the squared coefficients against the summed loss. At infinity, no column changes its unit."""
    fit = partial(fit_linear, penalty=penalty, intercept=intercept, solver=solver)
    return Safeguard(fit, lambda X, y: ill_scaled(X, penalty, solver == "descent", _SLACK).any(), not penalty)


def for_trees(weighted: bool) -> Safeguard:
    def needed(X: Any, y: np.ndarray) -> bool:
        numbered = weighted and y.dtype == object and any(any(map(str.isdigit, label)) for label in set(y))
        return bool(numbered or (y.dtype.kind == "f" and is_faint(y, _SLACK)) or blurred_columns(X, _SLACK).any())

    return Safeguard(fit_trees, needed)


def for_target_scale(inner: Safeguard | None, transform: TargetTransform | None) -> Safeguard | None:
    """For a model inside `on_scale`, which has its own safeguard there."""
    ways = {"fit": inner.fit} if inner else {}
    if transform == "yeo-johnson":
        return Safeguard(partial(fit_on_scale, **ways, learn=fit_yeo_johnson), lambda X, y: True)
    if inner is None:
        return None
    # The log or the root of a target may be faint where the target is not.
    return Safeguard(partial(fit_on_scale, **ways), lambda X, y: inner.needed(X, y) or is_faint(y, 1000 * _SLACK))


FOR_DISTANCES = Safeguard(fit_centred, lambda X, y: remote_columns(X, _SLACK).any())
FOR_VARIANCES = Safeguard(fit_standardised, lambda X, y: drowns_a_column(X, _SLACK), magnifies=True)

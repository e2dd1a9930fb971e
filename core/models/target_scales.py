"""The scales on which a model can learn a number. Each is a stock transformer whose inverse is always finite."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.compose import TransformedTargetRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, PowerTransformer, StandardScaler

from core.models.domains import LARGEST, NOT_NEGATIVE, POSITIVE, Domain
from core.portable.weighted_fit import fit_weighted
from core.portable.yeo_johnson import fit_yeo_johnson
from core.recipe.recipe import TargetTransform


@dataclass(frozen=True)
class Scale:
    label: str
    of: str
    """What the model learns, with a place for the target's name."""
    domain: Domain


SCALES: dict[TargetTransform, Scale] = {
    "log": Scale("Log", "the log of {}", POSITIVE),
    "log1p": Scale("Log of 1 + the target", "the log of 1 + {}", Domain("above -1", -1)),
    "sqrt": Scale("Square root", "the square root of {}", NOT_NEGATIVE),
    "yeo-johnson": Scale("Yeo-Johnson", "the standardised Yeo-Johnson transform of {}", Domain(f"above {-LARGEST:g}")),
}
_LOGS = -700, round(np.log(LARGEST), 2)
_FIXED = {
    "log": (np.log, np.exp, _LOGS),
    "log1p": (np.log1p, np.expm1, _LOGS),
    "sqrt": (np.sqrt, np.square, (0, LARGEST**0.5)),
}


def held_within(low: float, high: float) -> FunctionTransformer:
    """It leaves the target alone, and clips the predictions."""
    return FunctionTransformer(inverse_func=np.clip, inv_kw_args={"a_min": low, "a_max": high})


def on_scale(estimator: Any, transform: TargetTransform | None, standardised: bool) -> Any:
    """The estimator, learning the transformed target and answering in the target's own units."""
    parts = [StandardScaler()] if standardised else []
    if transform == "yeo-johnson":  # its inverse may have a pole just past the training targets
        parts = [PowerTransformer(standardize=False), MinMaxScaler(), held_within(0, 1), StandardScaler()]
    elif transform:
        function, inverse, limits = _FIXED[transform]
        parts = [FunctionTransformer(function, inverse, check_inverse=False), held_within(*limits), *parts]
    if not parts:
        return estimator
    transformer = make_pipeline(*parts) if transform else parts[0]
    return TransformedTargetRegressor(estimator, transformer=transformer, check_inverse=False)


def learned_scale(transform: TargetTransform, y: np.ndarray, weights: np.ndarray | None) -> Any:
    """The fitted transformer that a model on these rows would have."""
    learn = fit_yeo_johnson if transform == "yeo-johnson" else fit_weighted
    return learn(on_scale(None, transform, False).transformer, y.reshape(-1, 1), None, weights)


def transform_settings(transform: TargetTransform | None) -> dict[str, str]:
    """In the form's words, to stand beside the model's own settings."""
    return {"Target transform": SCALES[transform].label} if transform else {}

"""Fitting a whole pipeline on weighted rows."""

from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from core.portable.weighted_steps import fit_step


def fit_pipeline(pipeline: Pipeline, X: Any, y: Any, weights: Any) -> Pipeline:
    """The weights follow their rows through each step, and reach every fit that takes them."""
    weights = np.asarray(weights, float)
    for name, step in pipeline.steps:
        if name == "model":
            step.fit(X, y, sample_weight=weights)
        elif hasattr(step, "fit_resample"):
            X, y = step.fit_resample(X, y, weights)
            weights = step.weights_
        elif step != "passthrough":
            X = fit_step(step, X, y, weights)
    return pipeline

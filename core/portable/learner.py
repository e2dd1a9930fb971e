"""Estimators of our own leave a plain scikit-learn one, in `fitted_`, for the pickle."""

from typing import Any

from sklearn.pipeline import Pipeline


def plain(fitted: Any) -> Pipeline:
    """Without the resampling, and without any class of this script, so that the pickle loads anywhere."""
    kept = [(name, part) for name, part in fitted.steps if not hasattr(part, "fit_resample")]
    return Pipeline([(name, getattr(part, "fitted_", part)) for name, part in kept])

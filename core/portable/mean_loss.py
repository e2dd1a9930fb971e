"""A penalty that is weighed against the mean loss, where scikit-learn's C weighs it against the sum."""

from typing import Any


def fit_with_penalty(estimator: Any, X: Any, y: Any, alpha: float) -> Any:
    """C weighs the penalty against the summed loss, and `alpha` against the mean. So C depends on the rows."""
    name = next(name for name in estimator.get_params() if name.endswith("__C"))
    return estimator.set_params(**{name: 1 / (alpha * len(y))}).fit(X, y)

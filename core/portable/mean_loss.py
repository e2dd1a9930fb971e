"""A penalty that is weighed against the mean loss, where scikit-learn's C weighs it against the sum."""

from typing import Any

from core.portable.weighted_fit import fit_weighted


def fit_with_penalty(estimator: Any, X: Any, y: Any, weights: Any, alpha: float) -> Any:
    """C weighs the penalty against the summed loss, and `alpha` against the mean. So C depends on the rows."""
    name = next(name for name in estimator.get_params() if name.endswith("__C"))
    rows = len(y) if weights is None else float(weights.sum())
    return fit_weighted(estimator.set_params(**{name: 1 / (alpha * rows)}), X, y, weights)

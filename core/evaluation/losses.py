"""Each row's loss, for counts, amounts and quantiles, as scikit-learn defines them."""

import numpy as np


def deviances(actual: np.ndarray, predicted: np.ndarray, power: float) -> np.ndarray:
    """Tweedie's: Poisson's at a power of 1, and gamma's at 2. Infinite if a prediction is not above 0."""
    if power == 0:
        return (actual - predicted) ** 2
    if predicted.min() <= 0:
        return np.full(len(actual), np.inf)
    if power == 1:
        return 2 * (actual * np.log(np.where(actual > 0, actual / predicted, 1)) - actual + predicted)
    if power == 2:
        return 2 * (np.log(predicted / actual) + actual / predicted - 1)
    raised, own = predicted ** (2 - power), np.maximum(actual, 0) ** (2 - power)
    return 2 * (own / ((1 - power) * (2 - power)) - actual * raised / predicted / (1 - power) + raised / (2 - power))


def pinball_losses(misses: np.ndarray, quantile: float) -> np.ndarray:
    return np.maximum(quantile * misses, (quantile - 1) * misses)

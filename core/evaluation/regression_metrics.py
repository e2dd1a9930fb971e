"""The metrics for numbers. A deviance is infinite where a prediction lies outside its domain."""

import math
from functools import partial

from core.evaluation._metric import Metric

_loss = partial(Metric, lower_is_better=True, special=True)
REGRESSION_METRICS = [
    Metric(
        "r2",
        "R²",
        "The share of the target's variance that is explained. Predicting the mean gives 0.",
        ("regression",),
        lambda s: s.r2,
    ),
    Metric(
        "rmse",
        "RMSE",
        "The root of the mean squared error, in the target's units. Large misses weigh most.",
        ("regression",),
        lambda s: s.rmse,
        lower_is_better=True,
    ),
    Metric(
        "mae",
        "MAE",
        "The mean size of a miss, in the target's units.",
        ("regression",),
        lambda s: s.mae,
        lower_is_better=True,
    ),
    Metric(
        "percentage_error",
        "Percentage error",
        "The mean size of a miss, in per cent of the true value (MAPE).",
        ("regression",),
        lambda s: s.percentage_error,
        lower_is_better=True,
        least=math.ulp(0),
    ),
    _loss(
        "poisson_deviance",
        "Poisson deviance",
        "The error for counts and rates: a miss counts for less where more is expected.",
        ("regression",),
        lambda s: s.deviance(1),
        least=0,
    ),
    _loss(
        "gamma_deviance",
        "Gamma deviance",
        "The error for amounts above 0: a miss counts by its ratio to the prediction.",
        ("regression",),
        lambda s: s.deviance(2),
        least=math.ulp(0),
    ),
    _loss(
        "tweedie_deviance",
        "Tweedie deviance",
        "The error for amounts that are often 0, between Poisson's (power 1) and gamma's (power 2).",
        ("regression",),
        lambda s: s.deviance(s.yardstick.power),
        least=0,
    ),
    _loss(
        "quantile_loss",
        "Quantile loss",
        "The error for a quantile: at 0.9, too low a prediction costs nine times as much as too high a one.",
        ("regression",),
        lambda s: s.quantile_loss,
    ),
]

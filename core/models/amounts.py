"""Linear models of counts, amounts and quantiles. They scale the columns and the target, so no unit sways them."""

from functools import partial
from typing import Any

from sklearn.compose import TransformedTargetRegressor
from sklearn.linear_model import GammaRegressor, PoissonRegressor, QuantileRegressor, TweedieRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from core.models._base import QUANTILE, ModelEntry
from core.models.domains import LARGEST, NOT_NEGATIVE, POSITIVE
from core.models.sizes import check_newton
from core.models.target_scales import held_within, on_scale
from core.recipe.params import Number, Params
from core.recipe.recipe import Task

_ALPHA = Number(
    "alpha",
    "Penalty",
    1e-4,
    0,
    1e9,
    log=True,
    help="Larger shrinks more. With 0, the coefficients get intervals.",
    sweep=(0.0001, 0.001, 0.01, 0.1, 1),
)
_LINEAR: dict[str, Any] = {"takes_sparse": False, "linear": True, "searched": ("alpha",)}
_LOG_LINK: dict[str, Any] = _LINEAR | {"check_size": check_newton, "restrained": {"alpha": 0.1}}


def _with_log_link(estimator: Any, params: Params, task: Task, seed: int) -> Any:
    model = make_pipeline(StandardScaler(), estimator(**params, solver="newton-cholesky", tol=1e-8, max_iter=1000))
    unit = make_pipeline(held_within(1e-300, LARGEST), StandardScaler(with_mean=False), held_within(0, LARGEST))
    return TransformedTargetRegressor(model, transformer=unit, check_inverse=False)


def _quantile(params: Params, task: Task, seed: int) -> Any:
    model = make_pipeline(StandardScaler(), QuantileRegressor(**params, solver="highs-ipm"))
    return on_scale(model, None, standardised=True)


ENTRIES = [
    ModelEntry(
        kind="poisson",
        label="Poisson regression",
        help="For counts, or for rates with their exposure as the weight. Each column multiplies the prediction.",
        estimators={"regression": PoissonRegressor},
        params=(_ALPHA,),
        make=partial(_with_log_link, PoissonRegressor),
        domain=lambda params: NOT_NEGATIVE,
        **_LOG_LINK,
    ),
    ModelEntry(
        kind="gamma",
        label="Gamma regression",
        help="For amounts above 0 whose spread grows with their size, such as prices or the cost of a claim.",
        estimators={"regression": GammaRegressor},
        params=(_ALPHA,),
        make=partial(_with_log_link, GammaRegressor),
        domain=lambda params: POSITIVE,
        **_LOG_LINK,
    ),
    ModelEntry(
        kind="tweedie",
        label="Tweedie regression",
        help="For amounts that are often exactly 0, such as a policy's claims in a year.",
        estimators={"regression": TweedieRegressor},
        params=(
            Number(
                "power",
                "Power",
                1.5,
                1,
                3,
                help="1 is Poisson and 2 is gamma. From 2 on, the target must be above 0.",
                sweep=(1.1, 1.3, 1.5, 1.7, 1.9),
            ),
            _ALPHA,
        ),
        make=partial(_with_log_link, TweedieRegressor),
        domain=lambda params: NOT_NEGATIVE if params["power"] < 2 else POSITIVE,
        **_LOG_LINK,
    ),
    ModelEntry(
        kind="quantile",
        label="Quantile regression",
        help="A linear model of the median, or of another quantile. It is slow past some 20,000 rows.",
        estimators={"regression": QuantileRegressor},
        params=(
            QUANTILE,
            Number("alpha", "Penalty", 0.0, 0, 1e9, log=True, help="An L1 penalty.", sweep=(0.0001, 0.001, 0.01, 0.1)),
        ),
        make=_quantile,
        growth=1.6,
        restrained={"alpha": 0.01},
        **_LINEAR,
    ),
]

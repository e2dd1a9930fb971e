"""Changing the shape of a column's distribution. In new rows, a value outside a transform's domain becomes a gap."""

from collections.abc import Sequence
from operator import methodcaller
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import PowerTransformer, QuantileTransformer

from core.errors import FoldwiseError
from core.phrases import counted, figure, quoted
from core.portable.weighted_ranks import weighted_ranks
from core.recipe.params import Choice, Flag, Number, Params
from core.steps._base import Stage, TrainingData, Transform
from core.steps._columns import Inputs, column_wise

_FUNCTIONS = {"log": np.log, "log1p": np.log1p, "sqrt": np.sqrt, "square": np.square}
# What lies outside each domain, as a comparison and in words, and the way out.
_OUTSIDE = {
    "log": ("le", 0, "above 0", "Use log1p for zeros, or Yeo-Johnson for negative values."),
    "log1p": ("le", -1, "above -1", "Use Yeo-Johnson, which takes any value."),
    "sqrt": ("lt", 0, "of 0 or more", "Use Yeo-Johnson, which takes any value."),
    "box-cox": ("le", 0, "above 0", "Use Yeo-Johnson, which takes any value."),
}


def _within_domain(method: str, transformer: Any) -> Any:
    if method not in _OUTSIDE:
        return transformer
    outside = column_wise(pd.DataFrame.mask, cond=methodcaller(*_OUTSIDE[method][:2]))
    return Pipeline([("domain", outside), ("transform", transformer)])


def _check_domain(method: str, X: pd.DataFrame) -> None:
    if method not in _OUTSIDE:
        return
    comparison, limit, domain, way_out = _OUTSIDE[method]
    for name, count in getattr(X, comparison)(limit).sum().items():
        if count:
            raise FoldwiseError(
                f"{method} needs values {domain}, but {quoted(name)} goes down to {figure(X[name].min())} "
                f"({counted(count, 'such value')}). {way_out} Or choose other columns."
            )


def _make_function(params: Params, inputs: Inputs) -> Any:
    return _within_domain(params["function"], column_wise(_FUNCTIONS[params["function"]]))


def _check_power(params: Params, data: TrainingData) -> None:
    for name, distinct in data.X.nunique().items():
        if distinct < (2 if params["method"] == "box-cox" else 1):
            raise FoldwiseError(f"{quoted(name)} does not vary, so no power can be fitted. Choose other columns.")
    _check_domain(params["method"], data.X)


def _learned_power(fitted: Any, columns: Sequence[str]) -> pd.DataFrame:
    power = fitted["transform"] if isinstance(fitted, Pipeline) else fitted
    return pd.DataFrame({"column": columns, "λ": power.lambdas_})


def _learned_quantile(fitted: Any, columns: Sequence[str]) -> pd.DataFrame:
    rows = {f"{share:.0%}": round(share * (fitted.n_quantiles_ - 1)) for share in (0, 0.25, 0.5, 0.75, 1)}
    return pd.DataFrame({"column": columns, **{title: fitted.quantiles_[row] for title, row in rows.items()}})


_COMMON: dict[str, Any] = {"topic": "scale", "stage": Stage.RESHAPE}

ENTRIES = [
    Transform(
        kind="power",
        job="scaler",
        label="Power transform",
        help="Fits the power λ that makes a skewed column most like a normal one. Box-Cox needs values above 0.",
        params=(
            Choice("method", "Family", "yeo-johnson", {"yeo-johnson": "Yeo-Johnson", "box-cox": "Box-Cox"}),
            Flag("standardize", "Then standardise", True),
        ),
        headline=("method",),
        makes_gaps=True,
        make=lambda params, inputs: _within_domain(params["method"], PowerTransformer(**params)),
        unweighted=True,
        check=_check_power,
        learned=_learned_power,
        **_COMMON,
    ),
    Transform(
        kind="quantile",
        job="scaler",
        label="Quantile transform",
        help="Replaces values with their ranks. Outliers lose all their pull, and distances are distorted.",
        params=(
            Choice("output_distribution", "Shape", "uniform", {"uniform": "Uniform", "normal": "Normal"}),
            Number("n_quantiles", "Quantiles", 1000, 2, 10_000, whole=True, advanced=True),
        ),
        headline=("output_distribution",),
        make=lambda params, inputs: inputs.weighing(QuantileTransformer(**params, subsample=None), weighted_ranks),
        learned=_learned_quantile,
        **_COMMON,
    ),
    Transform(
        kind="function",
        label="Log, root or square",
        help="A fixed function. A log or a root pulls in a long upper tail, as of prices or counts.",
        params=(
            Choice(
                "function",
                "Function",
                "log1p",
                {"log1p": "Log of 1 + x", "log": "Log", "sqrt": "Square root", "square": "Square"},
            ),
        ),
        headline=("function",),
        makes_gaps=True,
        make=_make_function,
        check=lambda params, data: _check_domain(params["function"], data.X),
        learned=lambda fitted, columns: pd.DataFrame({"column": columns, "learned": "nothing: the function is fixed"}),
        **_COMMON,
    ),
]

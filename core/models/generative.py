"""Models that describe each class's rows, and predict the class that fits a row best."""

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.naive_bayes import GaussianNB

from core.models._base import ModelEntry
from core.models.precision import FOR_VARIANCES, for_linear
from core.models.sizes import check_discriminant
from core.recipe.params import SHRINKAGE, Number, Params


def _solver_for_shrinkage(params: Params, rows: int) -> tuple[Params, str | None]:
    return params | {"solver": "svd" if params["shrinkage"] is None else "lsqr"}, None


ENTRIES = [
    ModelEntry(
        kind="naive_bayes",
        label="Naive Bayes",
        help="Takes the columns as independent and bell-shaped. Very fast; its probabilities are overconfident.",
        estimators={"classification": GaussianNB},
        params=(
            Number(
                "var_smoothing",
                "Smoothing",
                1e-9,
                1e-15,
                100,
                log=True,
                help="The share of the largest variance that is added to every column's.",
                sweep=(1e-9, 1e-7, 1e-5, 1e-3, 0.1, 1),
            ),
        ),
        takes_sparse=False,
        safeguard=lambda params: FOR_VARIANCES,
        searched=("var_smoothing",),
    ),
    ModelEntry(
        kind="linear_discriminant",
        label="Linear discriminant (LDA)",
        help="Straight boundaries between classes that share one covariance. Steady on few rows, with no scaling.",
        estimators={"classification": LinearDiscriminantAnalysis},
        params=(SHRINKAGE,),
        takes_sparse=False,
        takes_weights=False,
        linear=True,
        check_size=check_discriminant,
        adapt=_solver_for_shrinkage,
        safeguard=lambda params: for_linear(0 if params["shrinkage"] in (None, 0, "auto") else np.inf, solver="eigen"),
        searched=("shrinkage",),
        restrained={"shrinkage": "auto"},
    ),
]

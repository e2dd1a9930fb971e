"""Filling a gap from the row's other numbers."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer
from sklearn.pipeline import Pipeline

from core.memory import check_crossed
from core.portable.neighbours import ScaledKNNImputer
from core.recipe.params import SEED, Choice, Number, Params
from core.steps._base import Stage, TrainingData, Transform
from core.steps._columns import Inputs, column_wise


def _learned_knn(fitted: Any, columns: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame({"column": columns, "unit of distance": fitted.units_})


def _check_iterative(params: Params, data: TrainingData) -> None:
    check_crossed(data.X.shape[1], "Fill with the median or from neighbours, or choose fewer columns.")


def _make_iterative(params: Params, inputs: Inputs) -> Any:
    imputer = IterativeImputer(
        max_iter=params["max_iter"],
        n_nearest_features=30,
        keep_empty_features=True,
        random_state=inputs.schema.seed_of(params),
    )
    # It writes into its input, which pandas hands over read-only unless the dtype has to be converted.
    convert = column_wise(pd.DataFrame.astype, dtype=object)
    return Pipeline([("copy", convert), ("fill", imputer)])


def _learned_iterative(fitted: Any, columns: Sequence[str]) -> pd.DataFrame:
    start = fitted["fill"].initial_imputer_.statistics_
    return pd.DataFrame({"column": columns, "first guess (mean)": start, "rounds of refining": fitted["fill"].n_iter_})


ENTRIES = [
    Transform(
        kind="impute_knn",
        label="Fill from neighbours (k-NN)",
        help="Averages the most similar training rows, which the pickle then holds. Slow past some 50,000 rows.",
        topic="missing",
        stage=Stage.FILL,
        params=(
            Number("n_neighbors", "Neighbours", 5, 1, whole=True, sweep=(1, 3, 5, 9, 15, 25)),
            Choice("weights", "Weights", "uniform", {"uniform": "Equal", "distance": "By closeness"}, advanced=True),
        ),
        headline=("n_neighbors",),
        slow=True,
        gapless=True,
        job="imputer",
        unweighted=True,
        make=lambda params, inputs: ScaledKNNImputer(**params),
        frozen="the units in which it measures distance",
        learned=_learned_knn,
    ),
    Transform(
        kind="impute_iterative",
        label="Fill by a model (iterative)",
        help="Predicts each column's gaps from the other columns by linear regression, in rounds.",
        topic="missing",
        stage=Stage.FILL,
        params=(Number("max_iter", "Most rounds", 10, 1, 100, whole=True, sweep=(1, 2, 5, 10, 20)), SEED),
        slow=True,
        gapless=True,
        job="imputer",
        unweighted=True,
        make=_make_iterative,
        check=_check_iterative,
        learned=_learned_iterative,
    ),
]

"""Segments: groups of similar rows, found without a target."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from sklearn.cluster import KMeans
from sklearn.mixture import GaussianMixture

from core.errors import FoldwiseError
from core.phrases import counted, listed, unique
from core.portable.common_space import sorts_of
from core.portable.segmenting import Segmenter
from core.recipe.params import SEED, Choice, GroupMeans, GroupNames, Number, Params
from core.steps._base import Stage, TrainingData, Transform
from core.steps._columns import Inputs

COLUMN = "segment"
NAMING = ("names", "named_at")
LEAST_ROWS, MOST_SEGMENTS = 10, 30
_ROWS_CHECKED = 10_000


def check_rows(X: pd.DataFrame, count: int) -> None:
    if len(X) < max(LEAST_ROWS, 2 * count):
        raise FoldwiseError(
            f"{counted(len(X), 'row is', 'rows are')} too few for {count} segments, which take "
            f"{max(LEAST_ROWS, 2 * count)}. Bring more rows{', or ask for fewer segments' if count > 2 else ''}."
        )
    X = X.iloc[:: len(X) // _ROWS_CHECKED + 1]
    numbers, dates, levels = sorts_of(X)
    if not (used := [*numbers, *dates, *levels]):
        same = (X.nunique(dropna=False) == 1).all()
        raise FoldwiseError(
            f"{'every row has the same value' if same else 'no level is common'} in {listed(X.columns, 3)}, "
            "so there is nothing to group the rows by. Choose other columns."
        )
    if (distinct := len(X[used].drop_duplicates())) < count:
        raise FoldwiseError(
            f"these columns make only {distinct} different rows, too few for {count} segments. "
            "Ask for fewer, or choose more columns."
        )


def _check(params: Params, data: TrainingData) -> None:
    check_rows(data.X, params.get("n_clusters") or params["n_components"])
    if len(data.X) > params["sample"]:
        data.notes.append(f"The segments are learned from a sample of {params['sample']:,} rows. Every row gets one.")


def _column(inputs: Inputs) -> str:
    return unique(COLUMN, {*inputs.names, *inputs.schema.sources}, "{} ({})")


def _segmenter(model: Any, params: Params, inputs: Inputs) -> Segmenter:
    own = {name: value for name, value in params.items() if name not in (*NAMING, "sample")}
    model.set_params(**own | {"random_state": inputs.schema.seed_of(params)})
    return Segmenter(model, _column(inputs), params["names"] or None, params["named_at"] or None, params["sample"])


def _learned(fitted: Segmenter, columns: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame({"segment": fitted.names_, "share of the rows": fitted.sizes_ / fitted.sizes_.sum()})


def _count(name: str) -> Number:
    return Number(name, "Segments", 3, 2, MOST_SEGMENTS, whole=True, sweep=(2, 3, 4, 6, 8))


_LAST = (
    GroupNames("names", "Names", {}, advanced=True),
    GroupMeans("named_at", "Where they were named", {}, advanced=True),
    Number("sample", "Most rows to learn from", 10_000, 10, whole=True, advanced=True),
    SEED,
)
_COMMON: dict[str, Any] = {
    "topic": "segment",
    "stage": Stage.SEGMENT,
    "takes": ("numeric", "categorical", "datetime"),
    "unweighted": True,
    "adds": _column,
    "check": _check,
    "learned": _learned,
    "frozen": "the whole of its segments, so that each keeps its name",
}

ENTRIES = [
    Transform(
        kind="kmeans",
        label="k-means",
        help="Adds a column with each row's segment: the nearest of a few centres. It fills and scales for itself.",
        params=(_count("n_clusters"), *_LAST),
        headline=("n_clusters", "names"),
        make=lambda params, inputs: _segmenter(KMeans(n_init=10), params, inputs),
        **_COMMON,
    ),
    Transform(
        kind="gaussian_mixture",
        label="Gaussian mixture",
        help="As k-means, but a segment may be long and slanted. Better where columns go together.",
        params=(
            _count("n_components"),
            Choice(
                "covariance_type",
                "Shapes",
                "tied",
                {"tied": "All alike", "full": "Each its own", "diag": "Not slanted"},
                help="A shape of its own takes many more rows, and tends to follow single levels.",
                advanced=True,
            ),
            Number(
                "reg_covar",
                "Least variance",
                0.05,
                1e-6,
                10,
                log=True,
                advanced=True,
                help="It keeps a segment from shrinking onto one level or value.",
            ),
            *_LAST,
        ),
        headline=("n_components", "names"),
        make=lambda params, inputs: _segmenter(GaussianMixture(n_init=3), params, inputs),
        **_COMMON,
    ),
]

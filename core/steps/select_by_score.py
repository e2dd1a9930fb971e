"""Keeping the columns that pass a test, each on its own."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd
from sklearn import feature_selection as fs

from core.errors import FoldwiseError
from core.memory import check_room
from core.phrases import quoted
from core.portable.selection.by_score import BestGroups
from core.portable.selection.filters import ConstantColumnDropper, CorrelatedColumnDropper
from core.portable.selection.sizes import WellSized
from core.recipe.params import SEED, Choice, Number, Params
from core.steps._base import TrainingData, Transform
from core.steps._columns import Inputs
from core.steps._selecting import (
    JUDGES,
    SELECTING,
    SUPERVISED,
    are_single_numbers,
    grouping,
    scored,
    taking,
    width_as_numbers,
)

_OF_NUMBERS = {"f": "F", "chi2": "χ²", "mutual": "mutual information"}
_OF_GROUPS = {"f": "adjusted R²", "chi2": "χ², standardised", "mutual_info": "mutual information"}


def _check_correlations(params: Params, data: TrainingData) -> None:
    width = width_as_numbers(data)
    check_room(width**2 * 8, f"the correlations of {width:,} columns", "Select by a test first.", copies=3)


def _make_univariate(params: Params, inputs: Inputs) -> Any:
    test, classes, seed = params["score_func"], bool(inputs.schema.classes), inputs.schema.seed_of(params)
    if test == "chi2" and not classes:
        raise FoldwiseError("χ² needs a target of classes. Use the F test.")
    if not are_single_numbers(params, inputs):
        return BestGroups(test, params["k"], classes, seed, **grouping(params, inputs))
    if test == "chi2":
        return fs.SelectKBest(fs.chi2, k=params["k"])
    information = partial(fs.mutual_info_classif if classes else fs.mutual_info_regression, random_state=seed)
    f_test = fs.f_classif if classes else fs.f_regression
    return WellSized(fs.SelectKBest(f_test if test == "f" else information, k=params["k"]))


def _check_univariate(params: Params, data: TrainingData) -> None:
    least = data.X.select_dtypes("number").min() if params["score_func"] == "chi2" else {}
    if negative := [name for name, value in least.items() if value < 0]:
        raise FoldwiseError(f"χ² needs values of 0 or more, but {quoted(negative[0])} has less. Scale by min-max.")


def _learned_univariate(fitted: Any, columns: Sequence[str]) -> pd.DataFrame:
    if isinstance(fitted, BestGroups):
        return scored(fitted, _OF_GROUPS[fitted.score_func], fitted.scores_)
    function = getattr(fitted.score_func, "func", fitted.score_func)
    return scored(fitted, _OF_NUMBERS[function.__name__.split("_")[0]], fitted.scores_)


ENTRIES = [
    Transform(
        kind="drop_constant",
        label="Drop near-constant columns",
        help="Drops columns that have one value in nearly every training row.",
        params=(
            Number("max_share", "Share with one value, at least", 0.99, 0.5, 1, sweep=(0.8, 0.9, 0.95, 0.99, 1)),
            JUDGES,
        ),
        headline=("max_share",),
        make=lambda params, inputs: ConstantColumnDropper(params["max_share"], **grouping(params, inputs)),
        learned=lambda fitted, columns: scored(fitted, "share of the commonest value", fitted.scores_),
        frozen="which columns it drops",
        takes=taking("numeric", "categorical"),
        **SELECTING,
    ),
    Transform(
        kind="drop_correlated",
        label="Drop correlated columns",
        help="Of columns that say nearly the same, keeps the first.",
        params=(
            Number("max_correlation", "Correlation over", 0.9, 0, 1, sweep=(0.5, 0.7, 0.8, 0.9, 0.95, 0.99)),
            JUDGES,
        ),
        headline=("max_correlation",),
        takes=taking("numeric"),
        needs_complete=True,
        make=lambda params, inputs: CorrelatedColumnDropper(params["max_correlation"], **grouping(params, inputs)),
        unweighted=True,
        check=_check_correlations,
        learned=lambda fitted, columns: scored(
            fitted, "correlation with an earlier column that is kept", fitted.scores_
        ),
        frozen="which columns it drops",
        **SELECTING,
    ),
    Transform(
        kind="select_univariate",
        label="Select by a test",
        help="Keeps the columns most linked to the target, each judged alone. Fast, and blind to interactions.",
        params=(
            Choice(
                "score_func",
                "Test",
                "f",
                {"f": "F", "chi2": "χ²", "mutual_info": "Mutual information"},
                aliases={f"{test}_{task}": test for test in ("f", "mutual_info") for task in ("classif", "regression")},
            ),
            Number("k", "Columns to keep", 10, 1, whole=True, sweep=(1, 2, 3, 5, 10, 20, 50)),
            JUDGES,
            SEED,
        ),
        headline=("score_func", "k"),
        unweighted=True,
        make=_make_univariate,
        check=_check_univariate,
        learned=_learned_univariate,
        **SUPERVISED,
    ),
]

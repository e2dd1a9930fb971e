"""Keeping the columns that pass a test, each on its own."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn import feature_selection as fs

from core.errors import FoldwiseError
from core.memory import check_room
from core.phrases import quoted
from core.recipe.params import SEED, Choice, Number, Params
from core.selection.groups import MOST_LEVELS, basis, explained
from core.selection.standardising import well_sized
from core.steps._base import Fitting, Transform
from core.steps._selecting import (
    JUDGES,
    SELECTING,
    SUPERVISED,
    Groups,
    are_single_numbers,
    keeping,
    numbers_of,
    scored,
    taking,
    top,
)


def _varying(params: Params, fitting: Fitting, groups: Groups) -> tuple[np.ndarray, pd.DataFrame]:
    cells = (fitting.X[names if len(names) > 1 else names[0]] for names in groups.values())
    shares = np.array([each.value_counts(dropna=False).max() / len(each) for each in cells])
    return scored(groups, "share of the commonest value", shares, shares < params["max_share"])


def _correlations(params: Params, fitting: Fitting, groups: Groups) -> np.ndarray:
    """The root of the share of each row's group that each column's explains. For two numbers, that is |r|."""
    width = sum(min(fitting.schema.levels.get(name, 1), MOST_LEVELS) for name in fitting.columns)
    check_room(width**2 * 8, f"the correlations of {width:,} columns", "Select by a test first.", copies=3)
    if are_single_numbers(fitting, groups):
        with np.errstate(all="ignore"):  # a constant column correlates with nothing
            return np.nan_to_num(np.abs(np.atleast_2d(np.corrcoef(fitting.X.to_numpy(float), rowvar=False))))
    bases = [basis(numbers_of(params, fitting, names)) for names in groups.values()]
    member, every = np.repeat(np.eye(len(bases)), [each.shape[1] for each in bases], axis=1), np.hstack(bases)
    return np.sqrt(member @ np.square(every.T @ every) @ member.T / member.sum(axis=1, keepdims=True).clip(1))


def _uncorrelated(params: Params, fitting: Fitting, groups: Groups) -> tuple[np.ndarray, pd.DataFrame]:
    sizes = _correlations(params, fitting, groups)
    kept, closest = np.zeros(len(sizes), dtype=bool), np.zeros(len(sizes))
    for i in range(len(sizes)):
        closest[i] = sizes[i, kept].max(initial=0)
        kept[i] = closest[i] <= params["max_correlation"]
    return scored(groups, "correlation with an earlier column that is kept", closest, kept)


def _f_of_classes(X: pd.DataFrame, y: np.ndarray) -> np.ndarray:
    if X.size < 5_000_000:
        return fs.f_classif(well_sized(X.to_numpy(float)), y)[0]
    # The same from each class's mean and variance, where `f_classif` would copy the table four times.
    classes = X.groupby(y)
    sizes, means = classes.size().to_numpy(), classes.mean().to_numpy()
    between = sizes @ (means - sizes @ means / len(y)) ** 2 / (len(sizes) - 1)
    within = sizes @ classes.var(ddof=0).to_numpy() / (len(y) - len(sizes))
    return np.where(np.ptp(means, axis=0) > 1e-12 * np.abs(means[0]), between, 0) / within


def _of_groups(params: Params, fitting: Fitting, groups: Groups) -> tuple[str, np.ndarray]:
    """Scores on which columns with different degrees of freedom compare, and single numbers rank as they do alone."""
    assert fitting.y is not None
    y, classes = fitting.y, bool(fitting.schema.classes)
    each = (numbers_of(params, fitting, names) for names in groups.values())
    if params["score_func"] == "f":
        target = basis((y[:, None] == np.unique(y) if classes else y[:, None]).astype(float))
        return "adjusted R²", np.array([explained(values, target) for values in each])
    if params["score_func"] == "chi2":
        return "χ², standardised", np.array([_standard_chi2(values, y) for values in each])
    information = partial(
        fs.mutual_info_classif if classes else fs.mutual_info_regression, random_state=fitting.seed(params)
    )
    return "mutual information", np.array([_information(information, values, y) for values in each])


def _standard_chi2(values: np.ndarray, y: np.ndarray) -> float:
    freedom = basis(values).shape[1] * (len(np.unique(y)) - 1)
    with np.errstate(all="ignore"):  # a constant column has no score
        return (np.nansum(fs.chi2(values, y)[0]) - freedom) / np.sqrt(2 * freedom) if freedom else np.nan


def _information(information: Any, values: np.ndarray, y: np.ndarray) -> float:
    """Columns of 0 and 1 are the levels of one category. Of other columns, the most telling counts."""
    if not np.isin(values, (0, 1)).all():
        return information(well_sized(values), y).max()
    levels = np.unique(values, axis=0, return_inverse=True)[1].reshape(-1, 1)
    return information(levels, y, discrete_features=True)[0] if levels.max() + 1 < len(y) else np.nan


def _univariate(params: Params, fitting: Fitting, groups: Groups) -> tuple[np.ndarray, pd.DataFrame]:
    test, classes = params["score_func"], bool(fitting.schema.classes)
    if test == "chi2":
        if not classes:
            raise FoldwiseError("χ² needs a target of classes. Use the F test.")
        if negative := [name for name, least in fitting.X[fitting.of("numeric")].min().items() if least < 0]:
            raise FoldwiseError(f"χ² needs values of 0 or more, but {quoted(negative[0])} has less. Scale by min-max.")
    if not are_single_numbers(fitting, groups):
        title, scores = _of_groups(params, fitting, groups)
        return scored(groups, title, scores, top(scores, params["k"]))
    information = fs.mutual_info_classif if classes else fs.mutual_info_regression
    tests: dict[str, tuple[str, Any]] = {
        "f": ("F", _f_of_classes if classes else fs.f_regression),
        "chi2": ("χ²", fs.chi2),
        "mutual_info": ("mutual information", partial(information, random_state=fitting.seed(params))),
    }
    title, function = tests[test]
    with np.errstate(all="ignore"):  # a constant column has no score
        X = fitting.X if function is _f_of_classes or test == "chi2" else well_sized(fitting.X.to_numpy(float))
        found = function(X, fitting.y)
    scores = found[0] if isinstance(found, tuple) else found
    return scored(groups, title, scores, top(scores, params["k"]))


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
        build=keeping(_varying),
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
        build=keeping(_uncorrelated),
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
        build=keeping(_univariate),
        **SUPERVISED,
    ),
]

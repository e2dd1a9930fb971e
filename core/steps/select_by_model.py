"""Keeping the columns that a model finds useful together."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import Lasso, LogisticRegression
from sklearn.model_selection import KFold, StratifiedKFold, train_test_split
from sklearn.multiclass import OneVsRestClassifier

from core.errors import FoldwiseError
from core.recipe.params import SEED, Choice, Number, Params
from core.selection.sequential import by_model, by_neighbours, search
from core.selection.standardising import well_sized
from core.steps._base import Fitting, Transform
from core.steps._selecting import (
    JUDGES,
    SUPERVISED,
    Groups,
    design,
    forest,
    keeping,
    linear_model,
    scored,
    standardised,
    top,
)

SEQUENTIAL_MOST_ROWS = 2000
SEQUENTIAL_MOST_COLUMNS = 200


def _l1(params: Params, fitting: Fitting, groups: Groups) -> tuple[np.ndarray, pd.DataFrame]:
    assert fitting.y is not None
    (X, owner), y = design(params, fitting, groups), fitting.y
    X = standardised(X)
    if fitting.schema.classes:
        model = LogisticRegression(C=params["C"], l1_ratio=1, solver="liblinear", random_state=fitting.seed(params))
        sizes = np.abs([each.coef_[0] for each in OneVsRestClassifier(model).fit(X, y).estimators_]).max(axis=0)
    else:  # C weighs the summed loss against the penalty, as it does for classes
        sizes = np.abs(Lasso(1 / (params["C"] * len(y)), max_iter=10_000).fit(X, y / (y.std() or 1)).coef_)
    sizes = np.sqrt(np.bincount(owner, sizes**2))
    if not sizes.any() and not fitting.schema.trial:
        raise FoldwiseError("the penalty sets every coefficient to zero. Raise C.")
    return scored(groups, "size of the coefficient", sizes, (sizes > 0) | fitting.schema.trial)


def _forest(params: Params, fitting: Fitting, groups: Groups) -> tuple[np.ndarray, pd.DataFrame]:
    X, owner = design(params, fitting, groups)
    importances = np.bincount(
        owner, forest(fitting, params, params["n_estimators"]).fit(well_sized(X), fitting.y).feature_importances_
    )
    if params["keep"] == "top":
        return scored(groups, "importance", importances, top(importances, params["max_features"]))
    least = importances.mean() if params["threshold"] is None else params["threshold"]
    if importances.max() < least:
        raise FoldwiseError(f"no importance reaches {least:g}; the highest is {importances.max():.3f}. Lower it.")
    return scored(groups, "importance", importances, importances >= least)


def _recursive(params: Params, fitting: Fitting, groups: Groups) -> tuple[np.ndarray, pd.DataFrame]:
    """As scikit-learn's `RFE`, which knows no groups."""
    (X, owner), wanted = design(params, fitting, groups), params["n_features_to_select"]
    X, ranks, linear = standardised(X), np.ones(len(groups), dtype=int), params["estimator"] == "linear"
    while len(left := np.flatnonzero(ranks == 1)) > wanted:
        used = np.isin(owner, left)
        model = (linear_model(fitting) if linear else forest(fitting, params, 50)).fit(X[:, used], fitting.y)
        weights = np.square(np.atleast_2d(model.coef_)).sum(axis=0) if linear else model.feature_importances_
        weakest = left[np.argsort(np.bincount(owner[used], weights, len(groups))[left], kind="stable")]
        ranks[ranks > 1] += 1
        ranks[weakest[: min(max(len(groups) // 50, 1), len(left) - wanted)]] = 2
    return scored(groups, "rank", ranks, ranks == 1, rising=True)


def _sequential(params: Params, fitting: Fitting, groups: Groups) -> tuple[np.ndarray, pd.DataFrame]:
    assert fitting.y is not None
    width, classes, seed = len(groups), bool(fitting.schema.classes), fitting.seed(params)
    if width > SEQUENTIAL_MOST_COLUMNS:
        raise FoldwiseError(
            f"it gets {width:,} columns, and {SEQUENTIAL_MOST_COLUMNS} is the most. Select by a test first."
        )
    (X, owner), y, rows = design(params, fitting, groups), fitting.y, np.arange(len(fitting.y))
    if len(y) > SEQUENTIAL_MOST_ROWS:
        fitting.notes.append(f"Sequential selection judges subsets on a sample of {SEQUENTIAL_MOST_ROWS:,} rows.")
        rows = np.random.default_rng(seed).permutation(len(y))[:SEQUENTIAL_MOST_ROWS]
        X, y = X[rows], y[rows]
    splits: list[Any]
    if fitting.folds:
        folds = fitting.folds(params["cv"], seed) if params["cv"] else fitting.folds(4, seed)[-1:]
        splits = [tuple(np.flatnonzero(np.isin(rows, side)) for side in fold) for fold in folds]
    elif params["cv"] is None:
        splits = [tuple(train_test_split(np.arange(len(y)), test_size=0.25, random_state=seed))]
    else:
        splits = list((StratifiedKFold if classes else KFold)(params["cv"]).split(X, y))
    scorers = [
        by_neighbours(X, owner, y, split, classes)
        if params["estimator"] == "knn"
        else by_model(linear_model(fitting), X, owner, y, split, classes)
        for split in splits
    ]
    forward, wanted = params["direction"] == "forward", params["n_features_to_select"]
    # On a narrow table the search goes on to the end, which costs little and completes the picture.
    until = min(wanted, width) if wanted and width > 30 else width if forward else 1
    found = sorted(search(scorers, width, forward, until), key=lambda subset: len(subset.columns))
    chosen = max(found, key=lambda subset: -abs(len(subset.columns) - wanted) if wanted else round(subset.score, 12))
    names = list(groups)
    table = pd.DataFrame(
        {
            "columns": [len(subset.columns) for subset in found],
            "accuracy" if classes else "R²": [subset.score for subset in found],
            "kept": [subset is chosen for subset in found],
            "subset": [", ".join(names[i] for i in subset.columns) for subset in found],
        }
    )
    return np.isin(np.arange(width), chosen.columns), table


_COUNT = Number("n_features_to_select", "Columns to keep", 5, 1, whole=True, sweep=(1, 2, 3, 5, 10, 20))

ENTRIES = [
    Transform(
        kind="select_l1",
        label="Select by an L1 penalty",
        help="Keeps the columns whose coefficients a lasso penalty does not set to zero. It standardises them itself.",
        params=(
            Number("C", "C", 0.1, 1e-6, 1e6, log=True, help="Larger keeps more.", sweep=(0.03, 0.1, 0.3, 1, 10)),
            JUDGES,
            SEED,
        ),
        headline=("C",),
        build=keeping(_l1),
        **SUPERVISED,
    ),
    Transform(
        kind="select_forest",
        label="Select by forest importance",
        help="Keeps the columns that a random forest splits on most. It sees curves and interactions.",
        params=(
            Choice("keep", "Keep", "threshold", {"threshold": "Above a threshold", "top": "The top few"}),
            Number(
                "threshold", "Importance, at least", None, 0, 1, words={None: "the mean"}, when={"keep": ("threshold",)}
            ),
            replace(_COUNT, name="max_features", when={"keep": ("top",)}),
            Number("n_estimators", "Trees", 100, 1, 10_000, whole=True, advanced=True),
            JUDGES,
            SEED,
        ),
        headline=("keep", "threshold", "max_features"),
        slow=True,
        build=keeping(_forest, slow=True),
        **SUPERVISED,
    ),
    Transform(
        kind="select_recursive",
        label="Recursive elimination",
        help="Fits a model, drops its weakest column, and repeats.",
        params=(
            _COUNT,
            Choice("estimator", "Judged by", "linear", {"linear": "A linear model", "forest": "A forest"}),
            JUDGES,
            SEED,
        ),
        headline=("n_features_to_select",),
        slow=True,
        build=keeping(_recursive, slow=True),
        **SUPERVISED,
    ),
    Transform(
        kind="select_sequential",
        label="Sequential selection",
        help="Removes or adds one column at a time, by the score on rows set aside within the training rows.",
        params=(
            Choice("direction", "Direction", "backward", {"backward": "Backward", "forward": "Forward"}),
            replace(_COUNT, default=None, words={None: "the fewest that score best"}),
            Choice("estimator", "Judged by", "knn", {"knn": "5 nearest neighbours", "linear": "A linear model"}),
            Number("cv", "Inner folds", None, 2, 20, whole=True, words={None: "one 75/25 split"}, advanced=True),
            JUDGES,
            SEED,
        ),
        headline=("direction", "n_features_to_select"),
        slow=True,
        inner_folds=True,
        build=keeping(_sequential, slow=True),
        **SUPERVISED,
    ),
]

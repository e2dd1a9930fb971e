"""Refusing a model that would not fit in memory. These are estimates, so each may use all of it."""

from typing import Any

from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from core.memory import check_crossed, check_room, memory
from core.recipe.params import Params

_NODE_BYTES = 64
_HISTOGRAM_BYTES = 256 * 20
_LBFGS_VECTORS = 25


def check_forest(params: Params, X: Any, y: Any, classes: int) -> None:
    """A tree sees some 63% of the rows. If a leaf for each would not fit, one tree shows how many there are."""
    trees, node = params["n_estimators"], _NODE_BYTES + 8 * max(classes, 1)
    rows = int(len(y) * 0.63) + 1
    leaves = min(_most_leaves(params, rows), 2 * rows // params["min_samples_split"] + 1)
    if trees * 2 * leaves * node <= memory():
        return
    shape = {name: params[name] for name in ("max_depth", "min_samples_leaf", "min_samples_split")}
    tree = (DecisionTreeClassifier if classes else DecisionTreeRegressor)(**shape, random_state=0).fit(X, y)
    way_out = "Use fewer trees, limit their depth, or ask for more rows in a leaf."
    check_room(trees * 0.63 * tree.tree_.node_count * node, f"its {trees:,} trees", way_out, copies=1)


def check_boosting(params: Params, X: Any, y: Any, classes: int) -> None:
    """Each leaf that can still be split keeps a histogram of every column."""
    leaves = min(params["max_leaf_nodes"], _most_leaves(params, len(y)) // 4)
    what = f"the histograms of {X.shape[1]:,} columns in {leaves:,} leaves"
    check_room(leaves * X.shape[1] * _HISTOGRAM_BYTES, what, "Use fewer leaves, or select columns first.", copies=1)


def check_neighbours(params: Params, X: Any, y: Any, classes: int) -> None:
    """To score a fold, which has about a quarter as many rows, it lists each row's neighbours and their distances."""
    count = min(params["n_neighbors"], len(y))
    check_room(len(y) / 4 * count * 16, f"the {count:,} neighbours of each row", "Use fewer neighbours.", copies=1)


def check_logistic(params: Params, X: Any, y: Any, classes: int) -> None:
    at_once = classes if classes > 2 and params["multi_class"] == "multinomial" else 1
    if params["solver"] == "newton-cholesky":
        check_crossed(X.shape[1] * at_once, "Choose the solver lbfgs, or select columns first.")
    elif params["solver"] == "lbfgs":
        what = f"the coefficients of {X.shape[1]:,} columns for {classes} classes"
        check_room(X.shape[1] * at_once * 8 * _LBFGS_VECTORS, what, "Pool rare levels, or select columns.", copies=1)


def check_newton(params: Params, X: Any, y: Any, classes: int) -> None:
    check_crossed(X.shape[1], "Select columns first, or use boosting with this loss.")


def check_discriminant(params: Params, X: Any, y: Any, classes: int) -> None:
    if params["shrinkage"] is not None:
        check_crossed(X.shape[1], "Switch shrinkage off, or select columns first.")


def _most_leaves(params: Params, rows: int) -> int:
    return min(rows // params["min_samples_leaf"] + 1, 2 ** min(params["max_depth"] or 62, 62))

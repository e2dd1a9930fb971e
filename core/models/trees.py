"""Trees and their ensembles. None needs scaling."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from sklearn.ensemble import (
    ExtraTreesClassifier,
    ExtraTreesRegressor,
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from core.models._base import CLASS_WEIGHT, QUANTILE, ModelEntry
from core.models.domains import NOT_NEGATIVE, POSITIVE
from core.models.precision import for_trees
from core.models.sizes import check_boosting, check_forest
from core.recipe.params import SEED, Choice, Flag, Number

_DEPTH = Number("max_depth", "Depth", None, 1, whole=True, words={None: "no limit"}, sweep=(1, 2, 3, 5, 7, 10, 15))
_LEAF = Number("min_samples_leaf", "Fewest rows in a leaf", 1, 1, whole=True, sweep=(1, 2, 5, 10, 20, 50))
_SPLIT = Number("min_samples_split", "Fewest rows to split", 2, 2, whole=True, advanced=True)
_LOSS = Choice(
    "loss",
    "Loss",
    "squared_error",
    {
        "squared_error": "Squared error",
        "absolute_error": "Absolute error",
        "poisson": "Poisson",
        "gamma": "Gamma",
        "quantile": "Quantile",
    },
    help="Absolute error predicts the median. Poisson suits counts, and gamma amounts above 0.",
    sweep=("squared_error", "absolute_error"),
)
LEARNING_RATE = Number("learning_rate", "Learning rate", 0.1, 1e-4, 10, log=True, sweep=(0.01, 0.03, 0.1, 0.3, 1))
_FOREST = ModelEntry(
    kind="forest",
    label="Random forest",
    help="The average of many trees: good on most tables with no tuning.",
    estimators={"classification": RandomForestClassifier, "regression": RandomForestRegressor},
    safeguard=lambda params: for_trees(bool(params["class_weight"])),
    check_size=check_forest,
    sized_by="n_estimators",
    searched=("n_estimators", "max_depth"),
    restrained={"min_samples_leaf": 20},
    params=(
        Number("n_estimators", "Trees", 100, 1, 10_000, whole=True, sweep=(5, 10, 25, 50, 100, 200)),
        _DEPTH,
        replace(_LEAF, advanced=True),
        _SPLIT,
        Number(
            "max_features",
            "Columns tried at a split",
            "auto",
            1,
            whole=True,
            or_share=True,
            words={"auto": "the usual", "sqrt": "square root", "log2": "log2", None: "all"},
            advanced=True,
        ),
        CLASS_WEIGHT,
        SEED,
    ),
    takes_gaps=True,
    splits_values=True,
)


def _staged(fitted: Any, X: Any, rounds: Sequence[int]) -> Iterator[Any]:
    stages, wanted = getattr(fitted, "staged_predict_proba", fitted.staged_predict)(X), set(rounds)
    return (
        answers.copy() for count, answers in zip(range(1, max(rounds) + 1), stages, strict=False) if count in wanted
    )


ENTRIES = [
    ModelEntry(
        kind="tree",
        label="Decision tree",
        help="A chain of yes-or-no questions: easy to read, and quick to overfit unless its depth is limited.",
        estimators={"classification": DecisionTreeClassifier, "regression": DecisionTreeRegressor},
        safeguard=lambda params: for_trees(bool(params["class_weight"])),
        searched=("max_depth", "min_samples_leaf"),
        restrained={"max_depth": 5, "min_samples_leaf": 10},
        params=(_DEPTH, _LEAF, _SPLIT, CLASS_WEIGHT, SEED),
        takes_gaps=True,
        splits_values=True,
    ),
    _FOREST,
    replace(
        _FOREST,
        kind="extra_trees",
        label="Extra trees",
        help="A forest whose trees cut at random places. It is faster, and its answers are smoother.",
        estimators={"classification": ExtraTreesClassifier, "regression": ExtraTreesRegressor},
    ),
    ModelEntry(
        kind="boosting",
        label="Histogram boosting",
        help="Trees that each correct the last: often the most accurate, and fast on millions of rows.",
        estimators={"classification": HistGradientBoostingClassifier, "regression": HistGradientBoostingRegressor},
        fixed={"early_stopping": False},  # or past 10,000 rows it sets a tenth aside, blind to groups and time
        searched=("learning_rate", "max_leaf_nodes"),
        restrained={"max_leaf_nodes": 4, "learning_rate": 0.05},
        params=(
            _LOSS,
            replace(QUANTILE, when={"loss": ("quantile",)}),
            LEARNING_RATE,
            Number("max_iter", "Rounds", 100, 1, 10_000, whole=True, sweep=(10, 25, 50, 100, 200)),
            Number("max_leaf_nodes", "Leaves", 31, 2, whole=True, advanced=True, sweep=(2, 4, 8, 16, 31, 63)),
            replace(_DEPTH, advanced=True),
            replace(_LEAF, default=20, advanced=True),
            Number("l2_regularization", "L2 penalty", 0.0, 0, advanced=True),
            Number("max_features", "Share of columns at a split", 1.0, 0.01, 1, advanced=True),
            Choice(
                "interaction_cst",
                "Interactions",
                None,
                {None: "Any", "no_interactions": "None"},
                help="With none, each tree looks at one column, so the model is a sum of curves.",
                advanced=True,
            ),
            Flag(
                "native_categories",
                "Split on sets of levels",
                False,
                help="For the categories that no step has encoded, in place of one-hot encoding.",
                advanced=True,
            ),
            CLASS_WEIGHT,
            SEED,
        ),
        rounds="max_iter",
        after_rounds=_staged,
        for_numbers=("loss", "quantile"),
        domain=lambda params: {"poisson": NOT_NEGATIVE, "gamma": POSITIVE}.get(params["loss"]),
        check_size=check_boosting,
        takes_sparse=False,
        takes_gaps=True,
        splits_values=True,
    ),
]

"""Keeping the columns that a model finds useful together."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from operator import attrgetter, methodcaller
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.feature_selection import RFE, SelectFromModel, SequentialFeatureSelector
from sklearn.linear_model import Lasso, LogisticRegression, Ridge
from sklearn.model_selection import ShuffleSplit
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from core.errors import FoldwiseError
from core.portable.adapted_steps import Adapted, per_row, with_one_column
from core.portable.chaining import chained
from core.portable.selection.by_model import GroupRFE, GroupsFromModel, importances_of
from core.portable.selection.groups import grouped
from core.portable.selection.sequential import SEQUENTIAL_MOST_ROWS, SequentialSelector
from core.portable.selection.weighted import weighted_selection
from core.portable.weighted_steps import Weighted
from core.recipe.params import SEED, Choice, Number, Params
from core.steps._base import TrainingData, Transform
from core.steps._columns import Inputs
from core.steps._memory import check_fits
from core.steps._selecting import (
    JUDGES,
    SUPERVISED,
    are_single_numbers,
    grouping,
    judges_whole,
    keeping_all,
    scored,
    width_as_numbers,
)

SEQUENTIAL_MOST_COLUMNS = 200
_NOT_ZERO = 1e-300
_COEFFICIENTS, _IMPORTANCES = "named_steps.model.coef_", "named_steps.model.feature_importances_"


def _standardised(model: Any) -> Pipeline:
    return Pipeline([("scale", StandardScaler()), ("model", model)])


def _linear_model(inputs: Inputs) -> Any:
    return LogisticRegression(max_iter=1000) if inputs.schema.classes else Ridge()


def _forest(params: Params, inputs: Inputs, trees: int) -> Any:
    kind = RandomForestClassifier if inputs.schema.classes else RandomForestRegressor
    return kind(trees, random_state=inputs.schema.seed_of(params))


def _from_model(params: Params, inputs: Inputs, selector: Any, adapt: Any = None) -> Any:
    if not are_single_numbers(params, inputs):
        return GroupsFromModel(selector, adapt, **grouping(params, inputs))
    if inputs.schema.weighted:
        return Weighted(selector, partial(weighted_selection, adapt=adapt) if adapt else weighted_selection)
    return Adapted(selector, adapt) if adapt else selector


def _make_l1(params: Params, inputs: Inputs) -> Any:
    select, seed = partial(SelectFromModel, threshold=_NOT_ZERO), inputs.schema.seed_of(params)
    if not inputs.schema.classes:
        lasso = TransformedTargetRegressor(Lasso(1 / params["C"], max_iter=10_000), transformer=StandardScaler())
        selector = select(_standardised(lasso), importance_getter="named_steps.model.regressor_.coef_")
        return _from_model(params, inputs, selector, per_row)
    model = LogisticRegression(C=params["C"], l1_ratio=1, solver="liblinear", random_state=seed)
    if len(inputs.schema.classes) <= 2:
        return _from_model(params, inputs, select(_standardised(model), importance_getter=_COEFFICIENTS))
    each_class = attrgetter("named_steps.model.estimators_"), partial(map, attrgetter("coef_")), list, np.vstack
    largest = chained(*each_class, np.abs, methodcaller("max", axis=0))
    return _from_model(params, inputs, select(_standardised(OneVsRestClassifier(model)), importance_getter=largest))


def _make_forest(params: Params, inputs: Inputs) -> Any:
    keep: dict[str, Any] = {"threshold": "mean" if params["threshold"] is None else params["threshold"]}
    if params["keep"] == "top":
        keep = {"threshold": -np.inf, "max_features": params["max_features"]}
    forest = _standardised(_forest(params, inputs, params["n_estimators"]))  # in float32, 202401011230 would blur
    return _from_model(params, inputs, SelectFromModel(forest, importance_getter=_IMPORTANCES, **keep))


def _make_recursive(params: Params, inputs: Inputs) -> Any:
    model, getter = _linear_model(inputs), _COEFFICIENTS
    if params["estimator"] == "forest":
        model, getter = _forest(params, inputs, 50), _IMPORTANCES
    wanted = params["n_features_to_select"]
    selector = RFE(_standardised(model), n_features_to_select=wanted, step=0.02, importance_getter=getter)
    if not are_single_numbers(params, inputs):
        return GroupRFE(selector, **grouping(params, inputs))
    return Adapted(inputs.weighing(selector, weighted_selection), with_one_column)


def _make_sequential(params: Params, inputs: Inputs) -> Any:
    seed, model = inputs.schema.seed_of(params), _linear_model(inputs)
    if params["estimator"] == "knn":
        model = KNeighborsClassifier() if inputs.schema.classes else KNeighborsRegressor()
    selector = SequentialFeatureSelector(
        _standardised(model),
        n_features_to_select=params["n_features_to_select"] or "auto",
        direction=params["direction"],
        cv=params["cv"] or ShuffleSplit(1, test_size=0.25, random_state=seed),
    )
    return SequentialSelector(selector, seed, **grouping(params, inputs))


def _check_width(params: Params, data: TrainingData) -> None:
    if (width := width_as_numbers(data)) > data.X.shape[1]:
        check_fits(len(data.X), width, "Select by a test first.")


def _check_sequential(params: Params, data: TrainingData) -> None:
    width = len(grouped(data.X.columns, data.schema.sources if judges_whole(params) else ()))
    if width > SEQUENTIAL_MOST_COLUMNS and not data.schema.trial:
        raise FoldwiseError(
            f"it gets {width:,} columns, and {SEQUENTIAL_MOST_COLUMNS} is the most. Select by a test first."
        )
    _check_width(params, data)
    if len(data.X) > SEQUENTIAL_MOST_ROWS:
        data.notes.append(f"Sequential selection judges subsets on a sample of {SEQUENTIAL_MOST_ROWS:,} rows.")


def _weights(fitted: Any) -> np.ndarray:
    if isinstance(fitted, GroupsFromModel):
        return fitted.scores_
    return np.abs(importances_of(fitted, fitted.estimator_)).ravel()


def _verify_l1(params: Params, fitted: Any) -> None:
    if not _weights(fitted).any():
        raise FoldwiseError("the penalty sets every coefficient to zero. Raise C.")


def _verify_forest(params: Params, fitted: Any) -> None:
    least, highest = params["threshold"], _weights(fitted).max()
    if params["keep"] == "threshold" and least and highest < least:
        raise FoldwiseError(f"no importance reaches {least:g}; the highest is {highest:.3f}. Lower it.")


def _learned_ranks(fitted: Any, columns: Sequence[str]) -> pd.DataFrame:
    return scored(fitted, "rank", getattr(fitted, "ranking_", np.ones(1, dtype=int)), rising=True)


def _learned_subsets(fitted: Any, columns: Sequence[str]) -> pd.DataFrame:
    names, subsets = list(fitted.groups_), fitted.subsets_
    return pd.DataFrame(
        {
            "columns": [len(subset.columns) for subset in subsets],
            "accuracy" if is_classifier(fitted.selector.estimator) else "R²": [subset.score for subset in subsets],
            "kept": [len(subset.columns) == fitted.support_.sum() for subset in subsets],
            "subset": [", ".join(names[i] for i in subset.columns) for subset in subsets],
        }
    )


_COMMON: dict[str, Any] = {**SUPERVISED, "stand_in": keeping_all}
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
        make=_make_l1,
        check=_check_width,
        verify=_verify_l1,
        learned=lambda fitted, columns: scored(fitted, "size of the coefficient", _weights(fitted)),
        **_COMMON,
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
        make=_make_forest,
        check=_check_width,
        verify=_verify_forest,
        learned=lambda fitted, columns: scored(fitted, "importance", _weights(fitted)),
        **_COMMON,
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
        make=_make_recursive,
        check=_check_width,
        learned=_learned_ranks,
        **_COMMON,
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
        unweighted=True,
        make=_make_sequential,
        check=_check_sequential,
        learned=_learned_subsets,
        **_COMMON,
    ),
]

"""Fitting a model so that a row of weight 3 counts as three rows, in each of the estimators that it is made of."""

from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.compose import TransformedTargetRegressor
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import VotingRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from core.portable.voting import with_fitted_members


def fit_weighted(model: Any, X: Any, y: Any, weights: np.ndarray | None) -> Any:
    """scikit-learn's own routing would not reach a target's transformer, nor most models' balanced class weights."""
    if weights is None or isinstance(model, FrozenEstimator):
        return model.fit(X, y)
    match model:
        case Pipeline():
            for _, part in model.steps[:-1]:
                X = fit_weighted(part, X, y, weights).transform(X)
            fit_weighted(model[-1], X, y, weights)
        case TransformedTargetRegressor():
            fit_on_scale(model, X, y, weights)
        case OneVsRestClassifier(estimator=inner):
            model.set_params(estimator=DummyClassifier()).fit(X, y).set_params(estimator=inner)
            sides = model.label_binarizer_.transform(y).toarray().T
            model.estimators_ = [fit_weighted(clone(inner), X, side, weights) for side in sides]
        case VotingRegressor(estimators=members):
            with_fitted_members(model, [fit_weighted(clone(member), X, y, weights) for _, member in members], X, y)
        case _ if getattr(model, "class_weight", None) == "balanced":
            model.set_params(class_weight=None).fit(X, y, sample_weight=balanced_weights(y, weights))
            model.set_params(class_weight="balanced")
        case _ if is_classifier(model) or is_regressor(model) or has_fit_parameter(model, "sample_weight"):
            model.fit(X, y, sample_weight=weights)
        case _:
            model.fit(X, y)
    return model


def balanced_weights(y: Any, weights: np.ndarray) -> np.ndarray:
    """With the same sum, of which each class has an equal part."""
    positions = np.unique(y, return_inverse=True)[1]
    totals = np.bincount(positions, weights)
    return weights * (totals.sum() / (len(totals) * totals))[positions]


def fit_on_scale(model: Any, X: Any, y: Any, weights: Any, fit: Any = fit_weighted, learn: Any = fit_weighted) -> Any:
    """A TransformedTargetRegressor, whose regressor is fitted by `fit` and whose transformer by `learn`."""
    column, transformer = np.asarray(y, float).reshape(-1, 1), model.transformer
    scale = learn(clone(transformer), column, None, weights)
    inner = fit(clone(model.regressor), X, scale.transform(column).ravel(), weights)
    model.set_params(regressor=FrozenEstimator(inner), transformer=None).fit(X, y)  # which only notes the shapes
    model.regressor_, model.transformer_ = inner, scale
    return model.set_params(regressor=clone(inner), transformer=transformer)

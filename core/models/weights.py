"""A fitted linear model's weights in the columns' own units, through whatever scalers it holds."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.ensemble import VotingRegressor
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler


def weights_of(model: Any) -> np.ndarray:
    """A row for each output, and a column for each input."""
    match model:
        case OneVsRestClassifier() | VotingRegressor():
            return np.vstack([weights_of(each) for each in model.estimators_])
        case TransformedTargetRegressor():
            return weights_of(model.regressor_) * _unit(model.transformer_)
        case Pipeline(steps=[(_, VotingRegressor() as regression), _]):  # the cut after it has a slope of 1
            return weights_of(regression)
        case Pipeline():
            return _before(model[0], weights_of(model[-1]))
    return model.coef_.toarray() if issparse(model.coef_) else np.atleast_2d(model.coef_)


def _unit(transformer: Any) -> Any:
    """What standardising divided the target by. Under a log link that only moves the intercept."""
    match transformer:
        case StandardScaler(with_mean=True):
            return transformer.scale_
        case Pipeline(steps=[(_, FunctionTransformer()), *_]):  # Yeo-Johnson has no unit of its own to go back to
            return _unit(transformer[-1])
    return 1


def _before(scaler: Any, weights: np.ndarray) -> np.ndarray:
    """From the weights of a scaler's outputs, those of its inputs."""
    match scaler:
        case ColumnTransformer():
            found, names = np.zeros(weights.shape), pd.Index(getattr(scaler, "feature_names_in_", ()))
            for name, part, columns in scaler.transformers_:
                positions = names.get_indexer(columns) if isinstance(columns[0], str) else columns
                found[:, positions] = _before(part, weights[:, scaler.output_indices_[name]])
            return found
        case Pipeline():
            for _, part in reversed(scaler.steps):
                weights = _before(part, weights)
            return weights
        case FunctionTransformer() if getattr(scaler.func, "func", None) is np.multiply:
            return scaler.func(weights)
    scale = getattr(scaler, "scale_", None)
    return weights if scale is None else weights / scale

"""Steps that learn by code of our own, and leave a plain scikit-learn part for the pickle."""

from typing import Any, Self

from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline


class Learner(TransformerMixin, BaseEstimator):
    """It keeps a plain transformer with what it has learned in `fitted_`."""

    def learn(self, X: Any, y: Any) -> Any:
        """The plain transformer, which is then fitted on the same rows."""
        raise NotImplementedError

    def fit(self, X: Any, y: Any = None) -> Self:
        self.fitted_ = self.learn(X, y).set_output(transform="pandas").fit(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        self.fitted_ = self.learn(X, y).set_output(transform="pandas")
        return self.fitted_.fit_transform(X, y)

    def transform(self, X: Any) -> Any:
        return self.fitted_.transform(X)

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        return self.fitted_.get_feature_names_out(input_features)

    def set_output(self, *, transform: str | None = None) -> Self:
        return self


def plain(part: Any) -> Any:
    """A fitted part without resampling, and without any class of ours, so that its pickle loads anywhere."""
    if hasattr(part, "fit_resample") and not isinstance(part, Pipeline):
        return "passthrough"
    if isinstance(part, Pipeline):
        return Pipeline([(name, plain(each)) for name, each in part.steps])
    if isinstance(part, ColumnTransformer) and hasattr(part, "transformers_"):
        fitted = {name: plain(each) for name, each, _ in part.transformers_}
        part.transformers_ = [(name, fitted[name], columns) for name, _, columns in part.transformers_]
        part.transformers = [(name, _unfitted(fitted[name]), columns) for name, _, columns in part.transformers]
    elif isinstance(part, ColumnTransformer):
        part.transformers = [(name, plain(each), columns) for name, each, columns in part.transformers]
    if isinstance(part, Learner) and not hasattr(part, "fitted_"):  # it got no column
        return plain(part.estimator) if hasattr(part, "estimator") else "passthrough"
    inner = getattr(part, "fitted_", None)  # LightGBM has a flag of that name
    return plain(inner) if isinstance(inner, BaseEstimator) else part


def _unfitted(part: Any) -> Any:
    return part if isinstance(part, str) else clone(part)

"""What `train.py` may need besides libraries. Only the parts that a recipe uses are copied into it."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from core.parts import calling

# The script defines these itself.
SETTING: Any = None
folds_within: Any = None
PROVIDED = ("SETTING", "folds_within")


def on(columns: Any, transformer: Any) -> ColumnTransformer:
    """The transformer on these columns, with the others passed through."""
    both = ColumnTransformer(
        [("chosen", transformer, columns)], remainder="passthrough", verbose_feature_names_out=False
    )
    return both.set_output(transform="pandas")


class Training:
    """The training rows, as a function that builds a step sees them."""

    def __init__(self, X: Any, y: Any, columns: Any = ()) -> None:
        self.columns = columns(X) if callable(columns) else list(columns)
        self.X = X[self.columns] if self.columns else None
        self.y = None if y is None else np.searchsorted(SETTING.classes, y) if SETTING.classes else np.asarray(y)
        self.types = {name: "numeric" if X[name].dtype.kind in "fiub" else "categorical" for name in self.columns}
        self.schema, self.folds = SETTING, folds_within and self.columns and folds_within(X)

    def of(self, sort: str) -> list[str]:
        return [name for name in self.columns if self.types[name] == sort]

    def seed(self, params: dict[str, Any]) -> int:
        return SETTING.seed if params.get("random_state") is None else params["random_state"]


class Learned(TransformerMixin, BaseEstimator):
    """A step that `build` makes anew from each set of training rows, out of plain scikit-learn parts."""

    def __init__(self, build: Any, params: Any, columns: Any, rename: Any = None, cross_fit: Any = None) -> None:
        self.build, self.params, self.columns, self.rename, self.cross_fit = build, params, columns, rename, cross_fit

    def fit(self, X: Any, y: Any = None) -> Self:
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        rows = Training(X, y, self.columns)
        self.fitted_ = on(rows.columns, self.build(self.params, rows)) if rows.columns else FunctionTransformer()
        done = self.fitted_.fit_transform(X, rows.y)
        made = list(done.columns[: done.shape[1] - X.shape[1] + len(rows.columns)])
        if self.cross_fit and rows.folds:
            done[made] = self.cross_fit(self.params, rows)
        if self.rename:
            self.fitted_ = make_pipeline(
                self.fitted_, calling("rename", columns={n: self.rename(n, rows) for n in made})
            )
        return self.fitted_[-1].transform(done) if self.rename else done

    def transform(self, X: Any) -> Any:
        return self.fitted_.transform(X)


class Selected(TransformerMixin, BaseEstimator):
    """Drops the columns that `build` judges to be the weakest in each set of training rows."""

    def __init__(self, build: Any, params: Any, columns: Any) -> None:
        self.build, self.params, self.columns = build, params, columns

    def fit(self, X: Any, y: Any = None) -> Self:
        rows = Training(X, y, self.columns)
        self.fitted_ = self.build(self.params, rows) if rows.columns else FunctionTransformer()
        return self

    def transform(self, X: Any) -> Any:
        return self.fitted_.transform(X)


class Resampled(BaseEstimator):
    """Changes the training rows only. `build` gives the positions to keep, or a sampler."""

    def __init__(self, build: Any, params: Any, columns: Any = ()) -> None:
        self.build, self.params, self.columns = build, params, columns

    def fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        made = self.build(self.params, Training(X, y, self.columns))
        if hasattr(made, "fit_resample"):
            return made.fit_resample(X, y)
        return getattr(X, "iloc", X)[made], None if y is None else y.iloc[made]

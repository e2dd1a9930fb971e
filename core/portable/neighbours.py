"""Filling gaps from the most similar rows."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.impute import KNNImputer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from core.portable.learner import Learner


@dataclass(repr=False, eq=False)
class ScaledKNNImputer(Learner):
    """Distances are measured in standard deviations, or the column with the largest unit would pick the neighbours."""

    n_neighbors: int = 5
    weights: str = "uniform"

    def learn(self, X: pd.DataFrame, y: Any) -> Any:
        # A power of two divides and multiplies back without rounding, so known values come out as they went in.
        self.units_ = (2.0 ** np.rint(np.log2(X.std().fillna(1).replace(0, 1)))).to_numpy()
        units = pd.Series(self.units_, pd.Index(X.columns, dtype=object))
        # A refit may bring other columns. Those stay as they are.
        known = partial(pd.DataFrame.lt, other=units * np.inf)
        masking = partial(FunctionTransformer, pd.DataFrame.mask, feature_names_out="one-to-one")
        shrink = masking(kw_args={"cond": known, "other": partial(pd.DataFrame.truediv, other=units)})
        restore = masking(kw_args={"cond": known, "other": partial(pd.DataFrame.mul, other=units)})
        fill = KNNImputer(n_neighbors=self.n_neighbors, weights=self.weights, keep_empty_features=True)
        return Pipeline([("shrink", shrink), ("fill", fill), ("restore", restore)])

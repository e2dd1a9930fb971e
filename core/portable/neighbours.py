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
        by_units = partial(FunctionTransformer, kw_args={"other": self.units_}, feature_names_out="one-to-one")
        fill = KNNImputer(n_neighbors=self.n_neighbors, weights=self.weights, keep_empty_features=True)
        return Pipeline(
            [("shrink", by_units(pd.DataFrame.truediv)), ("fill", fill), ("restore", by_units(pd.DataFrame.mul))]
        )

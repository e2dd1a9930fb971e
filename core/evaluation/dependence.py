"""Partial dependence: the mean prediction as one of the user's columns is set to each of a few values."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from core.evaluation.engine import noting_warnings
from core.evaluation.importance import columns_to_shuffle, predicted_with
from core.pipeline.check import some_rows
from core.pipeline.dataset import Dataset
from core.pipeline.fitter import Fitter
from core.progress import Progress, silent
from core.recipe.recipe import Recipe

ROWS = 200
POINTS = 15


@dataclass(frozen=True)
class Dependence:
    curves: dict[str, pd.DataFrame]
    """For each column, its values down and the classes, or the target, across."""
    measure: str
    rows: int

    def by_effect(self) -> list[str]:
        """The columns, those that move the prediction most first."""
        return sorted(self.curves, key=lambda name: -(self.curves[name].max() - self.curves[name].min()).max())


def partial_dependence(dataset: Dataset, recipe: Recipe, progress: Progress = silent) -> Dependence:
    """Of the model fitted on all training rows, averaged over some of them."""
    target, rows = dataset.needing_target(), some_rows(dataset, ROWS)
    X = dataset.X(dataset.train)
    grids = {name: _grid(X[name]) for name in columns_to_shuffle(dataset) if dataset.types[name] != "text"}
    curves, measure = {}, "prediction"
    with noting_warnings([]):
        progress(0, "Fitting")
        fit = Fitter(dataset, dataset.train).fit(recipe)
        progress(0.5, "Varying each column")
        found = predicted_with(dataset, recipe, fit, rows, [(name, v) for name, grid in grids.items() for v in grid])
        for name, grid in grids.items():
            means = []
            for _, each in zip(grid, found, strict=False):
                if each.scores is None:
                    means.append([each.mean(each.predicted)])
                else:
                    means.append(each.mean(each.scores))
                    measure = "probability" if each.probabilities else "score"
            if means:
                curves[name] = pd.DataFrame(means, grid, list(target.names or [target.name]))
    return Dependence(curves, measure, len(rows))


def _grid(column: pd.Series) -> list[Any]:
    if isinstance(column.dtype, pd.CategoricalDtype):
        counts = column.value_counts()
        return list(counts[counts > 0].head(POINTS).sort_index().index)
    known = column.replace([np.inf, -np.inf], np.nan).dropna() if column.dtype.kind == "f" else column.dropna()
    return list(known.quantile(np.linspace(0.05, 0.95, POINTS), interpolation="nearest").dropna().unique())

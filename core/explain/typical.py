"""The made-up rows that a row is compared with. They go into the bundle, so none of them is a training row."""

from typing import Any

import numpy as np
import pandas as pd

from core.evaluation.sureness.width import as_numbers
from core.pipeline.dataset import Dataset

ROWS, DRAWS = 32, 32
_FEW = 50
"""A number with no more values than this may be a code, so it keeps values that it has."""
_MOST_SORTED, _MOST_LINKED = 200_000, 2000


def typical_draws(dataset: Dataset, rows: np.ndarray) -> pd.DataFrame:
    """`DRAWS` sets of `ROWS` rows, one below the other.

    Each has every feature as these rows do, in equal slices, so arranged that features go together as they do there.
    """
    rows, target = rows[:: -(-len(rows) // _MOST_SORTED)], dataset.needing_target()
    X, weights, linked = dataset.X(rows), target.weights_of(rows), slice(None, None, -(-len(rows) // _MOST_LINKED))
    # A random blend of all rows' ranks is a row of no one, with the rank correlations of them all.
    blends, columns = np.random.default_rng(0).normal(size=(DRAWS, ROWS, len(rows[linked]))), {}
    for name, column in X.items():
        values = _sortable(column, target.y[rows]) if dataset.types[str(name)] != "text" else np.full(len(X), np.nan)
        ranks = pd.Series(values[linked]).rank(na_option="bottom").to_numpy()
        places = (blends @ (ranks - ranks.mean())).argsort(kind="stable").argsort()
        cells, slices = _slices(column, values, np.ones(len(X)) if weights is None else weights)
        columns[name] = cells.take(np.take_along_axis(slices, places, axis=1).ravel(), allow_fill=True)
    return pd.DataFrame(columns)


def _sortable(column: pd.Series, y: np.ndarray) -> np.ndarray:
    """With NaN for a gap or an infinite number. Levels go by their mean target, the order that tells most of them."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.cat.codes.to_numpy(int) + 1
        places = (np.bincount(codes, y) / np.bincount(codes).clip(1)).argsort(kind="stable").argsort()
        return np.where(codes, places[codes], np.nan)
    return as_numbers(column)


def _slices(column: pd.Series, values: np.ndarray, weights: np.ndarray) -> tuple[Any, np.ndarray]:
    """Some cells, and for each draw the positions of its slices among them: the lowest first, and last -1 for gaps.

    A measure has its slices' means, and so keeps its own. Where a slice holds several levels, the draws take turns.
    """
    known = ~np.isnan(values)
    filled = round(ROWS * weights[known].sum() / weights.sum())
    order = np.flatnonzero(known)[np.argsort(values[known], kind="stable")]
    below = np.concatenate([[0], np.cumsum(weights[order])])
    edges, distinct = np.linspace(0, below[-1], filled + 1), np.count_nonzero(np.diff(values[order])) + 1
    slices = np.full((DRAWS, ROWS), -1)
    if column.dtype.kind == "f" and distinct > _FEW:
        sums = np.concatenate([[0], np.cumsum(weights[order] / below[-1] * values[order])])
        slices[:, :filled] = np.arange(filled)
        return pd.Series((np.diff(np.interp(edges, below, sums)) * filled).clip(*values[order[[0, -1]]])).array, slices
    within = (np.arange(DRAWS)[:, None] + 0.5) / DRAWS if distinct > ROWS else 0.5
    slices[:, :filled] = order[np.searchsorted(below, edges[:-1] + within * np.diff(edges)) - 1]
    return column.array, slices

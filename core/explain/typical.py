"""The made-up rows that a row is compared with. They go into the bundle, so none of them is a training row."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from core.pipeline.dataset import Dataset

ROWS = 32
_FEW = 50
"""A number with no more values than this may be a code, so it keeps values that it has."""
_MOST_SORTED, _MOST_LINKED = 200_000, 2000


def typical_rows(dataset: Dataset, rows: np.ndarray) -> pd.DataFrame:
    """Each feature as these rows have it, in equal slices, so arranged that features go together as they do there."""
    rows = rows[:: -(-len(rows) // _MOST_SORTED)]
    weights = dataset.target.weights_of(rows) if dataset.target else None
    X, columns, ranks = dataset.X(rows), {}, []
    for name, column in X.items():
        values = _sortable(column) if dataset.types[str(name)] != "text" else np.full(len(X), np.nan)
        columns[name] = _slices(column, values, np.ones(len(X)) if weights is None else weights)
        ranks.append(pd.Series(values[:: -(-len(X) // _MOST_LINKED)]).rank(na_option="bottom").to_numpy())
    return _arranged(pd.DataFrame(columns), ranks)


def _sortable(column: pd.Series) -> np.ndarray:
    """With NaN for a gap, and for an infinite number, which counts as one."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return np.where(column.isna(), np.nan, column.cat.codes)
    values = np.where(column.isna(), np.nan, column.to_numpy().astype(float))
    return np.where(np.isfinite(values), values, np.nan)


def _slices(column: pd.Series, values: np.ndarray, weights: np.ndarray) -> pd.Series:
    """From the lowest to the highest, and then the gaps. A measure has its slices' means, and so keeps its own."""
    known = ~np.isnan(values)
    filled = round(ROWS * weights[known].sum() / weights.sum())
    order = np.flatnonzero(known)[np.argsort(values[known], kind="stable")]
    below = np.concatenate([[0], np.cumsum(weights[order])])
    edges = np.linspace(0, below[-1], filled + 1)
    if column.dtype.kind == "f" and np.count_nonzero(np.diff(values[order])) >= _FEW:
        sums = np.concatenate([[0], np.cumsum(weights[order] / below[-1] * values[order])])
        found = pd.Series((np.diff(np.interp(edges, below, sums)) * filled).clip(*values[order[[0, -1]]]))
    else:
        found = column.iloc[order[np.searchsorted(below, (edges[1:] + edges[:-1]) / 2) - 1]].reset_index(drop=True)
    return found.reindex(range(ROWS))


def _arranged(slices: pd.DataFrame, ranks: Sequence[np.ndarray]) -> pd.DataFrame:
    """A random blend of all rows' ranks is a row of no one, with the rank correlations of them all."""
    centred = np.column_stack(ranks) - (len(ranks[0]) + 1) / 2
    blends = np.random.default_rng(0).normal(size=(ROWS, len(centred))) @ centred
    places = blends.argsort(axis=0, kind="stable").argsort(axis=0)
    return pd.DataFrame({name: slices[name].array.take(place) for name, place in zip(slices, places.T, strict=True)})

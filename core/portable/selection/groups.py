"""Judging each of the user's columns together with all that was made of it."""

from collections.abc import Container, Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer

MOST_LEVELS = 50
MOST_WORDS = 100


def source_of(name: str, sources: Container[str]) -> str:
    """`island` for `island=Dream`. What was made of several columns, such as a product, is its own source."""
    stems = [name, *(name[:at] for at in range(len(name) - 1, 0, -1) if name[at] in "=:")]
    return next((stem for stem in stems if stem in sources), name)


def grouped(names: Iterable[str], sources: Container[str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for name in names:
        groups.setdefault(source_of(name, sources), []).append(name)
    return groups


def are_numbers(X: pd.DataFrame, groups: dict[str, list[str]]) -> bool:
    """Whether each group is one numeric column."""
    return len(groups) == X.shape[1] and all(dtype.kind in "fiub" for dtype in X.dtypes)


def as_numbers(column: pd.Series, is_text: bool) -> np.ndarray:
    """One or more columns of numbers, for a column that has not been encoded yet too."""
    if column.dtype.kind in "fiub":
        return column.to_numpy(float)[:, None]
    if column.dtype.kind == "M":
        parts = pd.concat(
            [getattr(column.dt, part) for part in ("year", "month", "day", "day_of_week", "hour")], axis=1
        )
        return parts.set_axis(range(5), axis=1).apply(lambda part: part.fillna(part.median())).fillna(0).to_numpy(float)
    cells = column.astype(object)
    if is_text:
        words = TfidfVectorizer(max_features=MOST_WORDS, token_pattern=r"\S+|^$")
        return words.fit_transform(cells.fillna("")).toarray()
    codes = pd.factorize(cells, use_na_sentinel=False)[0]
    commonest = np.argsort(-np.bincount(codes), kind="stable")[:MOST_LEVELS]
    return (codes[:, None] == commonest).astype(float)


def basis(values: np.ndarray) -> np.ndarray:
    """Orthonormal columns that span these once they are centred. Levels that sum to one give one fewer."""
    return (values - values.mean(axis=0)) @ _whitening(values)


def explained(values: np.ndarray, target: np.ndarray) -> float:
    """The adjusted R² of a target, given as its `basis`, so that a column of many levels gains nothing by them."""
    rows, freedom = len(values), (whitening := _whitening(values)).shape[1]
    if not 0 < freedom < rows - 1 or not target.shape[1]:
        return np.nan
    products = sum(block.T @ target[part] for part, block in _centred(values))
    share = np.square(whitening.T @ products).sum() / target.shape[1]
    return float(1 - (1 - share) * (rows - 1) / (rows - 1 - freedom))


def _whitening(values: np.ndarray) -> np.ndarray:
    """The matrix that turns the centred columns into their `basis`."""
    products: Any = sum(block.T @ block for _, block in _centred(values))
    lengths = np.where(np.ptp(values, axis=0) > 0, np.sqrt(products.diagonal()), np.inf)[:, None]
    sizes, directions = np.linalg.eigh(products / lengths / lengths.T)
    return directions[:, sizes > 1e-9] / np.sqrt(sizes[sizes > 1e-9]) / lengths


def _centred(values: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    """Some rows at a time, since copying a long table takes longer than all the sums."""
    mean = values.mean(axis=0)
    for start in range(0, len(values), 10_000):
        yield (part := slice(start, start + 10_000)), values[part] - mean

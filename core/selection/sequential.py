"""Sequential backward and forward selection, on arrays. `owner` says which of the columns come and go as one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import clone
from sklearn.metrics import euclidean_distances, r2_score

from core.selection.standardising import centre_and_spread

Split = tuple[np.ndarray, np.ndarray]
Scorer = Callable[[list[int], list[int], bool], list[float]]
"""From the present subset, the candidates, and whether each is to be added or removed: the score that each gives."""


@dataclass(frozen=True)
class Subset:
    columns: tuple[int, ...]
    score: float


def search(scorers: Sequence[Scorer], width: int, forward: bool, until: int) -> list[Subset]:
    """The subset at each size on the way. Where scores tie, the last column is dropped, or the first added."""

    def mean(subset: list[int], candidates: list[int], adding: bool) -> np.ndarray:
        return np.mean([scorer(subset, candidates, adding) for scorer in scorers], axis=0)

    subset = [] if forward else list(range(width))
    found = [] if forward else [Subset(tuple(subset), float(mean(subset[:-1], subset[-1:], True)[0]))]
    while len(subset) != until:
        candidates = [column for column in range(width) if column not in subset] if forward else subset[::-1]
        scores = mean(subset, candidates, forward)
        best = int(scores.round(12).argmax())
        subset = sorted({*subset} ^ {candidates[best]})
        found.append(Subset(tuple(subset), float(scores[best])))
    return found


def _standardised(X: np.ndarray, split: Split) -> tuple[np.ndarray, np.ndarray]:
    """By the inner training rows alone, so that the rows that judge a subset have no part in it."""
    fit, check = X[split[0]], X[split[1]]
    mean, spread = centre_and_spread(fit)
    return (fit - mean) / spread, (check - mean) / spread


def _judged(actual: np.ndarray, predicted: np.ndarray, classes: bool) -> float:
    return float(np.mean(actual == predicted) if classes else r2_score(actual, predicted))


def by_neighbours(
    X: np.ndarray, owner: np.ndarray, y: np.ndarray, split: Split, classes: bool, neighbours: int = 5
) -> Scorer:
    """Squared distances are sums over columns, so each candidate costs one column's share, not a fit."""
    (fit, check), known, actual = _standardised(X, split), y[split[0]], y[split[1]]
    k = min(neighbours, len(fit))

    def share(column: int) -> np.ndarray:
        own = np.flatnonzero(owner == column)
        if len(own) == 1:
            return np.square(check[:, own] - fit[:, own[0]])
        # A category weighs as much as one number.
        return euclidean_distances(check[:, own], fit[:, own], squared=True) / len(own)

    def score(distances: np.ndarray) -> float:
        near = known[np.argpartition(distances, k - 1, axis=1)[:, :k]]
        if not classes:
            return _judged(actual, near.mean(axis=1), classes)
        return _judged(actual, (near[:, :, None] == np.arange(y.max() + 1)).sum(axis=1).argmax(axis=1), classes)

    def scores(subset: list[int], candidates: list[int], adding: bool) -> list[float]:
        total = sum((share(column) for column in subset), np.zeros((len(check), len(fit))))
        return [score(total + share(column) if adding else total - share(column)) for column in candidates]

    return scores


def by_model(model: Any, X: np.ndarray, owner: np.ndarray, y: np.ndarray, split: Split, classes: bool) -> Scorer:
    (fit, check), known, actual = _standardised(X, split), y[split[0]], y[split[1]]

    def score(columns: list[int]) -> float:
        used = np.isin(owner, columns)
        with config_context(assume_finite=True, skip_parameter_validation=True):
            return _judged(actual, clone(model).fit(fit[:, used], known).predict(check[:, used]), classes)

    return lambda subset, candidates, adding: [score(sorted({*subset} ^ {column})) for column in candidates]

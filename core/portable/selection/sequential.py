"""Sequential backward and forward selection, on arrays. `owner` says which of the columns come and go as one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.base import clone, is_classifier
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.metrics import euclidean_distances, r2_score
from sklearn.model_selection import check_cv
from sklearn.preprocessing import StandardScaler

from core.portable.selection.groups import are_numbers
from core.portable.selection.selector import GroupSelector

SEQUENTIAL_MOST_ROWS = 2000
InnerSplit = tuple[np.ndarray, np.ndarray]
SubsetScorer = Callable[[list[int], list[int], bool], list[float]]
"""From the present subset, the candidates, and whether each is to be added or removed: the score that each gives."""


@dataclass(frozen=True)
class Subset:
    columns: tuple[int, ...]
    score: float


def search_subsets(scorers: Sequence[SubsetScorer], width: int, forward: bool, until: int) -> list[Subset]:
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


def _standardised(X: np.ndarray, split: InnerSplit) -> tuple[np.ndarray, np.ndarray]:
    """By the inner training rows alone, so that the rows that judge a subset have no part in it."""
    scaler = StandardScaler()
    return scaler.fit_transform(X[split[0]]), scaler.transform(X[split[1]])


def _judged(actual: np.ndarray, predicted: np.ndarray, classes: bool) -> float:
    return float(np.mean(actual == predicted) if classes else r2_score(actual, predicted))


def by_neighbours(
    X: np.ndarray, owner: np.ndarray, y: np.ndarray, split: InnerSplit, classes: bool, neighbours: int = 5
) -> SubsetScorer:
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


def by_model(
    model: Any, X: np.ndarray, owner: np.ndarray, y: np.ndarray, split: InnerSplit, classes: bool
) -> SubsetScorer:
    (fit, check), known, actual = _standardised(X, split), y[split[0]], y[split[1]]

    def score(columns: list[int]) -> float:
        used = np.isin(owner, columns)
        with config_context(assume_finite=True, skip_parameter_validation=True):
            return _judged(actual, clone(model).fit(fit[:, used], known).predict(check[:, used]), classes)

    return lambda subset, candidates, adding: [score(sorted({*subset} ^ {column})) for column in candidates]


@dataclass(repr=False, eq=False)
class SequentialSelector(GroupSelector):
    """Follows the settings of the stock selector. It is many times faster, and it keeps the score of every size."""

    selector: SequentialFeatureSelector
    random_state: int = 0
    sources: Sequence[str] = ()
    texts: Sequence[str] = ()
    folds: Any = None
    """From y, a count and a seed: folds that keep to the group and the time, or None if there are none to keep to."""

    def choose(self, X: pd.DataFrame, y: Any, groups: dict[str, list[str]]) -> np.ndarray:
        model, classes = self.selector.estimator[-1], is_classifier(self.selector.estimator)
        rows = np.arange(len(y))
        if len(y) > SEQUENTIAL_MOST_ROWS:
            rows = np.random.default_rng(self.random_state).permutation(len(y))[:SEQUENTIAL_MOST_ROWS]
        values, owner = self.design(X, groups)
        values, known = values[rows], (np.unique(y, return_inverse=True)[1] if classes else np.asarray(y))[rows]
        splitter = check_cv(self.selector.cv, known, classifier=classes)
        scorers = [
            by_neighbours(values, owner, known, split, classes)
            if hasattr(model, "n_neighbors")
            else by_model(model, values, owner, known, split, classes)
            for split in self._governed_splits(y, rows) or splitter.split(values, known)
        ]
        width, forward, wanted = len(groups), self.selector.direction == "forward", self._wanted
        until = width if forward else 1  # on a narrow table that costs little, and completes the picture
        if wanted and width > 30:
            until = min(wanted, width)
        self.subsets_ = sorted(search_subsets(scorers, width, forward, until), key=lambda each: len(each.columns))
        if wanted:
            best = min(self.subsets_, key=lambda each: abs(len(each.columns) - wanted))
        else:
            best = max(self.subsets_, key=lambda each: round(each.score, 12))
        return np.isin(np.arange(width), best.columns)

    def fit(self, X: pd.DataFrame, y: Any = None) -> Any:
        super().fit(X, y)
        if are_numbers(X, self.groups_) and self._wanted and self._wanted < X.shape[1]:
            # The stock selector can make this choice again.
            self.fitted_ = clone(self.selector).set_output(transform="pandas")
            self.fitted_.support_, self.fitted_.n_features_to_select_ = self.support_, self._wanted
            self.fitted_.feature_names_in_, self.fitted_.n_features_in_ = X.columns.to_numpy(object), X.shape[1]
        return self

    @property
    def _wanted(self) -> int | None:
        return None if self.selector.n_features_to_select == "auto" else self.selector.n_features_to_select

    def _governed_splits(self, y: Any, rows: np.ndarray) -> list[Any]:
        several = isinstance(self.selector.cv, int)
        folds = (self.folds and self.folds(y, self.selector.cv if several else 4, self.random_state)) or []
        folds = folds if several else folds[-1:]
        return [tuple(np.flatnonzero(np.isin(rows, side)) for side in fold) for fold in folds]

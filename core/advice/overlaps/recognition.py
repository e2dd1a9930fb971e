"""What a quick, flexible model gains from having met a row's entity."""

from dataclasses import dataclass

import numpy as np
from sklearn.tree import ExtraTreeRegressor

_FOLDS, _TREES, _MOST_FEATURES = 5, 5, 16
_ENOUGH_ROWS = 1500
"""Fewer are cross-validated more than once."""
_SEED = 90_417
"""Not 0: folds drawn with the seed that shuffled the table can follow its entities."""


@dataclass(frozen=True)
class Gap:
    """Skills, from 0 for guessing to 1: R² on the target's ranks, or on its classes as columns of 0 and 1."""

    met: float
    new: float
    noise: float
    """The standard error of their difference."""

    @property
    def size(self) -> float:
        return self.met - self.new


def gap_of(features: np.ndarray, aims: np.ndarray, entity: np.ndarray, units: np.ndarray, marks: np.ndarray) -> Gap:
    """Between folds that keep only `units` whole, and folds that keep each entity whole.

    All columns are centred. `marks` are codes of what the model can know an entity by: its name, or its traits.
    """
    X, random = _likeliest(features, aims, entity), np.random.default_rng(_SEED)
    rounds = int(np.clip(_ENOUGH_ROWS // len(entity), 1, 3))

    def losses(whole: np.ndarray) -> np.ndarray:
        folds = (random.permutation(whole.max() + 1)[whole] % _FOLDS for _ in range(rounds))
        return np.array([_losses(X, aims, marks, fold) for fold in folds]).mean(axis=0)

    met, new = losses(units), losses(entity)
    gains = np.bincount(entity, new - met - (new - met).mean())
    return Gap(max(1 - met.mean(), 0), max(1 - new.mean(), 0), float(np.sqrt((gains**2).sum()) / len(entity)))


def _likeliest(features: np.ndarray, aims: np.ndarray, entity: np.ndarray) -> np.ndarray:
    """Those that follow the target best, and those that vary least within an entity."""
    if features.shape[1] > _MOST_FEATURES:
        scaled, sizes = features / np.maximum(features.std(axis=0), 1e-9), np.bincount(entity)
        links = np.abs(np.einsum("ij,ik->jk", scaled, aims)).max(axis=1)
        steadiness = np.array([(np.bincount(entity, each) ** 2 / sizes).sum() for each in scaled.T])
        features = features[:, np.union1d(*(np.argsort(-by)[: _MOST_FEATURES // 2] for by in (links, steadiness)))]
    return features.astype(np.float32) if features.size else np.zeros((len(aims), 1), np.float32)


def _losses(X: np.ndarray, aims: np.ndarray, marks: np.ndarray, fold: np.ndarray) -> np.ndarray:
    """Each row's, out of fold, where guessing gives a mean of 1. A mark adds what the trees leave of its rows."""
    guesses, random = np.zeros_like(aims), np.random.RandomState(0)
    for check in (fold == each for each in np.unique(fold)):
        trees = (ExtraTreeRegressor(min_samples_leaf=3, max_features=None, random_state=random) for _ in range(_TREES))
        fitted = (tree.fit(X[~check], aims[~check], check_input=False) for tree in trees)
        said = np.mean([tree.predict(X, check_input=False) for tree in fitted], axis=0).reshape(aims.shape)
        left = np.column_stack([np.bincount(marks, each * ~check) for each in (aims - said).T])
        guesses[check] = (said + (left / (np.bincount(marks, ~check) + 1)[:, None])[marks])[check]
    losses: np.ndarray = ((aims - guesses) ** 2).sum(axis=1) / aims.var(axis=0).sum()
    return losses

"""Folds that keep each group on one side, and each class's share as far as the groups allow."""

import warnings

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold

MOST_TRIES, MOST_WALKED = 10_000, 100_000
"""`StratifiedGroupKFold` tries each group in each fold, and walks over the rows, in Python."""
MOST_PLACED = 2000


def stratified_group_folds(
    classes: np.ndarray, groups: np.ndarray, count: int, seed: int | None, repeats: int = 1
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Those of `StratifiedGroupKFold`, unless it would be slow, fail or leave a fold empty. No seed, no shuffling.

    It shuffles only groups that tie, so its repeats can all be the same folds.
    """
    groups = np.unique(groups, return_inverse=True)[1]
    quick = (groups.max() + 1) * count <= MOST_TRIES and len(groups) <= MOST_WALKED
    if quick and repeats == 1 and np.bincount(classes).max() >= count:
        splitter = StratifiedGroupKFold(count, shuffle=seed is not None, random_state=seed)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)  # of rare classes, and of many
            folds = list(splitter.split(groups, classes, groups))
        if all(len(check) for _, check in folds):
            return folds
    random = None if seed is None else np.random.RandomState(seed)
    places = [_fold_of_each_group(classes, groups, count, random)[groups] for _ in range(repeats)]
    return [(np.flatnonzero(each != fold), np.flatnonzero(each == fold)) for each in places for fold in range(count)]


def _fold_of_each_group(
    classes: np.ndarray, groups: np.ndarray, count: int, random: np.random.RandomState | None
) -> np.ndarray:
    """Light groups are dealt out like cards. Each heavy one then goes to the fold that has least of its classes."""
    totals, sizes = np.bincount(classes), np.bincount(groups)
    shares = 1 / totals[classes]
    weights = np.bincount(groups, shares)
    luck = np.ones(len(sizes)) if random is None else random.uniform(0.5, 1, len(sizes))
    heavy, light = np.split(np.argsort(-weights * luck, kind="stable"), [MOST_PLACED])

    rarest = np.full(len(sizes), len(totals))
    np.minimum.at(rarest, groups, np.argsort(np.argsort(totals, kind="stable"))[classes])
    folds = np.full(len(sizes), count)  # one past the last, until they are placed
    folds[light[np.lexsort((weights[light], rarest[light]))]] = np.arange(len(light)) % count

    held, own = np.zeros((count + 1, len(totals))), np.zeros((len(heavy) + 1, len(totals)))
    turn = np.full(len(sizes), len(heavy))
    turn[heavy] = np.arange(len(heavy))
    np.add.at(held, (folds[groups], classes), shares)
    np.add.at(own, (turn[groups], classes), shares)
    for group, brings in zip(heavy, own, strict=False):
        folds[group] = np.lexsort((held[:count].sum(axis=1), (held[:count] * brings).sum(axis=1)))[0]
        held[folds[group]] += brings
    return folds

"""Which rows train and which validate. A group stays on one side, and under a time role only the past trains."""

import warnings
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from sklearn import model_selection as ms

from core.errors import FoldwiseError
from core.phrases import counted
from core.recipe.recipe import CrossValidation, Split

Fold = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Structure:
    """What a split must respect, with one value for each row."""

    rows: int
    classes: np.ndarray | None = None
    groups: np.ndarray | None = None
    times: np.ndarray | None = None
    """Ranks: equal times have equal ranks."""

    def of(self, rows: np.ndarray) -> "Structure":
        return Structure(
            len(rows), *(None if each is None else each[rows] for each in (self.classes, self.groups, self.times))
        )


def hold_out(structure: Structure, split: Split, notes: list[str]) -> Fold:
    """The positions of the training rows and of the test rows."""
    everyone = np.arange(structure.rows)
    if split.test_size == 0:
        return everyone, everyone[:0]
    if structure.times is not None:
        order = np.argsort(structure.times, kind="stable")
        cut = structure.times[order[min(int(structure.rows * (1 - split.test_size)), structure.rows - 1)]]
        past = structure.times[order] < max(cut, structure.times.min() + 1)
        return _without_shared_groups(structure, order[past], order[~past], notes)
    if structure.groups is not None:
        _need(len(np.unique(structure.groups)), 3, "group")
        splitter = ms.GroupShuffleSplit(1, test_size=min(split.test_size, 0.66), random_state=split.seed)
        return next(splitter.split(everyone, groups=structure.groups))
    if structure.classes is None:
        return tuple(ms.train_test_split(everyone, test_size=split.test_size, random_state=split.seed))

    alone = np.bincount(structure.classes)[structure.classes] == 1
    rest, classes = everyone[~alone], structure.classes[~alone]
    tested = int(np.ceil(len(rest) * split.test_size))
    stratified = min(tested, len(rest) - tested) >= len(np.unique(classes))
    if not stratified:
        notes.append("There are too few rows to keep the classes' shares in the test set, so it is drawn at random.")
    _need(len(rest), 4, "row")
    train, test = ms.train_test_split(
        rest, test_size=split.test_size, random_state=split.seed, stratify=classes if stratified else None
    )
    return np.concatenate([train, everyone[alone]]), test


def folds_of(structure: Structure, cv: CrossValidation, seed: int, notes: list[str]) -> list[Fold]:
    """For each fold, the positions that train and those that validate."""
    if structure.times is not None:
        return _forward_folds(structure, cv.folds, notes)
    everyone = np.arange(structure.rows)
    shuffling = {"shuffle": cv.shuffle, "random_state": seed if cv.shuffle else None}
    if structure.groups is not None:
        count = _affordable(cv.folds, len(np.unique(structure.groups)), "groups", notes)
        return list(ms.GroupKFold(count, **shuffling).split(everyone, groups=structure.groups))
    if structure.classes is None:
        count = _affordable(cv.folds, structure.rows // 2, "rows", notes)  # R² needs two rows
        return list(ms.KFold(count, **shuffling).split(everyone))
    # Two classes in every fold give each score a meaning. A rarer class is in as many folds as it has rows.
    second, largest = np.sort(np.bincount(structure.classes, minlength=2))[-2:]
    count = _affordable(cv.folds, int(min(max(second, 2), largest)), "rows in the classes", notes)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        return list(ms.StratifiedKFold(count, **shuffling).split(everyone, structure.classes))


def _forward_folds(structure: Structure, wanted: int, notes: list[str]) -> list[Fold]:
    assert structure.times is not None
    order = np.argsort(structure.times, kind="stable")
    times = structure.times[order]
    count = _affordable(wanted, min(len(np.unique(times)), structure.rows // 2) - 1, "different times", notes)
    # Each block starts where TimeSeriesSplit would start it, moved back so that equal times stay together.
    starts = [block[0] for _, block in ms.TimeSeriesSplit(count).split(times)]
    edges = [*sorted(set(np.searchsorted(times, times[starts]).tolist()) - {0}), structure.rows]
    if len(edges) - 1 < count:
        _affordable(count, len(edges) - 1, "different times", notes)
    return [_without_shared_groups(structure, order[:a], order[a:b], notes) for a, b in pairwise(edges)]


def _without_shared_groups(structure: Structure, past: np.ndarray, later: np.ndarray, notes: list[str]) -> Fold:
    if not len(later):
        raise FoldwiseError("All rows have the same time, so none is later. Take the time role off that column.")
    if structure.groups is None:
        return past, later
    past = past[~np.isin(structure.groups[past], structure.groups[later])]
    if len(past) < 2:
        raise FoldwiseError(
            "Every group in the earlier rows also appears later, so no split can respect both the group and the time. "
            "Keep one of the two roles."
        )
    notes.append("With both a group and a time role, earlier rows of a group that is tested are left out of training.")
    return past, later


def _affordable(wanted: int, most: int, what: str, notes: list[str]) -> int:
    if most < 2:
        raise FoldwiseError(f"There are too few {what} to cross-validate. Add data, or hold out less for the test.")
    if most < wanted:
        notes.append(f"There are too few {what} for {wanted} folds, so {most} were used.")
    return min(wanted, most)


def _need(found: int, least: int, noun: str) -> None:
    if found < least:
        raise FoldwiseError(f"{counted(found, noun)} cannot be split for training and testing; {least} is the least.")

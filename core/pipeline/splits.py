"""Which rows train and which validate. A group stays on one side, and under a time role only the past trains."""

import warnings
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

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
    """Days, or the time column's own numbers."""
    gap: float = 0

    @property
    def governed(self) -> bool:
        return self.groups is not None or self.times is not None

    def of(self, rows: np.ndarray, copies_as_groups: bool = False) -> "Structure":
        """Where `rows` repeats a row, as the bootstrap does, its copies can be made to stay on one side."""
        classes, groups, times = (
            None if each is None else each[rows] for each in (self.classes, self.groups, self.times)
        )
        if copies_as_groups and not self.governed and len(rows) and np.bincount(rows).max() > 1:
            groups = rows
        return Structure(len(rows), classes, groups, times, self.gap)


def hold_out(structure: Structure, split: Split, notes: list[str]) -> Fold:
    """The positions of the training rows and of the test rows."""
    everyone = np.arange(structure.rows)
    if split.test_size == 0:
        return everyone, everyone[:0]
    if structure.times is not None:
        order = np.argsort(structure.times, kind="stable")
        cut = structure.times[order[min(int(structure.rows * (1 - split.test_size)), structure.rows - 1)]]
        past = (structure.times[order] < cut) | (structure.times[order] == structure.times.min())
        return _kept_apart(structure, order[past], order[~past], notes)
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
    # One generator for all repeats, as in RepeatedKFold.
    shuffle = cv.shuffle or cv.repeats > 1
    shuffling = {"shuffle": shuffle, "random_state": np.random.RandomState(seed) if shuffle else None}

    def repeated(splitter: Any, count: int, **by: Any) -> list[Fold]:
        return [fold for _ in range(cv.repeats) for fold in splitter(count, **shuffling).split(everyone, **by)]

    if structure.groups is not None:
        count = _affordable(cv.folds, len(np.unique(structure.groups)), "groups", notes)
        return repeated(ms.GroupKFold, count, groups=structure.groups)
    if structure.classes is None or not cv.stratify:
        count = _affordable(cv.folds, structure.rows // 2, "rows", notes)  # R² needs two rows
        return repeated(ms.KFold, count)
    # Two classes in every fold give each score a meaning. A rarer class is in as many folds as it has rows.
    second, largest = np.sort(np.bincount(structure.classes, minlength=2))[-2:]
    count = _affordable(cv.folds, int(min(max(second, 2), largest)), "rows in the classes", notes)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        return repeated(ms.StratifiedKFold, count, y=structure.classes)


def inner_folds(structure: Structure, count: int, seed: int) -> list[Fold]:
    """For a step or a calibration that validates within its own training rows. It keeps no gap, for want of rows."""
    return folds_of(replace(structure, gap=0), CrossValidation(folds=count), seed, [])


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
    return [_kept_apart(structure, order[:a], order[a:b], notes) for a, b in pairwise(edges)]


def _kept_apart(structure: Structure, past: np.ndarray, later: np.ndarray, notes: list[str]) -> Fold:
    if not len(later):
        raise FoldwiseError("All rows have the same time, so none is later. Take the time role off that column.")
    if structure.gap and structure.times is not None:
        past = past[structure.times[past] < structure.times[later].min() - structure.gap]
        if len(past) < 2:
            raise FoldwiseError("The gap leaves no earlier rows to train on. Shorten it, or use fewer folds.")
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
        raise FoldwiseError(
            f"There are too few {what} to cross-validate. Add data, hold out less for the test, or take off any group "
            "or time role."
        )
    if most < wanted:
        notes.append(f"There are too few {what} for {wanted} folds, so {most} were used.")
    return min(wanted, most)


def _need(found: int, least: int, noun: str) -> None:
    if found < least:
        raise FoldwiseError(f"{counted(found, noun)} cannot be split for training and testing; {least} is the least.")

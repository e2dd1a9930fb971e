"""Which rows train and which validate, with a note or a refusal where the rows do not allow what was asked."""

from dataclasses import replace

import numpy as np
from sklearn.model_selection import GroupShuffleSplit, train_test_split

from core.errors import FoldwiseError
from core.phrases import counted
from core.portable.folds import Structure, cut_folds, most_folds
from core.portable.group_folds import stratified_group_folds
from core.portable.rare_classes import can_stratify, hold_out_classes
from core.portable.time_splits import forward_folds, hold_out_latest, kept_apart
from core.recipe.recipe import CrossValidation, Split

Fold = tuple[np.ndarray, np.ndarray]


def group_hold_out(split: Split) -> GroupShuffleSplit:
    return GroupShuffleSplit(1, test_size=min(split.test_size, 0.66), random_state=split.seed)


def hold_out(structure: Structure, split: Split, notes: list[str]) -> Fold:
    """The positions of the training rows and of the test rows."""
    everyone = np.arange(structure.rows)
    if split.test_size == 0:
        return everyone, everyone[:0]
    if structure.times is not None:
        return _kept_apart(structure, *hold_out_latest(structure.times, split.test_size), notes)
    if structure.groups is not None:
        _need(len(np.unique(structure.groups)), 3, "group")
        return next(group_hold_out(split).split(everyone, groups=structure.groups))
    if structure.classes is None:
        return tuple(train_test_split(everyone, test_size=split.test_size, random_state=split.seed))
    if not can_stratify(structure.classes, split.test_size):
        notes.append("There are too few rows to keep the classes' shares in the test set, so it is drawn at random.")
    sizes = np.bincount(structure.classes)
    _need(int(sizes[sizes > 1].sum()), 4, "row")
    return hold_out_classes(structure.classes, split.test_size, split.seed)


def is_stratified(structure: Structure, cv: CrossValidation) -> bool:
    """Whether k folds keep each class's share."""
    possible = structure.classes is not None and structure.times is None
    return possible and cv.stratify and (structure.groups is None or cv.stratify_groups)


def folds_of(structure: Structure, cv: CrossValidation, seed: int, notes: list[str]) -> list[Fold]:
    """For each fold, the positions that train and those that validate."""
    most = most_folds(structure, cv.stratify)
    if structure.times is not None:
        count = _affordable(cv.folds, most, "different times", notes)
        folds = forward_folds(structure.times, count)
        _affordable(count, len(folds), "different times", notes)
        return [_kept_apart(structure, *fold, notes) for fold in folds]
    what = "rows in the classes" if structure.classes is not None and cv.stratify else "rows"
    count = _affordable(cv.folds, most, what if structure.groups is None else "groups", notes)
    if structure.classes is not None and structure.groups is not None and is_stratified(structure, cv):
        shuffling = seed if cv.shuffle or cv.repeats > 1 else None
        return stratified_group_folds(structure.classes, structure.groups, count, shuffling, cv.repeats)
    return cut_folds(structure, count, seed, cv.shuffle, cv.stratify, cv.repeats)


def inner_folds(structure: Structure, count: int, seed: int) -> list[Fold]:
    """For a step or a calibration that validates within its own training rows. It keeps no gap, for want of rows."""
    return folds_of(replace(structure, gap=0), CrossValidation(folds=count), seed, [])


def _kept_apart(structure: Structure, past: np.ndarray, later: np.ndarray, notes: list[str]) -> Fold:
    assert structure.times is not None
    if not len(later):
        raise FoldwiseError("All rows have the same time, so none is later. Take the time role off that column.")
    past, later = kept_apart(past, later, structure.times, structure.gap)
    if structure.gap and len(past) < 2:
        raise FoldwiseError("The gap leaves no earlier rows to train on. Shorten it, or use fewer folds.")
    if structure.groups is None:
        return past, later
    past, later = kept_apart(past, later, structure.times, 0, structure.groups)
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

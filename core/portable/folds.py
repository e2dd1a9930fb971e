"""Folds that suit the rows: as many as they allow, with a group on one side and only the past in training."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.model_selection import GroupKFold, KFold, StratifiedKFold

from core.portable.time_splits import forward_folds, kept_apart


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


def most_folds(structure: Structure, stratify: bool = True) -> int:
    if structure.times is not None:
        return min(len(np.unique(structure.times)), structure.rows // 2) - 1
    if structure.groups is not None:
        return len(np.unique(structure.groups))
    if structure.classes is None or not stratify:
        return structure.rows // 2  # R² needs two rows
    # Two classes in every fold give each score a meaning. A rarer class is in as many folds as it has rows.
    second, largest = np.sort(np.bincount(structure.classes, minlength=2))[-2:]
    return int(min(max(second, 2), largest))


def cut_folds(
    structure: Structure, wanted: int, seed: int, shuffle: bool = True, stratify: bool = True, repeats: int = 1
) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each fold, the positions that train and those that validate."""
    count, everyone = min(wanted, most_folds(structure, stratify)), np.arange(structure.rows)
    if structure.times is not None:
        folds = forward_folds(structure.times, count)
        return [kept_apart(*fold, structure.times, structure.gap, structure.groups) for fold in folds]
    kind: Any = StratifiedKFold if stratify and structure.classes is not None else KFold
    kind = kind if structure.groups is None else GroupKFold
    # One generator for all repeats, as in RepeatedKFold.
    random = np.random.RandomState(seed) if shuffle or repeats > 1 else None
    splitter = kind(count, shuffle=random is not None, random_state=random)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        return [fold for _ in range(repeats) for fold in splitter.split(everyone, structure.classes, structure.groups)]

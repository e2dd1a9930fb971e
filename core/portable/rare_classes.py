"""Holding out test rows where a class may be too small to stratify by."""

from typing import Any

import numpy as np
from sklearn.model_selection import train_test_split


def can_stratify(classes: np.ndarray, test_size: float) -> bool:
    """Whether both sides have room for each class of more than one row."""
    sizes = np.bincount(classes)
    rows = sizes[sizes > 1].sum()
    tested = np.ceil(rows * test_size)
    return bool(min(tested, rows - tested) >= (sizes > 1).sum())


def hold_out_classes(y: Any, test_size: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Stratified if it can be. A class of one row trains."""
    classes = np.unique(y, return_inverse=True)[1]
    alone = np.bincount(classes)[classes] == 1
    stratify = classes[~alone] if can_stratify(classes, test_size) else None
    train, test = train_test_split(np.flatnonzero(~alone), test_size=test_size, random_state=seed, stratify=stratify)
    return np.concatenate([train, np.flatnonzero(alone)]), test

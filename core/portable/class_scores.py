"""A classifier's scores, with a column for each class."""

from typing import Any

import numpy as np


def has_classes(model: Any) -> bool:
    return len(getattr(model, "classes_", ())) > 0  # CatBoost's regressor has an empty list


def class_scores(model: Any, X: Any, classes: Any = None, prefer: str = "predict_proba") -> np.ndarray:
    """Probabilities or decision scores, for the sorted `classes` or the model's own. One it lacks scores lowest."""
    method = next(name for name in (prefer, "predict_proba", "decision_function") if hasattr(model, name))
    known = getattr(model, method)(X)
    known = np.column_stack([-known, known]) if known.ndim == 1 else known
    if classes is None:
        return known
    scores = np.full((len(known), len(classes)), min(0, known.min()), dtype=float)
    scores[:, np.searchsorted(classes, model.classes_)] = known
    return scores

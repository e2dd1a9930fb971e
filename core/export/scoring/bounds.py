"""The columns that say how sure an answer is."""

import json

import numpy as np
import pandas as pd

from core.errors import FoldwiseError
from core.evaluation.sureness.calibration import check_level, doubts
from core.export.shipped import Shipped

BETWEEN = " | "


def check_interval(model: Shipped, level: float) -> None:
    """Raises, before any row is read, if this bundle cannot give this level."""
    check_level(level)
    if model.schema.target is None or model.schema.outputs is not None:
        raise FoldwiseError(
            "This bundle has no model, so it has no intervals. Fit one with a target and a model, or ask for none."
        )
    model.calibration.check(level)


def bounds(model: Shipped, features: pd.DataFrame, answers: pd.DataFrame, level: float) -> pd.DataFrame:
    """`lower` and `upper` for a number, or `possible` for classes, with the index of `answers`."""
    calibration, predicted = model.calibration, answers["prediction"].to_numpy()
    if calibration.width:
        lower, upper = calibration.interval(features, predicted.astype(float), level)
        return pd.DataFrame({"lower": lower, "upper": upper}, answers.index)
    classes, probabilities = model.pipeline.classes_, hasattr(model.pipeline, "predict_proba")
    scores = answers[[f"{'probability' if probabilities else 'score'}_{label}" for label in classes]].to_numpy(float)
    found = doubts(scores, pd.Index(classes).get_indexer(predicted), probabilities)
    order = np.argsort(-scores, axis=1, kind="stable")
    inside = np.take_along_axis(calibration.possible(found, level), order, axis=1)
    sets, which = np.unique(np.where(inside, order, -1), axis=0, return_inverse=True)
    labels = [_written(str(label)) for label in classes]
    texts = np.array([BETWEEN.join(labels[i] for i in each if i >= 0) for each in sets], dtype=object)
    return pd.DataFrame({"possible": texts[which.ravel()]}, answers.index, dtype="str")


def _written(label: str) -> str:
    """In double quotes, as in JSON, if it could be taken for several labels or for a quoted one."""
    return json.dumps(label, ensure_ascii=False) if BETWEEN in f" {label} " or label.startswith('"') else label

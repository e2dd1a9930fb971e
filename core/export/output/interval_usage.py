"""The lines of a bundle's README that get intervals or sets of classes out of `intervals.json`, without Foldwise."""

from sklearn.pipeline import Pipeline

from core.evaluation.sureness.calibration import USUAL_LEVEL, Calibration
from core.evaluation.sureness.width import LEAST_UNIT
from core.pipeline.dataset import Dataset

_START = """\
import json

import numpy as np

with open("intervals.json", encoding="utf-8") as file:
    sure = json.load(file)
level = {level}  # {highest} at most
"""
_WIDTH = """\
features, width = pipeline[:{front}].transform(rows), sure["width"]
log_size = np.full(len(rows), width["base"])
"""
_IN_PROPORTION = f"""\
log_size += np.log(np.maximum(predictions + width["shift"], {LEAST_UNIT}))
"""
_PREDICTION = """\
log_size += np.interp(predictions, width["prediction"]["knots"], width["prediction"]["effects"])
"""
_NUMBERS = """\
for name, term in width["numbers"].items():
    x = features[name].to_numpy()
{dates}\
    log_size += np.where(np.isnan(x), term["gap"], np.interp(x, term["knots"], term["effects"]))
"""
_DATES = """\
    x = (x - np.datetime64(0, "s")) / np.timedelta64(1, "D") if x.dtype.kind == "M" else x
"""
_CATEGORIES = """\
for name, term in width["categories"].items():
    log_size += [term["gap"] if pd.isna(x) else term["effects"].get(x, term["other"]) for x in features[name]]
"""
_BOUNDS = """\
zero = np.interp(0, sure["scores"], sure["shares"])
below = np.clip((1 - level) / 2, zero - level, zero)
low, high = np.interp([below, below + level], sure["shares"], sure["scores"])
lower, upper = predictions + min(low, 0){size}, predictions + max(high, 0){size}
"""
_FROM_ZERO = """\
high = max(np.interp(level, sure["shares"], sure["scores"]), 0)
lower, upper = np.minimum(predictions, 0), (predictions + high{size}).clip(0)  # 0 is common at any prediction
"""
_FLOOR = """\
lower, upper = np.minimum(lower.clip(0), predictions), upper.clip(0)  # no training row was negative
"""
_OF_PROBABILITIES = """\
doubts = 1 - pipeline.predict_proba(rows)
"""
_OF_SCORES = """\
scores = pipeline.decision_function(rows)
scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
doubts = scores.max(axis=1, keepdims=True) - scores
"""
_SETS = """\
inside = (doubts <= np.interp(level, sure["shares"], sure["scores"])) | (predictions[:, None] == pipeline.classes_)
possible = pd.DataFrame(inside, columns=pipeline.classes_)
"""


def interval_usage(calibration: Calibration, pipeline: Pipeline, dataset: Dataset) -> str:
    """It follows `usage`, and has only the lines that this calibration needs."""
    lines = [_START.format(level=min(USUAL_LEVEL, calibration.highest), highest=calibration.highest)]
    if (width := calibration.width) is None:
        return "".join([*lines, _OF_PROBABILITIES if hasattr(pipeline, "predict_proba") else _OF_SCORES, _SETS])
    if uneven := bool(width.prediction or width.columns or width.shift is not None):
        names = list(pipeline.named_steps)
        lines.append(_WIDTH.format(front=names.index("features" if "features" in names else "front") + 1))
    if width.shift is not None:
        lines.append(_IN_PROPORTION)
    if width.prediction:
        lines.append(_PREDICTION)
    if width.numbers:
        dated = any(dataset.types[name] == "datetime" for name in width.numbers)
        lines.append(_NUMBERS.format(dates=_DATES if dated else ""))
    if width.categories:
        lines.append(_CATEGORIES)
    size = " * np.exp(log_size)" if uneven else ""
    if calibration.from_zero:
        return "".join([*lines, _FROM_ZERO.format(size=size)])
    lines.append(_BOUNDS.format(size=size))
    return "".join(lines if calibration.floor is None else [*lines, _FLOOR])

"""Where a model does badly: the worst rows, and the score within each level of a column."""

import numpy as np
import pandas as pd

from core.evaluation.metrics import METRICS
from core.evaluation.predictions import Predictions
from core.evaluation.ranking import GroupedAuc, auc_within
from core.evaluation.scoring import Scoring
from core.explore.levels import levels_of
from core.pipeline.dataset import Dataset

MOST_ROWS = 100


def answers(predictions: Predictions, dataset: Dataset) -> pd.DataFrame:
    """Under each row's number in the file: what it is, what was predicted, and each class's score."""
    target = dataset.needing_target()
    found = {"actual": target.labels(predictions.actual), "prediction": target.labels(predictions.predicted)}
    if predictions.scores is not None:
        word = "probability" if predictions.probabilities else "score"
        found |= {f"{word}_{name}": each for name, each in zip(target.classes, predictions.scores.T, strict=True)}
    return pd.DataFrame(found, pd.Index(dataset.table.frame.index[predictions.rows] + 1, name="row"))


def worst(predictions: Predictions) -> Predictions:
    """The largest misses, or the rows whose own class trails the others by most."""
    if predictions.scores is None:
        badness = np.abs(predictions.actual - predictions.predicted)
    else:
        own = predictions.actual[:, None] == np.arange(predictions.scores.shape[1])
        badness = np.where(own, -np.inf, predictions.scores).max(axis=1) - predictions.scores[own]
    return predictions.taking(np.argsort(-badness, kind="stable")[:MOST_ROWS])


def by_segment(predictions: Predictions, dataset: Dataset, column: str, metric: str) -> pd.DataFrame:
    """Numbers are cut into ranges and dates into periods, and rare levels are pooled."""
    levels, target = levels_of(dataset.table.column(column).iloc[predictions.rows]), dataset.needing_target()
    parts = {name: predictions.taking(levels.codes == code) for code, name in enumerate(levels.names)}
    return pd.DataFrame(
        {"segment": name, "rows": len(part.rows)}
        | ({} if part.weights is None else {"weight": part.weights.sum()})
        | {"score": float(METRICS[metric].compute(Scoring(part, target)))}
        for name, part in parts.items()
        if len(part.rows)
    ).replace({"score": np.inf}, np.nan)


def grouped_auc(predictions: Predictions, dataset: Dataset, column: str) -> GroupedAuc:
    positive = dataset.needing_target().positive
    assert predictions.scores is not None
    groups = pd.factorize(dataset.table.column(column).iloc[predictions.rows])[0]
    return auc_within(predictions.actual == positive, predictions.scores[:, positive], groups, predictions.weights)

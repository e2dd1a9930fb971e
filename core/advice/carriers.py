"""The few columns that carry a model. Shuffling misses one that has many twins, so the predictions are read as well."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.advice.sample import as_numbers, blocks, explained
from core.advice.scores import deciding_metric, no_signal
from core.evaluation.evaluate import Evaluation
from core.evaluation.importance import importances
from core.models.catalog import MODELS, chosen_model
from core.pipeline.dataset import Dataset
from core.recipe.recipe import Model

REAL_SHARE = 0.1
MOST_CARRIERS = 10
_ROWS_READ, _MOST_BLOCKS = 5000, 20


@dataclass(frozen=True)
class Carrier:
    column: str
    share: float
    """Of the gain over the baseline, that shuffling it loses."""
    sure: bool = True
    """If not, only a fit without it can tell: its weight may merely cancel that of a collinear column."""


def carriers(dataset: Dataset, evaluation: Evaluation, model: Model | None) -> list[Carrier]:
    """From an evaluation with importances, the surest first. A model with no signal has none."""
    metric, model = deciding_metric(evaluation.target), chosen_model(model, evaluation.target.task)
    gain = evaluation.cv(metric).mean - evaluation.baseline(metric).mean
    if not (gain > 0 and evaluation.shuffled) or any(no_signal(evaluation, model)):
        return []
    losses = importances(evaluation.shuffled, metric).set_index("column")["loss"] / gain
    used = [name for name in dataset.types if name in losses and _is_used(evaluation, name)]
    predictions = evaluation.out_of_fold()
    predictions = predictions.taking(slice(None, None, -(-len(predictions.rows) // _ROWS_READ)))
    predicted = predictions.predicted[:, None] if predictions.scores is None else predictions.scores
    centred, frame = predicted - predicted.mean(axis=0), dataset.table.frame[used].iloc[predictions.rows]
    codes = {name: _codes(frame[name]) for name in used}
    found = {name: Carrier(name, losses[name]) for name in _followed(codes, centred)}
    for name in (name for name in losses.index[losses >= REAL_SHARE] if name in codes and name not in found):
        sure = not MODELS[model.kind].linear or explained(codes[name], centred) >= REAL_SHARE
        found[name] = Carrier(name, losses[name], sure)
    return sorted(found.values(), key=lambda each: not each.sure)[:MOST_CARRIERS]


def _is_used(evaluation: Evaluation, name: str) -> bool:
    """Shuffling a column that a step drops, or that no tree splits on, changes no score at all."""
    return any(
        abs(score - fold.intact[metric]) > 1e-9 * abs(score)
        for fold in evaluation.shuffled
        for scores in fold.columns[name]
        for metric, score in scores.items()
    )


def _followed(codes: Mapping[str, np.ndarray], centred: np.ndarray) -> Iterator[str]:
    """The column that explains most of the predictions, then the one for most of what is left, and so on."""
    rest, left, total = dict(codes), centred, (centred**2).sum()
    while rest and 0 < total < np.inf:
        unexplained = float((left**2).sum() / total)
        shares = {name: explained(each, left) * unexplained for name, each in rest.items()}
        if not shares[best := max(shares, key=shares.__getitem__)] >= REAL_SHARE:
            return
        yield best
        left = left - pd.DataFrame(left).groupby(rest.pop(best)).transform("mean").to_numpy()


def _codes(column: pd.Series) -> np.ndarray:
    """Few values each have their own code. Of many levels, the rare ones share one."""
    count = int(np.clip(len(column) // 10, 2, _MOST_BLOCKS))
    codes, values = pd.factorize(column, use_na_sentinel=False)
    if len(values) <= count:
        return codes
    if column.dtype.kind in "fM":
        return blocks(as_numbers(column), count)
    return np.minimum(np.argsort(np.argsort(-np.bincount(codes), kind="stable"))[codes], len(column) // 10)

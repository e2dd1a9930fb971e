"""From an evaluation's out-of-fold predictions to a calibration, with no more fits of the model."""

from collections.abc import Collection
from functools import cached_property

import numpy as np
import pandas as pd

from core.evaluation.evaluate import Evaluation
from core.evaluation.predictions import Predictions
from core.evaluation.sureness.calibration import Calibration, doubts
from core.evaluation.sureness.sizing import Sizing
from core.evaluation.sureness.width import Width
from core.pipeline.dataset import Dataset

PARTS = 5
_MOST_COLUMNS = 500
_MOST_CELLS, _SAMPLE = 500_000, (2000, 20_000)
"""More rows than these would hardly move a bound."""


class HeldOut:
    """The out-of-fold rows, in a few parts that keep groups together and times in order."""

    def __init__(self, evaluation: Evaluation, dataset: Dataset) -> None:
        self.dataset, self.target = dataset, evaluation.target
        self._columns = [name for name, type in dataset.types.items() if type != "text"][:_MOST_COLUMNS]
        found, parts = evaluation.out_of_fold(), _parts(evaluation, dataset)
        most = _SAMPLE[1] * 5 if self.target.classes else np.clip(_MOST_CELLS // (len(self._columns) + 1), *_SAMPLE)
        self.sampled = bool(len(parts) > most)
        kept = np.flatnonzero(np.isfinite(found.predicted))
        if self.sampled:
            kept = np.sort(np.random.default_rng(dataset.schema.seed).choice(kept, most, replace=False))
        self.predictions, self.parts = found.taking(kept), np.unique(parts[kept], return_inverse=True)[1]
        self.weights = self.weights_of(self.predictions)

    def weights_of(self, predictions: Predictions) -> np.ndarray:
        weights = self.target.weights_of(predictions.rows)
        return np.ones(len(predictions.rows)) if weights is None else weights / weights.max()

    @cached_property
    def calibration(self) -> Calibration:
        """From all parts, for new rows."""
        return self._calibrated((), None if self.target.classes else self.sizing.width())

    @cached_property
    def fair(self) -> dict[int, tuple[Calibration, list[int]]]:
        """For each part, a calibration from the others, or under a time role the earlier ones; and those left out."""
        count, timed = self.parts.max() + 1, self.dataset.structure.times is not None
        left_out = {part: list(range(part, count)) if timed else [part] for part in range(count)}
        width = None if self.target.classes else Width()
        return {part: (self._calibrated(out, width), out) for part, out in left_out.items() if len(out) < count}

    @cached_property
    def sizing(self) -> Sizing:
        found = self.predictions
        features = self.dataset.table.frame[self._columns].iloc[found.rows]
        return Sizing(features, found.predicted, found.actual - found.predicted, self.weights, self.parts)

    def _calibrated(self, without: Collection[int], width: Width | None) -> Calibration:
        found, kept = self.predictions, ~np.isin(self.parts, list(without))
        if found.scores is not None:
            return Calibration.of(self._doubts[kept], self.weights[kept])
        sizes = np.ones(len(kept))
        for part in np.unique(self.parts[kept]).tolist():
            sizes[self.parts == part] = self.sizing.sizes(part, without)
        negative = (self.target.y[self.dataset.train] < 0).sum() > (found.actual[~kept] < 0).sum()
        scores = (found.actual - found.predicted) / sizes
        return Calibration.of(scores[kept], self.weights[kept], width, None if negative else 0)

    @cached_property
    def _doubts(self) -> np.ndarray:
        found = self.predictions
        assert found.scores is not None
        return doubts(found.scores, found.predicted, found.probabilities)[np.arange(len(found.rows)), found.actual]


def _parts(evaluation: Evaluation, dataset: Dataset) -> np.ndarray:
    """For each out-of-fold row: its fold, with many folds merged. Too few folds are cut anew."""
    rows, folds, structure = evaluation.out_of_fold().rows, evaluation.folds, dataset.structure
    if len(folds) > 2:
        pooled = np.concatenate([fold.predictions.rows for fold in folds])
        numbers = np.repeat(np.arange(len(folds)), [len(fold.predictions.rows) for fold in folds])
        numbers = numbers[~pd.Series(pooled).duplicated().to_numpy()]
        return numbers % PARTS if structure.times is None else numbers * PARTS // len(folds)
    if structure.times is not None:
        return np.searchsorted(np.sort(times := structure.times[rows]), times) * PARTS // len(rows)
    units = np.unique(rows if structure.groups is None else structure.groups[rows], return_inverse=True)[1]
    return np.random.default_rng(dataset.schema.seed).permutation(units.max() + 1)[units] % PARTS

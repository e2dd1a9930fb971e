"""From an evaluation's out-of-fold predictions to a calibration, with no more fits of the model."""

from collections.abc import Collection
from functools import cached_property

import numpy as np

from core.evaluation.evaluate import Evaluation
from core.evaluation.sureness.calibration import Calibration, doubts
from core.evaluation.sureness.sizing import Sizing
from core.evaluation.sureness.width import Width
from core.pipeline.dataset import Dataset

PARTS = 5
_MOST_COLUMNS = 500
_COMMON = 0.1
_SHIFTS: dict[str | None, float] = {"log": 0, "log1p": 1}
_MOST_CELLS, _ROWS_FOR_NUMBERS, _ROWS_FOR_CLASSES = 1_000_000, (2000, 20_000), (20_000, 100_000)
"""Past these the rows are sampled, as more would hardly move a bound. A cell is a row's column, or its class."""


class HeldOut:
    """The out-of-fold rows, in a few parts that keep groups together and times in order."""

    def __init__(self, evaluation: Evaluation, dataset: Dataset) -> None:
        self._dataset, self._target = dataset, evaluation.target
        self._shift = 0 if evaluation.yardstick.own == "gamma_deviance" else _SHIFTS.get(evaluation.transform)
        self._columns = [name for name, type in dataset.types.items() if type != "text"][:_MOST_COLUMNS]
        found, parts = evaluation.out_of_fold(), _parts(evaluation, dataset)
        if classes := len(self._target.classes):
            most = np.clip(_MOST_CELLS // classes, *_ROWS_FOR_CLASSES)
        else:
            most = np.clip(_MOST_CELLS // (len(self._columns) + 1), *_ROWS_FOR_NUMBERS)
        kept = np.flatnonzero(np.isfinite(found.predicted))
        self.sampled = bool(len(kept) > most)
        if self.sampled:
            kept = np.sort(np.random.default_rng(dataset.schema.seed).choice(kept, most, replace=False))
        self.predictions, self.parts = found.taking(kept), np.unique(parts[kept], return_inverse=True)[1]
        self._weights = weights_of(dataset, self.predictions.rows)

    def calibration(self) -> Calibration:
        """From all parts, for new rows."""
        return self._calibrated((), None if self._target.classes else self._sizing.width())

    def fair_to(self, part: int) -> tuple[Calibration, np.ndarray | None] | None:
        """A calibration from the other parts, or under a time role the earlier ones, and the widths of its rows."""
        count = self.parts.max() + 1
        without = [part] if self._dataset.structure.times is None else range(part, count)
        if len(without) == count:
            return None
        if self._target.classes:
            return self._calibrated(without, None), None
        return self._calibrated(without, Width()), self._sizing.sizes(without)[self.parts == part]

    @cached_property
    def _sizing(self) -> Sizing:
        found = self.predictions
        features = self._dataset.table.frame[self._columns].iloc[found.rows]
        return Sizing(features, found.predicted, found.actual - found.predicted, self._weights, self.parts, self._shift)

    def _calibrated(self, without: Collection[int], width: Width | None) -> Calibration:
        """Each row's width is learned from other parts, so that its miss is as large beside it as a new row's is."""
        found, kept = self.predictions, ~np.isin(self.parts, list(without))
        if found.scores is not None:
            return Calibration.of(self._doubts[kept], self._weights[kept])
        negative = (self._target.y[self._dataset.train] < 0).sum() > (found.actual[~kept] < 0).sum()
        scores = (found.actual - found.predicted) / self._sizing.sizes(without)
        highest = kept & (found.predicted >= np.quantile(found.predicted[kept], 0.8))
        from_zero = not negative and np.mean(found.actual[highest] == 0) > _COMMON
        return Calibration.of(scores[kept], self._weights[kept], width, None if negative else 0, bool(from_zero))

    @cached_property
    def _doubts(self) -> np.ndarray:
        found = self.predictions
        assert found.scores is not None
        return doubts(found.scores, found.predicted, found.probabilities)[np.arange(len(found.rows)), found.actual]


def weights_of(dataset: Dataset, rows: np.ndarray) -> np.ndarray:
    weights = dataset.needing_target().weights_of(rows)
    return np.ones(len(rows)) if weights is None else weights / weights.max()


def _parts(evaluation: Evaluation, dataset: Dataset) -> np.ndarray:
    """For each out-of-fold row: its fold, with many folds merged. Too few folds are cut anew."""
    rows, folds, structure = evaluation.out_of_fold().rows, evaluation.folds, dataset.structure
    if len(folds) > 2:
        numbers = np.zeros(dataset.table.rows, int)
        for number in reversed(range(len(folds))):  # a row that is held out several times counts in the first
            numbers[folds[number].predictions.rows] = number
        return numbers[rows] % PARTS if structure.times is None else numbers[rows] * PARTS // len(folds)
    if structure.times is not None:
        return periods(structure.times[rows], PARTS)
    units = np.unique(rows if structure.groups is None else structure.groups[rows], return_inverse=True)[1]
    return np.random.default_rng(dataset.schema.seed).permutation(units.max() + 1)[units] % PARTS


def periods(times: np.ndarray, count: int) -> np.ndarray:
    """With about as many rows in each, and the rows of one time in the same."""
    return np.searchsorted(np.sort(times), times) * count // len(times)

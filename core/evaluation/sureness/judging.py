"""An evaluation's calibration, and its trial on the out-of-fold rows and on the test rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from core.evaluation.evaluate import Evaluation
from core.evaluation.predictions import Predictions
from core.evaluation.sureness.calibration import USUAL_LEVEL, Calibration, doubts
from core.evaluation.sureness.coverage import Judged
from core.evaluation.sureness.held_out import HeldOut, periods, weights_of
from core.pipeline.dataset import Dataset

_PERIODS = 20


@dataclass(frozen=True, repr=False)
class Trial:
    """Some rows, and a calibration that they had no part in."""

    calibration: Calibration
    predictions: Predictions
    widths: np.ndarray | None

    def bounds(self, level: float) -> np.ndarray:
        found = self.predictions
        if found.scores is not None:
            return self.calibration.possible(doubts(found.scores, found.predicted, found.probabilities), level)
        assert self.widths is not None
        return np.column_stack(self.calibration.around(found.predicted, self.widths, level))


@dataclass(frozen=True, repr=False)
class Sureness:
    calibration: Calibration
    """The one that a bundle gets."""
    folds: tuple[Trial, ...]
    test: Trial | None
    sample: int | None
    """How many of the out-of-fold rows were used, if not all."""

    def judged(self, dataset: Dataset, level: float, on_test: bool = False) -> Judged | None:
        """None if the rows are too few for this level."""
        trials = [each for each in ([self.test] if on_test else self.folds) if each and each.calibration.allows(level)]
        if not trials:
            return None
        found = Predictions.pooled([each.predictions for each in trials])
        bounds = np.concatenate([each.bounds(level) for each in trials])
        return Judged(level, found, weights_of(dataset, found.rows), _clusters(dataset, found.rows), bounds=bounds)

    def to_data(self, dataset: Dataset) -> dict[str, Any]:
        """For `metrics.json`."""
        judged = {name: self.judged(dataset, USUAL_LEVEL, on_test=name == "test") for name in ("cv", "test")}
        reached = {name: each and each.overall.to_data() for name, each in judged.items()}
        return {"level": USUAL_LEVEL, "highest_level": self.calibration.highest, **reached}


def sureness(evaluation: Evaluation, dataset: Dataset) -> Sureness:
    held_out = HeldOut(evaluation, dataset)
    calibration, folds, test = held_out.calibration(), [], None
    for part in range(held_out.parts.max() + 1):
        if fair := held_out.fair_to(part):
            folds.append(Trial(fair[0], held_out.predictions.taking(held_out.parts == part), fair[1]))
    if evaluation.test:
        found, width = evaluation.test.predictions, calibration.width
        test = Trial(calibration, found, width.of(dataset.X(found.rows), found.predicted) if width else None)
    return Sureness(calibration, tuple(folds), test, len(held_out.parts) if held_out.sampled else None)


def _clusters(dataset: Dataset, rows: np.ndarray) -> np.ndarray:
    structure = dataset.structure
    if structure.groups is not None:
        return structure.groups[rows]
    return rows if structure.times is None else periods(structure.times[rows], _PERIODS)

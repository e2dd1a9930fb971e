"""What the evaluation charts show, from predictions alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.metrics import auc

from core.evaluation.predictions import Predictions
from core.evaluation.scoring import Scoring
from core.evaluation.weighing import quantiles
from core.explore.thinning import thinned
from core.phrases import counted, percent, quoted
from core.pipeline.target import Target
from core.portable.ranking import Ranking

MOST_CURVES = 10
_Drawn = tuple[np.ndarray, np.ndarray, float]


@dataclass(frozen=True)
class Curve:
    name: str
    x: np.ndarray
    y: np.ndarray
    area: float
    chance: float
    """The class's share of the rows."""


@dataclass(frozen=True)
class Confusion:
    names: tuple[str, ...]
    counts: np.ndarray
    """Of rows, or sums of their weights."""

    @property
    def weighted(self) -> bool:
        return self.counts.dtype.kind == "f"

    def written(self, amount: float) -> str:
        """Every cell has the same decimals: enough for four digits of the total."""
        decimals = max(3 - int(np.floor(np.log10(self.counts.sum()))), 0) if self.weighted else 0
        return f"{amount:,.{decimals}f}"

    @property
    def sentence(self) -> str:
        wrong = self.counts - np.diag(np.diag(self.counts))
        total = counted(int(self.counts.sum()), "row")
        if not wrong.any():
            return f"All {'rows' if self.weighted else total} are predicted rightly."
        actual, predicted = np.unravel_index(wrong.argmax(), wrong.shape)
        mistake = f"{quoted(self.names[actual])} taken for {quoted(self.names[predicted])}"
        if self.weighted:
            return (
                f"Each cell sums its rows' weights, and {percent(wrong.sum() / self.counts.sum())} of the weight is "
                f"predicted wrongly. The heaviest mistake is {mistake} ({percent(wrong.max() / self.counts.sum())})."
            )
        return (
            f"{wrong.sum():,} of {total} are predicted wrongly. "
            f"The commonest mistake is {mistake} ({counted(int(wrong.max()), 'row')})."
        )


def confusion(predictions: Predictions, target: Target) -> Confusion:
    return Confusion(target.names, Scoring(predictions, target).confusion)


def roc_curves(predictions: Predictions, target: Target) -> list[Curve]:
    return _curves(predictions, target, lambda each: (each.false_positive_rate, each.recall, each.auc))


def precision_recall_curves(predictions: Predictions, target: Target) -> list[Curve]:
    return _curves(predictions, target, lambda each: (each.recall, each.precision, each.average_precision))


def gain_curves(predictions: Predictions, target: Target) -> list[Curve]:
    """The share of a class that is found, against the share of rows taken. The area is what the top tenth holds."""

    def gain(each: Ranking) -> _Drawn:
        taken = each.taken / each.taken[-1]
        return taken, each.recall, float(np.interp(0.1, taken, each.recall))

    return _curves(predictions, target, gain)


def lift_curves(predictions: Predictions, target: Target) -> list[Curve]:
    """The same, as a multiple of what taking rows at random would find."""

    def lift(each: Ranking) -> _Drawn:
        taken = np.linspace(0.01, 1, 100)
        found = np.interp(taken, each.taken / each.taken[-1], each.recall) / taken
        return taken, found, float(found[9])

    return _curves(predictions, target, lift)


def calibration_curves(predictions: Predictions, target: Target) -> list[Curve]:
    """Each class's actual share against its predicted probability. The area is the mean size of the difference."""
    assert predictions.scores is not None
    curves, bins, weights = [], int(np.clip(len(predictions.rows) // 30, 4, 12)), predictions.weights
    for each in _classes_drawn(predictions, target):
        is_it, scores = predictions.actual == each, predictions.scores[:, each]
        # As scikit-learn's calibration_curve, which does not give the bins' sizes that the area needs.
        codes = np.searchsorted(quantiles(scores, np.linspace(0, 1, bins + 1), weights)[1:-1], scores)
        sizes = np.bincount(codes, weights)
        sums = (np.bincount(codes, values if weights is None else values * weights) for values in (scores, is_it))
        x, y = (total[sizes > 0] / sizes[sizes > 0] for total in sums)
        gap = np.average(np.abs(x - y), weights=sizes[sizes > 0])
        curves.append(Curve(target.names[each], x, y, gap, predictions.mean(is_it)))
    return curves


@dataclass(frozen=True)
class MeanRoc:
    x: np.ndarray
    folds: np.ndarray
    """Each fold's recall at each of `x`."""
    areas: np.ndarray

    @property
    def area(self) -> float:
        return float(auc(self.x, self.folds.mean(axis=0)))


def mean_roc(folds: Sequence[Predictions], position: int) -> MeanRoc:
    rankings, x = [each for fold in folds if (each := fold.ranking(position)).has_both], np.linspace(0, 1, 100)
    recalls = np.array([np.interp(x, each.false_positive_rate, each.recall) for each in rankings]).reshape(-1, len(x))
    recalls[:, 0] = 0
    return MeanRoc(x, recalls, np.array([each.auc for each in rankings]))


def _curves(predictions: Predictions, target: Target, draw: Callable[[Ranking], _Drawn]) -> list[Curve]:
    curves = []
    for each in _classes_drawn(predictions, target):
        x, y, area = draw(predictions.ranking(each))
        curves.append(Curve(target.names[each], *thinned(x, y), area, predictions.mean(predictions.actual == each)))
    return curves


def _classes_drawn(predictions: Predictions, target: Target) -> list[int]:
    """The positive class, or else each of the commonest classes, against the rest."""
    sizes = np.bincount(predictions.actual, predictions.weights, len(target.classes))
    chosen = sorted(np.argsort(-sizes, kind="stable")[:MOST_CURVES]) if target.positive is None else [target.positive]
    return [each for each in chosen if 0 < sizes[each] < sizes.sum()]

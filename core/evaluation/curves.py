"""What the evaluation charts show, from predictions alone."""

from dataclasses import dataclass

import numpy as np
from sklearn import metrics as sk

from core.evaluation.metrics import Scoring
from core.evaluation.predictions import Predictions
from core.explore.thinning import thinned
from core.phrases import counted, quoted
from core.pipeline.target import Target

MOST_CURVES = 10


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

    @property
    def sentence(self) -> str:
        wrong = self.counts - np.diag(np.diag(self.counts))
        total = counted(int(self.counts.sum()), "row")
        if not wrong.any():
            return f"All {total} are predicted rightly."
        actual, predicted = np.unravel_index(wrong.argmax(), wrong.shape)
        return (
            f"{wrong.sum():,} of {total} are predicted wrongly. The commonest mistake is {quoted(self.names[actual])} "
            f"taken for {quoted(self.names[predicted])} ({counted(int(wrong.max()), 'row')})."
        )


def confusion(predictions: Predictions, target: Target) -> Confusion:
    return Confusion(target.names, Scoring(predictions, target).confusion)


def roc_curves(predictions: Predictions, target: Target) -> list[Curve]:
    curves = []
    for name, is_it, scores in _against_the_rest(predictions, target):
        x, y, _ = sk.roc_curve(is_it, scores)
        curves.append(Curve(name, *thinned(x, y), sk.auc(x, y), is_it.mean()))
    return curves


def precision_recall_curves(predictions: Predictions, target: Target) -> list[Curve]:
    curves = []
    for name, is_it, scores in _against_the_rest(predictions, target):
        y, x, _ = sk.precision_recall_curve(is_it, scores)
        curves.append(Curve(name, *thinned(x, y), float(-np.sum(np.diff(x) * y[:-1])), is_it.mean()))
    return curves


def _against_the_rest(predictions: Predictions, target: Target) -> list[tuple[str, np.ndarray, np.ndarray]]:
    """The positive class, or else each of the commonest classes."""
    assert predictions.scores is not None
    sizes = np.bincount(predictions.actual, minlength=len(target.classes))
    chosen = sorted(np.argsort(-sizes, kind="stable")[:MOST_CURVES]) if target.positive is None else [target.positive]
    return [
        (target.names[each], predictions.actual == each, predictions.scores[:, each])
        for each in chosen
        if 0 < sizes[each] < sizes.sum()
    ]

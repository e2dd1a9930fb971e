"""What a fitted model says of some rows. Every metric and curve is computed from this, with no more fitting."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from core.pipeline.target import Target
from core.portable.class_scores import class_scores
from core.portable.ranking import Ranking


@dataclass(frozen=True)
class Predictions:
    rows: np.ndarray
    """Positions in the dataset's table."""
    actual: np.ndarray
    predicted: np.ndarray
    scores: np.ndarray | None = None
    """A column for each class: probabilities, or decision scores for a model that has none."""
    probabilities: bool = True
    weights: np.ndarray | None = None
    """Under a weight role, how much each row counts."""

    @classmethod
    def of(
        cls,
        target: Target,
        rows: np.ndarray,
        predicted: np.ndarray,
        scores: np.ndarray | None = None,
        probabilities: bool = True,
    ) -> "Predictions":
        return cls(rows, target.y[rows], predicted, scores, probabilities, target.weights_of(rows))

    @classmethod
    def pooled(cls, parts: Sequence["Predictions"]) -> "Predictions":
        scores = [part.scores for part in parts if part.scores is not None]
        weights = [part.weights for part in parts if part.weights is not None]
        return cls(
            np.concatenate([part.rows for part in parts]),
            np.concatenate([part.actual for part in parts]),
            np.concatenate([part.predicted for part in parts]),
            np.concatenate(scores) if scores else None,
            all(part.probabilities for part in parts),
            np.concatenate(weights) if weights else None,
        )

    def each_once(self) -> "Predictions":
        """Of a row that is there several times, the first."""
        return self.taking(~pd.Series(self.rows).duplicated().to_numpy())

    def taking(self, which: np.ndarray | slice) -> "Predictions":
        scores, weights = (None if each is None else each[which] for each in (self.scores, self.weights))
        rows, actual, predicted = self.rows[which], self.actual[which], self.predicted[which]
        return Predictions(rows, actual, predicted, scores, self.probabilities, weights)

    def mean(self, values: np.ndarray) -> Any:
        """Over the rows, each by its weight."""
        return values.mean(axis=0) if self.weights is None else np.average(values, axis=0, weights=self.weights)

    def ranking(self, position: int) -> Ranking:
        assert self.scores is not None
        return Ranking.of(self.actual == position, self.scores[:, position], self.weights)

    def cut_at(self, threshold: float, positive: int) -> "Predictions":
        assert self.scores is not None
        return replace(self, predicted=np.where(self.scores[:, positive] >= threshold, positive, 1 - positive))


def predict(model: Any, X: Any, rows: np.ndarray, target: Target) -> Predictions:
    if target.task == "regression":
        return Predictions.of(target, rows, model.predict(X))
    scores = class_scores(model, X, np.arange(len(target.classes)))
    own_rule = hasattr(model, "decision_function") or hasattr(model, "threshold")
    predicted = model.predict(X) if own_rule else scores.argmax(axis=1)
    return Predictions.of(target, rows, predicted, scores, hasattr(model, "predict_proba"))

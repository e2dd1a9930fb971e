"""Choosing where to cut the score, from out-of-fold predictions alone."""

from typing import get_args

import numpy as np

from core.errors import FoldwiseError
from core.evaluation.predictions import Predictions
from core.phrases import figure, percent
from core.pipeline.target import Target
from core.portable.cuts import Cuts, usual_threshold
from core.recipe.rule import CutMetric, Rule

CUT_METRICS: tuple[CutMetric, ...] = get_args(CutMetric)


class Tradeoff(Cuts):
    """The cuts as the pages show them."""

    @classmethod
    def of(cls, predictions: Predictions, target: Target, share: float | None = None) -> "Tradeoff":
        if target.positive is None:
            raise FoldwiseError("A threshold needs a target of two classes.")
        if not (ranking := predictions.ranking(target.positive)).has_both:
            raise FoldwiseError("The held-out rows are all of one class, so no threshold can be judged.")
        return cls(ranking, predictions.probabilities, share)

    @property
    def usual(self) -> float:
        return usual_threshold(self.probabilities)

    @property
    def per(self) -> str:
        """What follows a mean cost."""
        return "per unit of weight" if self.ranking.weighted else "a row"

    def amount(self, total: float) -> str:
        return f"{figure(total)} in weight" if self.ranking.weighted else f"{total:,.0f} rows"

    @property
    def span(self) -> tuple[float, float, float]:
        """The ends and the step of a slider over the scores."""
        low, high = (0, 1) if self.probabilities else (np.floor(self.thresholds[-1]), np.ceil(self.thresholds[0]))
        return float(min(low, 0)), float(max(high, 1e-3)), 0.001

    def matrix(self, threshold: float) -> tuple[float, ...]:
        return tuple(float(each[self.position(threshold)]) for each in self.counts)

    def chosen(self, rule: Rule) -> float:
        if (best := self.best(rule)) is not None:
            return best
        if rule.goal == "capacity":
            more = "More weight than that shares" if self.ranking.weighted else "More rows than that share"
            raise FoldwiseError(f"{more} the highest score. Allow more, or choose another model.")
        raise FoldwiseError(
            f"No threshold gives a {rule.goal} of {percent(rule.least)}; the most is "
            f"{percent(self.metric(rule.goal).max())}. Ask for less."
        )

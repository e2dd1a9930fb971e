"""What a metric declares."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from core.evaluation.scoring import Scoring

Problem = Literal["binary", "multiclass", "regression"]


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    help: str
    problems: tuple[Problem, ...]
    compute: Callable[[Scoring], float]
    lower_is_better: bool = False
    average: bool = False
    """Whether it averages over the classes."""
    special: bool = False
    """Whether tables leave it out, unless the model or the headline metric calls for it."""
    least: float = -np.inf
    """The lowest target that it takes."""

    @property
    def why_spoiled(self) -> str:
        if self.least < 0 or not self.special:
            return "some predictions are too large to reckon with. Clip the outliers, or choose another model."
        return (
            "it needs predictions above 0, and some are not. "
            "Choose a Poisson, gamma or Tweedie model, or another metric."
        )

    @property
    def sign(self) -> int:
        return -1 if self.lower_is_better else 1

    def merit(self, value: float) -> float:
        """Higher is better, and a score with no meaning is the worst."""
        return -np.inf if np.isnan(value) else self.sign * value

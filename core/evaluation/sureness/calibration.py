"""What turns an answer into an interval or a set of classes, at any level. A bundle holds it as `intervals.json`."""

from math import ceil, floor
from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import FiniteFloat, model_validator

from core.errors import FoldwiseError
from core.evaluation.sureness.width import Width
from core.phrases import counted
from core.table.options import Frozen

USUAL_LEVEL, LEVELS = 0.9, (0.5, 0.8, 0.9, 0.95, 0.99)
_EVEN_STEPS, _TAIL_STEPS = 201, 30
_WORST = 1e200
"""For a row on which the model gave no finite number."""
_PREDICTED = -1.0
"""The doubt of the predicted class, which is below that of any other."""


class Calibration(Frozen):
    version: Literal[1] = 1
    rows: FiniteFloat
    """How many held-out rows it rests on. Rows of uneven weight count for fewer."""
    shares: tuple[FiniteFloat, ...]
    scores: tuple[FiniteFloat, ...]
    """What each share of new rows stays below: the miss in units of the width, or the doubt of the actual class."""
    width: Width | None = None
    """For a number."""
    floor: FiniteFloat | None = None
    """0, if no training row's target is negative."""
    from_zero: bool | None = None
    """Whether 0 is common at any prediction. A lower bound just above it would then lose all those rows at once."""

    @model_validator(mode="after")
    def _paired(self) -> Self:
        if not 0 < len(self.shares) == len(self.scores):
            raise ValueError("each share needs one score")
        return self

    @classmethod
    def of(
        cls,
        scores: np.ndarray,
        weights: np.ndarray,
        width: Width | None = None,
        floor: float | None = None,
        from_zero: bool = False,
    ) -> Self:
        """A new row is as likely to fall into each of the n + 1 spaces that n scores leave."""
        scores = np.nan_to_num(scores, nan=_WORST).clip(-_WORST, _WORST)
        order = np.argsort(scores, kind="stable")
        scores, each = scores[order], weights[order] / weights.sum()
        rows = round(1 / (each @ each), 3)
        places = ((np.cumsum(each) - each / 2) * rows + 0.5) / (rows + 1)
        tail = np.geomspace(1 / (rows + 1), 0.5, _TAIL_STEPS)
        shares = np.concatenate([tail, np.linspace(0, 1, _EVEN_STEPS), 1 - tail]).clip(tail[0], 1 - tail[0])
        shares = np.unique(shares.round(9))
        found = np.interp(shares, places, scores)
        return cls(
            rows=rows,
            shares=shares.tolist(),
            scores=found.tolist(),
            width=width,
            floor=floor,
            from_zero=from_zero or None,
        )

    @property
    def highest(self) -> float:
        """The level past which a bound would lie beyond every held-out row, rounded down."""
        scale = 10 ** max(2, len(str(int(self.rows))))
        return floor((1 - self._ends / (self.rows + 1)) * scale + 1e-6) / scale

    @property
    def _ends(self) -> int:
        return 2 if self.width else 1

    def allows(self, level: float) -> bool:
        return level <= 1 - self._ends / (self.rows + 1) + 1e-9

    def check(self, level: float) -> None:
        check_level(level)
        if not self.allows(level):
            had = "had" if self.rows.is_integer() else "has such uneven weights that it counts as"
            raise FoldwiseError(
                f"A level of {level} takes {ceil(self._ends / (1 - level) - 1 - 1e-6):,} held-out rows, and the "
                f"validation {had} {counted(int(self.rows), 'row')}. "
                + (f"Ask for {self.highest} or less, or fit on more rows." if self.highest else "Fit on more rows.")
            )

    def interval(self, features: pd.DataFrame, predicted: np.ndarray, level: float) -> tuple[np.ndarray, np.ndarray]:
        assert self.width is not None
        return self.around(predicted, self.width.of(features, predicted), level)

    def around(self, predicted: np.ndarray, sizes: np.ndarray, level: float) -> tuple[np.ndarray, np.ndarray]:
        """As many rows fall below as above, unless the interval has to move to hold the prediction."""
        if self.from_zero:
            upper = predicted + max(np.interp(level, self.shares, self.scores), 0) * sizes
            return np.minimum(predicted, 0), np.maximum(upper, 0)
        zero = np.interp(0, self.scores, self.shares)
        below = np.clip((1 - level) / 2, zero - level, zero)
        low, high = np.interp([below, below + level], self.shares, self.scores)
        lower, upper = predicted + min(low, 0) * sizes, predicted + max(high, 0) * sizes
        if self.floor is None:
            return lower, upper
        return np.minimum(np.maximum(lower, self.floor), predicted), np.maximum(upper, self.floor)

    def possible(self, doubts: np.ndarray, level: float) -> np.ndarray:
        """For each row and class, whether it is in the set."""
        return doubts <= np.interp(level, self.shares, self.scores)


def doubts(scores: np.ndarray, predicted: np.ndarray, probabilities: bool) -> np.ndarray:
    """For each row and class: how far its probability is below 1, or its decision score below the row's highest."""
    found = (1 if probabilities else scores.max(axis=1, keepdims=True)) - scores.astype(float)
    found[np.arange(len(found)), predicted] = _PREDICTED
    return found


def check_level(level: object) -> None:
    if isinstance(level, bool) or not isinstance(level, int | float | np.number):
        raise FoldwiseError("The level of an interval is a number between 0 and 1, such as 0.9.")
    if not 0 < (share := float(level)) < 1:
        hint = f"For {share:g}%, write {share / 100:g}." if 1 < share < 100 else "The usual one is 0.9."
        raise FoldwiseError(f"The level of an interval lies between 0 and 1, and {share:g} does not. {hint}")


def as_percent(level: float) -> str:
    return f"{100 * level:.6g}%"

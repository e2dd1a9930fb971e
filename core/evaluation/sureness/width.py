"""The size of a row's likely miss, as a table of effects that add up to its logarithm."""

from typing import Self

import numpy as np
import pandas as pd
from pydantic import FiniteFloat, model_validator

from core.table.options import Frozen
from core.table.table import as_floats

LEAST_UNIT = 1e-60


class Curve(Frozen):
    """The effect of a number, or of a date in days since 1970: straight between the knots, and level beyond them."""

    knots: tuple[FiniteFloat, ...]
    effects: tuple[FiniteFloat, ...]
    gap: FiniteFloat = 0

    @model_validator(mode="after")
    def _paired(self) -> Self:
        if not 0 < len(self.knots) == len(self.effects):
            raise ValueError("each knot needs one effect")
        return self

    def of(self, column: pd.Series) -> np.ndarray:
        values = as_numbers(column)
        return np.where(np.isnan(values), self.gap, np.interp(values, self.knots, self.effects))


class ByLevel(Frozen):
    """The effect of a category."""

    effects: dict[str, FiniteFloat]
    other: FiniteFloat = 0
    """For a rare or an unseen level."""
    gap: FiniteFloat = 0

    def of(self, column: pd.Series) -> np.ndarray:
        positions = pd.Index(list(self.effects), dtype=object).get_indexer(column.astype(object))
        return np.where(column.isna(), self.gap, np.array([*self.effects.values(), self.other])[positions])


class Width(Frozen):
    base: FiniteFloat = 0
    shift: FiniteFloat | None = None
    """For a model on a log scale: the width is also in proportion to the prediction plus this."""
    prediction: Curve | None = None
    numbers: dict[str, Curve] = {}
    categories: dict[str, ByLevel] = {}

    @property
    def columns(self) -> list[str]:
        """Those with an effect, the largest first."""
        spans = {name: np.ptp([*each.effects, each.gap]) for name, each in self.numbers.items()}
        spans |= {
            name: np.ptp([*each.effects.values(), each.other, each.gap]) for name, each in self.categories.items()
        }
        return sorted(spans, key=spans.__getitem__, reverse=True)

    def of(self, features: pd.DataFrame, predicted: np.ndarray) -> np.ndarray:
        total = np.full(len(predicted), self.base, dtype=float)
        if self.prediction:
            total += self.prediction.of(pd.Series(predicted))
        for name, effect in (self.numbers | self.categories).items():
            total += effect.of(features[name])
        return np.exp(total) * unit_of(predicted, self.shift)


def unit_of(predicted: np.ndarray, shift: float | None) -> np.ndarray:
    return np.ones(len(predicted)) if shift is None else np.maximum(predicted + shift, LEAST_UNIT)


def as_numbers(column: pd.Series) -> np.ndarray:
    """An infinite one is a gap, as it is to the pipeline."""
    values = as_floats(column)
    return np.where(np.isfinite(values), values, np.nan)

"""Learning the size of a miss: a gamma regression with a log link, on the few shapes that clearly bear on it.

It is fitted many times, on different parts of the same rows, so they share the shapes and each part's sums.
"""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.evaluation.sureness.shapes import shapes_of
from core.evaluation.sureness.width import ByLevel, Curve, Width, unit_of

_MOST_SHAPES, _ROUNDS, _FEWEST_ROWS = 16, 5, 40
_PRIOR_ROWS = 5
"""The penalty is worth so many rows with an even width."""
_LUCK_OF_THE_PREDICTION = 5
"""It is the likeliest to matter, so it needs less evidence however many columns there are."""
_ROUNDING = 1e-9
_MOST_PULL = 5
"""No miss counts for more than so many times its expected size."""


@dataclass(frozen=True)
class _Fit:
    base: float
    picked: list[int]
    amounts: np.ndarray


class Sizing:
    def __init__(
        self,
        features: pd.DataFrame,
        predicted: np.ndarray,
        misses: np.ndarray,
        weights: np.ndarray,
        parts: np.ndarray,
        shift: float | None = None,
    ) -> None:
        self._shift, self._units = shift, unit_of(predicted, shift)
        self._names = list(features)
        self._shapes = [shapes_of(pd.Series(predicted)), *(shapes_of(column) for _, column in features.items())]
        self._values = np.vstack([each.values for each in self._shapes], dtype=np.float32)
        self._misses = np.where(np.abs(misses) > _ROUNDING * np.abs(predicted), np.abs(misses), 0) / self._units
        self._weights, self._parts, self._count = weights, parts, parts.max() + 1
        self._with_misses = set(np.unique(parts[self._misses > 0]).tolist())
        self._by_part = ((parts[:, None] == np.arange(self._count)) * weights[:, None]).astype(np.float32)
        self._sums, self._squares = self._values @ self._by_part, self._values**2 @ self._by_part
        self._products: dict[int, np.ndarray] = {}
        self._fits: dict[frozenset[int], _Fit] = {}

    def sizes(self, without: Collection[int] = ()) -> np.ndarray:
        """For each row, as learned from neither its own part nor these. With nothing to go by, all are one unit."""
        sizes = np.ones(len(self._parts))
        for part in () if self._is_even(without) else range(self._count):
            fit, own = self._fit([part, *without]), self._parts == part
            sizes[own] = np.exp(fit.base + fit.amounts @ self._values[fit.picked][:, own])
        return sizes * self._units

    def width(self) -> Width:
        """As learned from all parts."""
        if self._is_even(()):
            return Width(shift=self._shift)
        fit, amounts = self._fit(()), np.zeros(len(self._values))
        amounts[fit.picked] = fit.amounts
        by_column = np.split(amounts, np.cumsum([len(each.table) for each in self._shapes])[:-1])
        own, *others = (
            shapes.effect(each) if each.any() else None for shapes, each in zip(self._shapes, by_column, strict=True)
        )
        named = list(zip(self._names, others, strict=True))
        return Width(
            base=round(fit.base, 5),
            shift=self._shift,
            prediction=own,
            numbers={name: each for name, each in named if isinstance(each, Curve)},
            categories={name: each for name, each in named if isinstance(each, ByLevel)},
        )

    def _is_even(self, without: Collection[int]) -> bool:
        """Also if a single part holds all misses, since no other could then size them."""
        return len(self._with_misses - set(without)) < 2 or not self._fit(without).picked

    def _fit(self, without: Collection[int]) -> _Fit:
        if (key := frozenset(without)) not in self._fits:
            self._fits[key] = self._learned(np.array([part not in key for part in range(self._count)]))
        return self._fits[key]

    def _learned(self, used: np.ndarray) -> _Fit:
        kept = used[self._parts]
        shares, misses = self._weights[kept] / self._weights[kept].sum(), self._misses[kept]
        rows, typical = 1 / (shares @ shares), shares @ np.minimum(misses, np.quantile(misses[misses > 0], 0.9))
        relative = misses / typical
        logs = np.log(np.minimum(relative, _MOST_PULL**2) + 0.5)
        logs -= shares @ logs
        picked = self._picked(used, logs, shares, rows) if rows >= _FEWEST_ROWS else []
        values = self._values[picked][:, kept].astype(float)
        means = values @ shares
        values -= means[:, None]
        covariance = (values * shares) @ values.T
        penalty = np.diag(np.diag(covariance)) * _PRIOR_ROWS / rows
        inverse = np.linalg.inv(covariance + penalty)
        base, amounts = 0.0, inverse @ (values @ (shares * logs))
        for _ in range(_ROUNDS):  # Fisher scoring, whose weights do not change with this family and link
            pulls = shares * (np.minimum(relative / np.exp(base + amounts @ values), _MOST_PULL) - 1)
            base, amounts = base + pulls.sum(), amounts + inverse @ (values @ pulls - penalty @ amounts)
        return _Fit(float(np.log(typical) + base - amounts @ means), picked, amounts)

    def _picked(self, used: np.ndarray, logs: np.ndarray, shares: np.ndarray, rows: float) -> list[int]:
        """Forward selection, which stops when the best shape is no better than the luckiest of so many would be."""
        total, everywhere = self._weights[used[self._parts]].sum(), np.zeros(len(self._parts), np.float32)
        everywhere[used[self._parts]] = shares * logs
        means, squares = self._sums @ used / total, self._squares @ used / total
        bearing, variance, left = (self._values @ everywhere).astype(float), squares - means**2, shares @ logs**2
        luck = np.full(len(means), 2 * np.log(len(means)) - 1)
        luck[: len(self._shapes[0].table)] = min(luck[0], _LUCK_OF_THE_PREDICTION)
        picked, factors = list[int](), np.zeros((0, len(means)))
        while len(picked) < _MOST_SHAPES:
            gains = np.divide(bearing**2, variance, out=np.zeros(len(means)), where=variance > 0.02 * squares)
            margins = gains * rows - luck * left
            if not (margins[best := int(margins.argmax())] > 0 and left > 1e-9):
                break
            covariance = self._product(best) @ used / total - means * means[best]
            factor = (covariance - factors[:, best] @ factors) / np.sqrt(variance[best])
            bearing, left = bearing - factor * bearing[best] / np.sqrt(variance[best]), left - gains[best]
            picked, factors, variance = [*picked, best], np.vstack([factors, factor]), variance - factor**2
        return picked

    def _product(self, shape: int) -> np.ndarray:
        """With every shape, summed in each part."""
        if shape not in self._products:
            self._products[shape] = self._values @ (self._by_part * self._values[shape][:, None])
        return self._products[shape]

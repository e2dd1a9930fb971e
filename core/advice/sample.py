"""The training rows that the checks on the data look at, and the statistics that they share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from core.formula.truth import truth_of
from core.pipeline.dataset import Dataset
from core.recipe.recipe import CrossValidation

MOST_ROWS, MOST_COLUMNS = 20_000, 200


@dataclass(frozen=True, eq=False)
class Sample:
    dataset: Dataset

    @cached_property
    def rows(self) -> np.ndarray:
        """In the file's order."""
        train = self.dataset.train
        return np.sort(train if len(train) <= MOST_ROWS else np.random.default_rng(0).choice(train, MOST_ROWS, False))

    @cached_property
    def frame(self) -> pd.DataFrame:
        return self.dataset.table.frame.iloc[self.rows]

    @cached_property
    def y(self) -> np.ndarray:
        return self.dataset.needing_target().y[self.rows]

    @cached_property
    def outcomes(self) -> np.ndarray:
        return outcomes(self.dataset, self.rows)

    @cached_property
    def numbers(self) -> pd.DataFrame:
        """The numeric features, with infinities as gaps."""
        names = [name for name, sort in self.dataset.types.items() if sort == "numeric"]
        return self.frame[names].replace([np.inf, -np.inf], np.nan)

    @cached_property
    def likeliest(self) -> list[str]:
        """The features that are searched for leaks, those that tell most alone first."""
        numbers = dict(zip(self.numbers.columns, self.numbers.to_numpy().T, strict=True))

        def link(name: str) -> float:
            if name in numbers:
                values = numbers[name]
            elif (column := self.frame[name]).dtype.kind == "M":
                values = as_numbers(column)
            else:
                return explained(column.array.codes.astype(int) + 1, self.outcomes)
            codes = blocks(values, 16)
            # The extremes get blocks of their own, where a rare class may sit.
            codes[values == np.fmin.reduce(values)], codes[values == np.fmax.reduce(values)] = 17, 18
            return explained(codes, self.outcomes)

        return sorted(self.dataset.types, key=link, reverse=True)[:MOST_COLUMNS]

    @cached_property
    def amounts(self) -> dict[str, np.ndarray]:
        return self.amounts_of([self.dataset.needing_target().name, *self.likeliest])

    def amounts_of(self, names: list[str]) -> dict[str, np.ndarray]:
        """Of the columns that can be reckoned with. Dates are days, and yes is 1."""
        target, found = self.dataset.needing_target(), {}
        for name in names:
            column = self.frame[name]
            if column.dtype.kind == "M":
                found[name] = (column.to_numpy("M8[ms]") - np.datetime64(0, "ms")) / np.timedelta64(1, "D")
            elif column.dtype.kind == "f":
                found[name] = as_numbers(column)
            elif self.dataset.table.kinds[name] == "boolean" and name != target.name:
                found[name] = _as_ones(column)
        return found

    @cached_property
    def is_sorted(self) -> bool:
        """Whether the file is in the order of its target, but for a few rows."""

        def turns(y: np.ndarray) -> int:
            steps = np.diff(y)
            if self.dataset.schema.classes:
                return int(np.count_nonzero(steps)) + 1 - len(np.unique(y))
            return int(min((steps < 0).sum(), (steps > 0).sum()))

        by_chance = turns(np.random.default_rng(0).permutation(self.y))
        return by_chance >= 10 and turns(self.y) <= 0.03 * by_chance

    @cached_property
    def sides(self) -> tuple[np.ndarray, np.ndarray]:
        """The training and the test rows or, with no test rows, the two sides of a fold."""
        dataset = self.dataset
        return (dataset.train, dataset.test) if len(dataset.test) else dataset.folds(CrossValidation(), [])[0]

    @property
    def note(self) -> str:
        return f" This is from a sample of {MOST_ROWS:,} training rows." * (len(self.rows) < len(self.dataset.train))


def outcomes(dataset: Dataset, rows: np.ndarray) -> np.ndarray:
    """The target as centred columns: one for each of the commonest classes, or the number's ranks."""
    target = dataset.needing_target()
    y = target.y[rows]
    if target.classes:
        found = (y[:, None] == np.argsort(-np.bincount(y))[: 10 if len(target.classes) > 2 else 1]).astype(float)
    else:
        found = pd.Series(y).rank(pct=True).to_numpy()[:, None]
    return found - found.mean(axis=0)


def as_numbers(column: pd.Series) -> np.ndarray:
    """A number or a date as floats, with NaN for what is missing or infinite."""
    if column.dtype.kind == "M":
        return (column - column.min()).dt.total_seconds().to_numpy()
    return np.where(np.isfinite(values := column.to_numpy(float)), values, np.nan)


def _as_ones(column: pd.Series) -> np.ndarray:
    levels = column.cat.categories
    truth = truth_of(levels, declared=True) or {}
    return np.array([*(truth.get(level.lower(), np.nan) for level in levels), np.nan])[column.cat.codes]


def explained(codes: np.ndarray, centred: np.ndarray) -> float:
    """The share of variance that lies between the codes' groups, less what chance would put there (epsilon squared)."""
    sizes, total = np.bincount(codes), (centred**2).sum()
    groups = np.count_nonzero(sizes)
    if groups >= len(codes) or not np.ptp(centred, axis=0).any():  # centring leaves a constant a rounding error
        return 0.0
    between = sum((np.bincount(codes, each) ** 2 / np.maximum(sizes, 1)).sum() for each in centred.T)
    return float(1 - (1 - between / total) * (len(codes) - 1) / (len(codes) - groups))


def blocks(values: np.ndarray, count: int) -> np.ndarray:
    """Codes of about equally full ranges, and one more for gaps."""
    known = np.sort(values[~np.isnan(values)])
    edges = known[(np.arange(1, count) * len(known)) // count] if len(known) else known
    return np.where(np.isnan(values), count, np.searchsorted(edges, values, "right"))

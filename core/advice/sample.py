"""The training rows that the checks on the data look at, and the statistics that they share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from core.pipeline.dataset import Dataset
from core.recipe.recipe import CrossValidation

MOST_ROWS = 20_000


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

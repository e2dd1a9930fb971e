"""Two categorical columns: their counts, a mosaic's tiles, and how far each is from what independence gives."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.explore.levels import Levels


@dataclass(frozen=True)
class Contingency:
    across: tuple[str, ...]
    within: tuple[str, ...]
    counts: np.ndarray
    """A row for each level of `across`. Levels without rows are left out."""

    @classmethod
    def of(cls, across: Levels, within: Levels, counts: np.ndarray) -> "Contingency":
        rows, columns = np.flatnonzero(counts.sum(axis=1)), np.flatnonzero(counts.sum(axis=0))
        names = tuple(across.names[i] for i in rows), tuple(within.names[i] for i in columns)
        return cls(*names, counts[np.ix_(rows, columns)])

    @property
    def strength(self) -> float:
        """Cramér's V."""
        if not self.freedom:
            return np.nan
        chi_squared = ((self.counts - self.expected) ** 2 / self.expected).sum()
        return float(np.sqrt(chi_squared / self.counts.sum() / (min(self.counts.shape) - 1)))

    @property
    def expected(self) -> np.ndarray:
        return np.outer(self.counts.sum(axis=1), self.counts.sum(axis=0) / self.counts.sum())

    @property
    def freedom(self) -> int:
        return (len(self.across) - 1) * (len(self.within) - 1)

    @property
    def residuals(self) -> np.ndarray:
        """Standardised: about a standard normal in each cell if the columns are independent."""
        if not self.freedom:
            return np.zeros(self.counts.shape)
        shares = self.counts / self.counts.sum()
        variance = self.expected * np.outer(1 - shares.sum(axis=1), 1 - shares.sum(axis=0))
        return (self.counts - self.expected) / np.sqrt(variance)

    def tiles(self) -> pd.DataFrame:
        """Rectangles that fill the unit square, each with an area equal to its share of the rows."""
        totals = self.counts.sum(axis=1)
        widths, heights = totals / totals.sum(), self.counts / totals[:, None]
        depth = len(self.within)
        return pd.DataFrame(
            {
                "across": np.repeat(self.across, depth),
                "within": np.tile(self.within, len(self.across)),
                "rows": self.counts.ravel(),
                "left": np.repeat(np.cumsum(widths) - widths, depth),
                "width": np.repeat(widths, depth),
                "bottom": (np.cumsum(heights, axis=1) - heights).ravel(),
                "height": heights.ravel(),
                "residual": self.residuals.ravel(),
            }
        )


def contingency(across: Levels, within: Levels) -> Contingency:
    shape = len(across.names), len(within.names)
    counts = np.bincount(across.codes * shape[1] + within.codes, minlength=shape[0] * shape[1]).reshape(shape)
    return Contingency.of(across, within, counts)


def subdivided(tiles: pd.DataFrame, counts: np.ndarray) -> list[pd.DataFrame]:
    """The tiles cut from left to right by a third column, whose `counts` have a row for each of its levels."""
    shares = counts / counts.sum(axis=0)
    return [
        tiles.assign(rows=rows, share=share, left=tiles["left"] + tiles["width"] * start, width=tiles["width"] * share)[
            rows > 0
        ]
        for rows, share, start in zip(counts, shares, np.cumsum(shares, axis=0) - shares, strict=True)
    ]

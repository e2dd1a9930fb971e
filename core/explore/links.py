"""How strongly two columns go together, and whether chance alone could have done it."""

from dataclasses import dataclass, replace

import numpy as np

from core.explore.difference import Difference, difference
from core.explore.levels import Levels
from core.explore.scatter import Pairs

LEVEL = 0.05
_BEYOND_DOUBT = 1e-12
_FEWEST_DRAWS, _MOST_DRAWS, _MOST_CELLS_DRAWN = 200, 5000, 300_000
Measured = np.ndarray | Levels


@dataclass(frozen=True)
class Link:
    measure: str
    strength: float = np.nan
    """From 0 to 1; NaN if either column does not vary."""
    p: float = np.nan
    by_chance: float = np.nan
    """The strength that unrelated columns have, as a root mean square. It grows with the levels."""

    @property
    def is_real(self) -> bool:
        return self.p < LEVEL

    @property
    def beyond_chance(self) -> float:
        """The strength that is left once chance has had its share."""
        return float(np.sqrt(max(self.strength**2 - self.by_chance**2, 0) / max(1 - self.by_chance**2, 1e-12)))

    @property
    def size(self) -> str:
        """By Cohen's usual marks."""
        left = self.beyond_chance
        return "strong" if left >= 0.5 else "moderate" if left >= 0.3 else "weak" if left >= 0.1 else "negligible"

    @property
    def words(self) -> str:
        return f"a {self.size} link" if self.is_real else "no link beyond chance"

    def among(self, tests: int) -> "Link":
        """As the best of so many, by Bonferroni's rule."""
        return replace(self, p=min(self.p * tests, 1))


@dataclass(frozen=True)
class ChiSquared:
    """Pearson's, without a continuity correction."""

    value: float
    freedom: int
    link: Link
    is_sparse: bool = False
    """By Cochran's rule: a cell expects under 1 row, or over a fifth under 5. The usual p is then far too small."""


def link(a: Measured, b: Measured) -> Link:
    """Levels count one by one, however they are folded for drawing."""
    if isinstance(a, Levels):
        return chi_squared(a, b).link if isinstance(b, Levels) else eta(difference(b, a.unfolded))
    return link(b, a) if isinstance(b, Levels) else correlation(Pairs.of(a, b))


def correlation(pairs: Pairs) -> Link:
    from scipy.special import betainc

    r, rows = pairs.correlation, len(pairs.x)
    if np.isnan(r):
        return Link("|r|")
    p = float(betainc(rows / 2 - 1, 0.5, 1 - r**2)) if rows > 2 else 1.0
    return Link("|r|", abs(r), p, (rows - 1) ** -0.5)


def eta(found: Difference) -> Link:
    if np.isnan(found.eta_squared):
        return Link("η")
    return Link("η", found.eta_squared**0.5, found.anova_p, ((len(found.names) - 1) / (found.rows.sum() - 1)) ** 0.5)


def chi_squared(a: Levels, b: Levels) -> ChiSquared:
    from scipy.special import chdtrc

    a, b = a.unfolded, b.unfolded
    rows, (i, j, observed) = len(a.codes), filled_cells(a, b)
    across, within = np.bincount(i, observed), np.bincount(j, observed)
    fewer, more = sorted(int(np.count_nonzero(each)) - 1 for each in (across, within))
    if fewer < 1:
        return ChiSquared(0.0, 0, Link("Cramér's V"))
    value, freedom = max(float((observed**2 / across[i] / within[j]).sum() - 1) * rows, 0), fewer * more
    p = float(chdtrc(freedom, value))
    across, within = across[across > 0], np.sort(within[within > 0])
    thin = np.searchsorted(within, 5 * rows / across).mean() / len(within)
    is_sparse = bool(thin > 0.2 or across.min() * within.min() < rows)
    if is_sparse:
        p = max(p, _p_by_moments(across, within, value))
    if is_sparse and _BEYOND_DOUBT < p < LEVEL:
        p = max(p, _p_by_random_tables(across, within, value))
    found = Link("Cramér's V", min(value / rows / fewer, 1) ** 0.5, p, (more / (rows - 1)) ** 0.5)
    return ChiSquared(value, freedom, found, is_sparse)


def filled_cells(a: Levels, b: Levels) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each pair of codes that has rows, and how many. Two columns of many levels make too large a table to hold."""
    cells = a.codes.astype(np.int64) * len(b.names) + b.codes
    if len(a.names) * len(b.names) > len(cells):
        filled, rows = np.unique(cells, return_counts=True)
    else:
        counts = np.bincount(cells)
        filled, rows = np.flatnonzero(counts), counts[counts > 0]
    return filled // len(b.names), filled % len(b.names), rows.astype(float)


def _p_by_moments(across: np.ndarray, within: np.ndarray, value: float) -> float:
    """From the gamma distribution with χ²'s exact mean and variance, given these margins (Haldane's formulas)."""
    from scipy.special import gammaincc

    if (n := across.sum()) < 4:
        return 1.0
    nu, mu = ((len(each) - 1) * (n - len(each)) / (n - 1) for each in (across, within))
    sigma, tau = ((n * (1 / each).sum() - len(each) ** 2) / (n - 2) for each in (across, within))
    mean = (len(across) - 1) * (len(within) - 1) * n / (n - 1)
    variance = 2 * n / (n - 3) * (nu - sigma) * (mu - tau) + n**2 / (n - 1) * sigma * tau
    return float(gammaincc(mean**2 / variance, value * mean / variance)) if variance > 1e-9 else 1.0


def _p_by_random_tables(across: np.ndarray, within: np.ndarray, value: float) -> float:
    """The share of those with these margins that reach this χ². Where it takes few values, no curve fits it."""
    from scipy.stats import random_table

    draws = min(_MOST_DRAWS, _MOST_CELLS_DRAWN // (len(across) * len(within)))
    if draws < _FEWEST_DRAWS:
        return 0.0
    tables = random_table(across.astype(int), within.astype(int), seed=0)
    drawn, expected = tables.rvs(draws, method="patefield"), tables.mean()
    return float(np.mean(((drawn - expected) ** 2 / expected).sum(axis=(1, 2)) >= value * (1 - 1e-9)))

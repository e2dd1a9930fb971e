"""How much a number differs between levels."""

from dataclasses import dataclass

import numpy as np

from core.explore.levels import Levels


@dataclass(frozen=True)
class Difference:
    """Moments of the finite values in each level that has any."""

    names: tuple[str, ...]
    rows: np.ndarray
    means: np.ndarray
    squares: np.ndarray
    """The sum of squared distances from the level's mean."""

    @property
    def _between(self) -> float:
        return float(self.rows @ (self.means - np.average(self.means, weights=self.rows)) ** 2)

    @property
    def eta_squared(self) -> float:
        """The share of the variance that lies between the levels."""
        total = self._between + self.squares.sum() if len(self.names) > 1 else 0
        return self._between / total if total else np.nan

    @property
    def anova_p(self) -> float:
        from scipy.special import fdtrc

        between, within = len(self.names) - 1, self.rows.sum() - len(self.names)
        if np.isnan(self.eta_squared) or not within:
            return np.nan
        return (
            float(fdtrc(between, within, self._between / between / (self.squares.sum() / within)))
            if self.squares.any()
            else 0.0
        )

    @property
    def cohens_d(self) -> float:
        """Of two levels: the second's mean less the first's, in pooled standard deviations."""
        if len(self.names) != 2 or not self.squares.any():
            return np.nan
        return float((self.means[1] - self.means[0]) / np.sqrt(self.squares.sum() / (self.rows.sum() - 2)))

    @property
    def welch_p(self) -> float:
        from scipy.special import stdtr

        if len(self.names) != 2 or self.rows.min() < 2 or not self.squares.any():
            return self.anova_p
        errors = self.squares / (self.rows - 1) / self.rows
        freedom = errors.sum() ** 2 / (errors**2 / (self.rows - 1)).sum()
        return float(2 * stdtr(freedom, -abs(self.means[1] - self.means[0]) / np.sqrt(errors.sum())))


def difference(values: np.ndarray, levels: Levels) -> Difference:
    known = np.isfinite(values)
    values, codes, size = values[known], levels.codes[known], len(levels.names)
    offset = values[0] if len(values) else 0.0  # so that a constant column has no spread at all, not rounding error
    rows = np.bincount(codes, minlength=size)
    means = np.bincount(codes, values - offset, size) / np.maximum(rows, 1)
    squares = np.bincount(codes, (values - offset - means[codes]) ** 2, size)
    used = np.flatnonzero(rows)
    return Difference(tuple(levels.names[i] for i in used), rows[used], means[used] + offset, squares[used])

"""Shapley values: which blends of a row with the typical rows to predict, and how the effects follow from those."""

from dataclasses import dataclass
from functools import lru_cache
from math import comb

import numpy as np
from scipy import sparse

BLENDS = 1024
"""About so many for each row, or more where one walk each way from each typical row takes more."""


@dataclass(frozen=True)
class Design:
    own: np.ndarray
    """For each blend and column, whether the column has the row's own value."""
    partner: np.ndarray
    """For each blend, the typical row that gives the other values."""
    gains: sparse.csr_array
    """Each step is from one blend to another with one more column of the row's own: +1 and -1 at these two."""
    shares: sparse.csr_array
    """For each column, the weight of each step in which it is that column."""

    def effects(self, answers: np.ndarray) -> np.ndarray:
        """From the answers with a row for each row and a column for each blend."""
        # Differences first, so that a column which changes no answer gets exactly 0.
        return (self.shares @ (self.gains @ answers.T)).T


@lru_cache(maxsize=8)
def design(columns: int, partners: int) -> Design:
    """It depends on no row, so a row gets the same effects in any file."""
    return _exact(columns, partners) if partners * 2**columns <= BLENDS else _walks(columns, partners)


def _exact(columns: int, partners: int) -> Design:
    subsets = (np.arange(2**columns)[:, None] >> np.arange(columns) & 1).astype(bool)
    own = np.tile(subsets, (partners, 1))
    before, column = np.nonzero(~own)
    weights = np.array([1 / (columns * comb(columns - 1, size) * partners) for size in range(columns)])
    partner = np.repeat(np.arange(partners), len(subsets))
    return _of_steps(own, partner, before, before + 2**column, column, weights[own.sum(axis=1)[before]])


def _walks(columns: int, partners: int) -> Design:
    """From each typical row to the row, a column at a time, in a random order and in its reverse.

    That is exact wherever no more than two columns act together, and each walk adds up to the whole difference.
    """
    count = partners * max(BLENDS // (2 * partners * columns), 1)
    orders = np.random.default_rng(0).permuted(np.tile(np.arange(columns), (count, 1)), axis=1)
    orders = np.vstack([orders, orders[:, ::-1]])
    own = orders.argsort(axis=1)[:, None, :] < np.arange(columns + 1)[:, None]
    before = (np.arange(len(orders))[:, None] * (columns + 1) + np.arange(columns)).ravel()
    partner = np.repeat(np.arange(len(orders)) % partners, columns + 1)
    weights = np.full(len(before), 1 / len(orders))
    return _of_steps(own.reshape(-1, columns), partner, before, before + 1, orders.ravel(), weights)


def _of_steps(
    own: np.ndarray, partner: np.ndarray, before: np.ndarray, after: np.ndarray, column: np.ndarray, weights: np.ndarray
) -> Design:
    steps, ones = np.arange(len(before)), np.ones(len(before))
    gains = sparse.csr_array((np.r_[ones, -ones], (np.r_[steps, steps], np.r_[after, before])), (len(steps), len(own)))
    return Design(own, partner, gains, sparse.csr_array((weights, (column, steps)), (own.shape[1], len(steps))))

"""Columns that name the same entities, such as an email address beside a customer's number."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from core.advice.overlaps.naming import is_named
from core.advice.sample import Sample

SAME = 0.8
"""Each of two names must settle the other in this share of an entity's further rows, as a few addresses change."""


def codes_of(column: pd.Series) -> np.ndarray:
    """In the order of the values, with -1 for a gap."""
    return pd.factorize(column, sort=True)[0] if column.dtype.kind in "fM" else column.array.codes.astype(int)


def settles(codes: np.ndarray, others: np.ndarray) -> float:
    """How often two rows with the same code have the same other code, where both are known."""
    known = (codes >= 0) & (others >= 0)
    codes, others = codes[known], others[known]
    last = np.zeros(codes.max(initial=0) + 1, int)
    last[codes] = np.arange(len(codes))
    further = last[codes] != np.arange(len(codes))
    return float(np.mean((others[last[codes]] == others)[further])) if further.sum() >= 5 else 0.0


def count_pairs(codes: np.ndarray) -> int:
    """How many pairs of rows it would keep together as the group."""
    sizes = np.bincount(codes[codes >= 0])
    return int((sizes * (sizes - 1)).sum() // 2)


def is_label(sample: Sample, name: str) -> bool:
    """An income may tell every customer apart too, but it is worth keeping. Numbers that are names have few holes."""
    column = sample.dataset.table.frame[name]
    return column.dtype.kind != "f" or is_named(name, True) or column.max() - column.min() < 1.1 * column.nunique()


def second_names(sample: Sample, name: str, among: Iterable[str], rows: np.ndarray) -> list[str]:
    """`rows` hold some whole entities, which rule out most columns at little cost."""
    frame = sample.dataset.table.frame
    some = codes_of(frame[name].iloc[rows])

    def is_same(other: str) -> bool:
        if settles(some, codes_of(frame[other].iloc[rows])) < SAME or not is_label(sample, other):
            return False
        codes = codes_of(frame[other])
        spread = np.bincount(codes[codes >= 0]).max() <= 0.2 * len(codes)  # columns of mostly zeros agree by chance
        return bool(spread) and settles(codes, codes_of(frame[name])) >= SAME

    return [other for other in among if other != name and is_same(other)]

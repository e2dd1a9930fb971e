"""Columns that tell the time. New rows are of another period as a matter of course, so that is no drift."""

import re
from dataclasses import dataclass
from math import inf

import numpy as np
import pandas as pd

from core.export.schema import BundleSchema, ColumnSchema
from core.pipeline.renaming import followed, renames
from core.recipe.recipe import Recipe
from core.table.table import as_floats

_PART = r"(?:(?P<year>year|yr)|quarter|month|mnth|week|day|weekday|(?:day|week)[ _.]?of[ _.]?(?:week|month|year))"
_DECADE = 3653


@dataclass(frozen=True)
class Period:
    """The values that are to be expected of such a column."""

    start: float = -inf
    end: float = inf
    tails: tuple[float, float] = (0, 0)
    """The most that the training rows can have had before the start, and after the end, as shares."""

    @classmethod
    def of(cls, column: ColumnSchema) -> "Period":
        """Of a date, a bundle has only the tenths. Evenly spread, it began an eighth of their width before them."""
        if not column.edges or not column.shares:
            return cls()
        first, last = column.edges[0], column.edges[-1]
        end = last + max(last - first, _DECADE) if column.kind == "datetime" else inf
        return cls(first - (last - first) / 4, end, (min(column.shares[0], 0.1), column.shares[-2]))

    def outside(self, column: pd.Series) -> np.ndarray:
        """How many rows lie before it, and how many after."""
        if self == Period():
            return np.zeros(2, int)
        values = as_floats(column)
        return np.array([(values < self.start).sum(), (values > self.end).sum()])

    def rebinned(self, shares: np.ndarray, counts: np.ndarray, outside: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Training's shares and the new counts: before it, after it, within it, and missing."""
        known = counts[:-1].sum()
        tails = np.minimum(self.tails, outside / max(known, 1) * (1 - shares[-1]))
        before = [*tails, max(1 - shares[-1] - tails.sum(), 0), shares[-1]]
        return np.array(before), np.array([*outside, known - outside.sum(), counts[-1]])


def periods(schema: BundleSchema, recipe: Recipe) -> dict[str, Period]:
    """For dates, the time column and, beside either, a column that is named as a part of one, such as `month`."""
    renamed, timed = renames(recipe), recipe.with_role("time")
    found = {
        name: Period.of(column)
        for name, column in schema.columns.items()
        if column.kind == "datetime" or followed(name, renamed) in timed
    }
    if not found and not timed:
        return found
    stems = "|".join(re.escape(re.sub(r"(?i)[ _.]?(date|time)$", "", name)) for name in (*found, *timed))
    named = re.compile(rf"(?:(?:{stems})[ _.]?(?:date[ _.]?)?)?{_PART}", re.IGNORECASE)
    for name, column in schema.columns.items():
        if name not in found and (part := named.fullmatch(name)):
            found[name] = Period.of(column) if part["year"] else Period()
    return found

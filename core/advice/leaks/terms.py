"""The pieces that a formula is made of: a column, its logarithm, or arithmetic on two."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations

import numpy as np

from core.phrases import quoted

Numbers = Mapping[str, np.ndarray]
"""Columns as floats, with NaN for gaps."""

_OPERATIONS: dict[str, Callable[..., np.ndarray]] = {
    "{}": np.positive,
    "1 / {}": np.reciprocal,
    "minutes({})": lambda a: a // 100 * 60 + a % 100,
    "log({})": np.log,
    "log((1 + {}))": np.log1p,
    "log((1 − {}))": lambda a: np.log1p(-a),
    "log((100 + {}))": lambda a: np.log(100 + a),
    "log((100 − {}))": lambda a: np.log(100 - a),
    "{} + {}": np.add,
    "{} − {}": np.subtract,
    "{} × {}": np.multiply,
    "{} / {}": np.divide,
    "{0} / ({0} + {1})": lambda a, b: a / (a + b),
    "{} / {}²": lambda a, b: a / b**2,
}


@dataclass(frozen=True)
class Term:
    pattern: str
    columns: tuple[str, ...]

    def of(self, numbers: Numbers) -> np.ndarray:
        """NaN where it has no value."""
        with np.errstate(all="ignore"):
            values = _OPERATIONS[self.pattern](*(numbers[name] for name in self.columns))
        return np.where(np.abs(values) < 1e100, values, np.nan)

    @property
    def is_log(self) -> bool:
        return self.pattern.startswith("log")

    @property
    def text(self) -> str:
        return self.pattern.replace("((", "(").replace("))", ")").format(*map(quoted, self.columns))

    @property
    def factor(self) -> str:
        """What it is the logarithm of."""
        return self.pattern[4:-1].format(*map(quoted, self.columns))


def each_as(pattern: str, names: Sequence[str]) -> list[Term]:
    return [Term(pattern, (name,)) for name in names]


def clock_times(names: Sequence[str], numbers: Numbers) -> list[Term]:
    """Of columns that write a quarter past five as 1715."""
    known = ((name, numbers[name][~np.isnan(numbers[name])]) for name in names)
    return [
        Term("minutes({})", (name,))
        for name, values in known
        if (values > 100).any() and ((values >= 0) & (values <= 2400) & (values % 1 == 0) & (values % 100 < 60)).all()
    ]


def rates(names: Sequence[str], numbers: Numbers) -> list[Term]:
    """Mark-ups and discounts, of the columns that may be shares or percentages."""
    terms = []
    for name in names:
        low, high = np.fmin.reduce(numbers[name]), np.fmax.reduce(numbers[name])
        whole = 1 if high < 1 else 100
        if 0 <= low <= whole / 4 and high < whole:
            terms += [Term(f"log(({whole} {sign} {{}}))", (name,)) for sign in "+−"]
    return terms


def pairs(names: Sequence[str], *patterns: str) -> list[Term]:
    return [
        Term(pattern, pair)
        for pattern in patterns
        for pair in (permutations if "/" in pattern else combinations)(names, 2)
    ]


def matrix(terms: Sequence[Term], numbers: Numbers) -> np.ndarray:
    """A row for each term."""
    return np.array([term.of(numbers) for term in terms])


def columns_of(terms: Sequence[Term]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for term in terms for name in term.columns))

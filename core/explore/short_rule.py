"""A few conditions that nearly tell some rows from the others."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.explore.levels import MOST_LEVELS, levels_of
from core.explore.merging import merged
from core.explore.row_rule import RowRule, Rules, passing, rule_of
from core.table.table import Table

MOST_CONDITIONS, LEAST_FIT, LEAST_ROWS = 5, 0.9, 5
_LEAST_GAIN = 0.01
_SEARCHED_ROWS, _SEARCHED_CELLS = 10_000, 400_000


@dataclass(frozen=True)
class ShortRule:
    rules: Rules
    caught: int
    """Of the chosen rows."""
    others: int


def short_rule(table: Table, chosen: np.ndarray, among: np.ndarray, columns: Sequence[str]) -> ShortRule | None:
    """None unless it covers nine in ten of the chosen rows, and as large a share of what it covers is chosen.

    It is sought in a sample of a large table, and counted on all rows.
    """
    rest, most = among & ~chosen, min(_SEARCHED_ROWS, _SEARCHED_CELLS // max(len(columns), 1))
    if chosen.sum() < LEAST_ROWS or not rest.any():
        return None
    rules = closest_rule(table, chosen, rest, columns, MOST_CONDITIONS, most)
    covered = passing(table, rules)
    found = ShortRule(rules, int((covered & chosen).sum()), int((covered & rest).sum()))
    fits = found.caught >= LEAST_FIT * max(chosen.sum(), found.caught + found.others)
    return found if rules and fits else None


def closest_rule(
    table: Table, chosen: np.ndarray, rest: np.ndarray, columns: Sequence[str], conditions: int, most_rows: int
) -> Rules:
    """However badly it fits. It is sought in at most so many of the chosen rows, and as many of the rest."""
    random = np.random.default_rng(0)
    sides = [np.flatnonzero(side) for side in (chosen, rest)]
    drawn = [random.choice(side, min(len(side), most_rows), replace=False) for side in sides]
    weights = np.repeat([len(side) / len(part) for side, part in zip(sides, drawn, strict=True)], list(map(len, drawn)))
    rows = np.concatenate(drawn)
    return _Search(table.taking(rows, "sample"), weights * chosen[rows], weights, columns).best(conditions)


@dataclass(frozen=True)
class _Search:
    """Adds the condition that most raises F1, then settles each anew beside the others."""

    table: Table
    hits: np.ndarray
    weights: np.ndarray
    columns: Sequence[str]

    def best(self, conditions: int) -> Rules:
        rules, score = list[RowRule](), 0.0
        while len(rules) < conditions and (added := self._next(rules, self.columns)):
            longer, reached = [*rules, added[1]], added[0]
            for _ in range(2 * len(longer) * bool(rules)):
                first, *others = longer
                reached, rule = self._next(others, [first.column]) or (reached, first)
                longer = [*others, rule]
            if reached < score + _LEAST_GAIN:
                break
            rules, score = longer, reached
        return _in_ranges(rules)

    def _next(self, rules: list[RowRule], columns: Sequence[str]) -> tuple[float, RowRule] | None:
        rows = np.flatnonzero(passing(self.table, tuple(rules)))
        found = [each for name in columns for each in self._conditions(self.table.frame[name].iloc[rows], rows)]
        return max(found, key=lambda each: each[0], default=None)

    def _conditions(self, column: pd.Series, rows: np.ndarray) -> list[tuple[float, RowRule]]:
        name = str(column.name)
        if column.dtype.kind not in "fM":
            levels = levels_of(column, 3 * MOST_LEVELS)
            hits, sizes = (np.bincount(levels.codes, each[rows], len(levels.names)) for each in self._sums)
            named = [code for code in np.flatnonzero(sizes).tolist() if not rule_of(levels, code).negated]
            order = sorted(named, key=lambda code: -hits[code] / sizes[code])[:MOST_LEVELS]
            if not order:
                return []
            scores = self._f1(hits[order].cumsum(), sizes[order].cumsum())
            ((rule,),) = merged((rule_of(levels, code),) for code in order[: scores.argmax() + 1])
            return [(scores.max(), rule)]
        known = column.notna().to_numpy()
        values, codes = np.unique(column.to_numpy()[known], return_inverse=True)
        if len(values) < 2:
            return []
        hits, sizes = (np.bincount(codes, each[rows][known]).cumsum() for each in self._sums)
        below, above = self._f1(hits[:-1], sizes[:-1]), self._f1(hits[-1] - hits[:-1], sizes[-1] - sizes[:-1])
        up_to, past = (_between(*values[at : at + 2]) for at in (below.argmax(), above.argmax()))
        rule = RowRule(name, ends="left")
        return [(below.max(), replace(rule, high=up_to)), (above.max(), replace(rule, low=past))]

    @property
    def _sums(self) -> tuple[np.ndarray, np.ndarray]:
        return self.hits, self.weights

    def _f1(self, hits: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        return 2 * hits / (sizes + self.hits.sum())


def _in_ranges(rules: list[RowRule]) -> Rules:
    """With the two bounds of a column as one rule."""
    lows = {rule.column: rule for rule in rules if rule.low is not None}
    highs = {rule.column: rule for rule in rules if rule.high is not None and rule.column in lows}
    ranges = {lows[name]: replace(lows[name], high=rule.high) for name, rule in highs.items()}
    return tuple(ranges.get(rule, rule) for rule in rules if rule not in highs.values())


def _between(low: np.generic, high: np.generic) -> float:
    """The roundest value above `low`, and no more than `high`."""
    if isinstance(high, np.datetime64):
        day = pd.Timestamp(high).normalize()
        return (day if day > low else pd.Timestamp(high)).to_pydatetime()
    middle = (low.item() + high.item()) / 2
    tried = (float(f"{middle:.{digits}g}") for digits in range(1, 16))
    return next((value for value in tried if low.item() < value <= high.item()), high.item())

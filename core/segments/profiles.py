"""What sets each segment apart, in the table's own columns and units."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np
import pandas as pd

from core.explore.levels import MISSING, OTHER, levels_of
from core.explore.row_rule import RowRule, Rules, passing
from core.explore.short_rule import closest_rule
from core.phrases import counted, figure, joined, percent, quoted
from core.table.profile import iso
from core.table.table import Table, as_floats

MOST_CONDITIONS = 3
_TELLING = 0.25
"""A smaller difference, in standard deviations, is not put into words."""
_RULE_ROWS, _RULE_COLUMNS = 3000, 8
_LEAST_LEVEL_SPREAD = 0.3
"""So that a rare level does not seem to set a segment apart by a handful of rows."""


@dataclass(frozen=True)
class Trait:
    """A number's mean, or the share of rows that have a level."""

    column: str
    level: str | None
    whole: float
    means: np.ndarray
    """Of each segment."""
    spread: float
    is_date: bool = False

    @property
    def differences(self) -> np.ndarray:
        """From the whole table, in its standard deviations."""
        return np.nan_to_num((self.means - self.whole) / self.spread)

    @property
    def label(self) -> str:
        if self.level is None:
            return self.column
        return f"{self.column} is {'missing' if self.level == MISSING else self.level}"

    def strength(self, segment: int) -> float:
        """A level that the segment lacks counts for less: what it is says more than what it is not."""
        difference = self.differences[segment]
        return abs(difference) * (0.7 if self.level is not None and difference < 0 else 1)

    def shown(self, value: float) -> str:
        if not np.isfinite(value):
            return "–"
        if self.is_date:
            return str(np.datetime64(round(value), "D"))
        if self.level is not None:
            return percent(value)
        return f"{value:,.0f}" if 1000 <= abs(value) < 10_000 <= np.nanmax(np.abs(self.means)) else figure(value)

    def clause(self, segment: int) -> str:
        own, whole = self.shown(self.means[segment]), self.shown(self.whole)
        if self.level is not None:
            level = "missing" if self.level == MISSING else quoted(self.level)
            return f"{quoted(self.column)} is {level} in {own} (against {whole})"
        words = ("earlier", "later") if self.is_date else ("lower", "higher")
        return f"{quoted(self.column)} is {words[int(self.differences[segment] > 0)]} ({own} against {whole})"


@dataclass(frozen=True)
class Profile:
    rows: int
    share: float
    sentence: str
    rules: Rules
    caught: int
    """Of its own rows, by the rules."""
    others: int
    typical: np.ndarray
    """Positions in the dataset's table."""

    @property
    def size(self) -> str:
        return f"{counted(self.rows, 'row')} ({percent(self.share)})"

    @property
    def rule(self) -> str:
        return " and ".join(map(_in_words, self.rules))

    @property
    def rule_sentence(self) -> str:
        if not (self.rules and self.caught):
            return "No short rule describes it."
        found, right = self.caught / self.rows, self.caught / (self.caught + self.others)
        lead = "As a rule" if min(found, right) >= 0.7 else "No short rule describes it well. The closest"
        return f"{lead}: {self.rule}. " + (
            f"That finds {percent(found)} of its rows, and is right for {percent(right)} of those it picks."
        )


def traits_of(
    table: Table, columns: Sequence[str], codes: np.ndarray, count: int, as_levels: bool = False
) -> list[Trait]:
    """Those in which the segments differ most first."""
    codes = codes.astype(np.intp)
    sizes = np.bincount(codes, minlength=count)
    with np.errstate(all="ignore"):
        traits = [each for name in columns for each in _traits(table.frame[name], codes, sizes, as_levels)]
    return sorted(traits, key=lambda each: -(sizes @ each.differences**2))


def _traits(column: pd.Series, codes: np.ndarray, sizes: np.ndarray, as_levels: bool) -> list[Trait]:
    name, count = str(column.name), len(sizes)
    if as_levels or column.dtype.kind not in "fM":
        levels = levels_of(column)
        width = len(levels.names)
        crossed = np.bincount(codes * width + levels.codes, minlength=count * width).reshape(count, width)
        used = [code for code in levels.used if levels.names[code] != OTHER]
        return [_share(name, levels.names[code], crossed[:, code], sizes) for code in used if len(levels.used) > 1]
    known = np.isfinite(values := as_floats(column))
    counts = sizes if (complete := known.all()) else np.bincount(codes[known], minlength=count)
    traits = [] if complete else [_share(name, MISSING, sizes - counts, sizes)]
    if not complete:
        values, codes = values[known], codes[known]
    if len(values) and (spread := values.std()) > 0:
        means = np.bincount(codes, values, count) / counts
        traits.append(Trait(name, None, values.mean(), means, spread, column.dtype.kind == "M"))
    return traits


def _share(column: str, level: str, counts: np.ndarray, sizes: np.ndarray) -> Trait:
    whole = counts.sum() / sizes.sum()
    return Trait(column, level, whole, counts / sizes, max(np.sqrt(whole * (1 - whole)), _LEAST_LEVEL_SPREAD))


def profile(table: Table, codes: np.ndarray, segment: int, traits: Sequence[Trait], typical: np.ndarray) -> Profile:
    """The rule is sought in a sample of a large table, and counted on all its rows."""
    own = codes == segment
    strongest: dict[str, Trait] = {}
    for trait in sorted(traits, key=lambda each: -each.strength(segment)):
        strongest.setdefault(trait.column, trait)
    clauses = [each.clause(segment) for each in strongest.values() if abs(each.differences[segment]) >= _TELLING][:3]
    sentence = f"{joined(clauses)}." if clauses else "It is close to the whole table in every column."
    rows, rules = int(np.count_nonzero(own)), Rules()
    if 0 < rows < len(own):
        rules = closest_rule(table, own, ~own, list(strongest)[:_RULE_COLUMNS], MOST_CONDITIONS, _RULE_ROWS)
    covered = passing(table, rules)
    caught = int(np.count_nonzero(covered & own))
    return Profile(rows, rows / len(own), sentence, rules, caught, int(np.count_nonzero(covered)) - caught, typical)


def _in_words(rule: RowRule) -> str:
    if rule.levels:
        levels = " or ".join("missing" if level == MISSING else quoted(level) for level in rule.levels)
        return f"{quoted(rule.column)} is {levels}"
    low, high = rule.low, rule.high
    if isinstance(low or high, datetime):
        ends = [f"{word} {iso(pd.Timestamp(end))}" for word, end in (("from", low), ("before", high)) if end]
    else:
        ends = [f"{word} {end:,.15g}" for word, end in (("at least", low), ("under", high)) if end is not None]
    return f"{quoted(rule.column)} is {' but '.join(ends)}"

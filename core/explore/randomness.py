"""How the rows with a gap differ from the rest, which can refute "missing completely at random"."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.explore.association import measured, plottable
from core.explore.contingency import contingency
from core.explore.corrections import holm
from core.explore.difference import difference
from core.explore.levels import Levels
from core.explore.links import LEVEL, link
from core.phrases import counted, listed, percent, quoted
from core.table.table import Table

CAVEAT = (
    'These tests can refute "missing completely at random", but never confirm it: '
    "a gap may depend on the very value that is missing, or on something that the table does not hold."
)


@dataclass(frozen=True)
class Randomness:
    column: str
    gaps: int
    tests: pd.DataFrame
    """For each other column: the strength from 0 to 1, the effect, p, Holm's corrected p, and the finding in words."""

    @property
    def differing(self) -> list[str]:
        return list(self.tests["column"][self.tests["corrected p"] < LEVEL])

    def sentence(self, target: str | None) -> str:
        if self.tests.empty:
            return f"There is nothing to compare the gaps in {quoted(self.column)} with."
        if not self.differing:
            few = f" With {counted(self.gaps, 'gap')}, only a large difference could show." * (self.gaps < 20)
            return f"No column differs between the rows with and without {quoted(self.column)}.{few}"
        advice = " The target differs too, so mark these gaps before you fill them." * (target in self.differing)
        return (
            f"{quoted(self.column)} is not missing completely at random: rows with a gap differ in "
            f"{listed(self.differing)}. Dropping those rows would bias the table.{advice}"
        )


def randomness(table: Table, column: str, as_levels: Collection[str] = ()) -> Randomness:
    is_gap = table.column(column).isna().to_numpy()
    others = [name for name in plottable(table) if name != column]
    return Randomness(column, int(is_gap.sum()), _contrasts(table, is_gap, others, as_levels))


def _contrasts(table: Table, chosen: np.ndarray, columns: list[str], as_levels: Collection[str]) -> pd.DataFrame:
    """The t-test and Cohen's d for numbers and dates; χ² and Cramér's V for categories."""
    sides, rows = Levels("rows with the gap", ("rest", "chosen"), chosen.astype(np.int32)), []
    for name in columns:
        other = measured(table, name, as_levels)
        test = _of_levels(sides, other) if isinstance(other, Levels) else _of_numbers(sides, other, table.kinds[name])
        rows += [(name, *test)] if test else []
    tests = pd.DataFrame(rows, columns=["column", "strength", "measure", "effect", "p", "finding"])
    tests.insert(5, "corrected p", holm(tests["p"]))
    tests["finding"] = tests["finding"].where(tests["corrected p"] < LEVEL, "No difference beyond chance")
    return tests.sort_values(["corrected p", "strength"], ascending=[True, False], ignore_index=True)


_Test = tuple[float, str, float, float, str]


def _of_numbers(sides: Levels, values: np.ndarray, kind: str) -> _Test | None:
    found = difference(values, sides)
    # In a skewed column, Welch's test is fooled if the few rows miss its tail, and the pooled one if they hit it.
    if np.isnan(p := float(np.maximum(found.welch_p, found.anova_p))):
        return None
    if found.rows.min() == 1:  # any row that lies as far out could have been the one
        middle, known = np.average(found.means, weights=found.rows), values[np.isfinite(values)]
        p = float(np.mean(abs(known - middle) >= abs(found.means[found.rows.argmin()] - middle) * (1 - 1e-9)))
    strength, more = float(np.sqrt(found.eta_squared)), found.means[1] > found.means[0]
    size = abs(found.cohens_d)
    how_far = "slightly" if size < 0.5 else "clearly" if size < 0.8 else "much"
    way = ("earlier", "later")[int(more)] if kind == "datetime" else ("lower", "higher")[int(more)]
    return strength, "Cohen's d", found.cohens_d, p, f"{how_far.capitalize()} {way} in {sides.column}"


def _of_levels(sides: Levels, other: Levels) -> _Test | None:
    found, overall = contingency(sides, other), link(sides, other)
    if not found.freedom:
        return None
    level = int(found.residuals[1].argmax())
    without, with_gap = found.counts[:, level] / found.counts.sum(axis=1)
    finding = (
        f"{quoted(found.within[level])} is {percent(with_gap)} of {sides.column}, and {percent(without)} of the "
        f"rest: a {overall.size} link"
    )
    return overall.strength, overall.measure, overall.strength, overall.p, finding

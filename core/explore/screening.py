"""Finding the strongest links among many columns at once, on a sample of the rows."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pandas as pd

from core.explore.association import measured
from core.explore.levels import MISSING, OTHER, Levels, levels_of
from core.explore.links import Link, Measured, link
from core.explore.rank_test import rank_p, ranks
from core.explore.sampling import sample_of
from core.explore.twins import TWINS, are_twins
from core.table.table import Table

MOST_ROWS, MOST_COLUMNS = 5000, 200
STRICT = 0.01
"""The chance that unrelated columns show any link at all."""
_MOST_CELLS, _FEWEST_ROWS = 2_000_000, 500
_MOST_LEVELS, _LEVELS_IN_ALL = 30, 1000
_MOST_TESTED = 60
_OF_SERIALS, _LEAST_SERIAL = 0.01, 100_000
MODERATE = 0.3

Pair = tuple[str, str]


@dataclass(frozen=True, eq=False)
class Screen:
    """The columns that vary, and that are no ids in effect."""

    values: dict[str, Measured]
    strengths: pd.DataFrame
    """Of each pair, from 0 to 1: by ranks and the commonest levels, and less chance's share."""
    spreads: pd.Series
    """From 0 for a column that is one value throughout, to 1 where no value has over half of the rows.

    Serial numbers get next to 0, since their links say little.
    """
    target: str | None
    among: int
    """How many columns there were to pick from."""

    def to_target(self) -> dict[str, Link]:
        """The links that chance does not explain, the strongest first."""
        if self.target is None or self.target not in self.values:
            return {}
        likeliest = self.strengths[self.target].drop(self.target).nlargest(_MOST_TESTED // 3).index
        found = {name: self._tested(name, self.target, self.among - 1) for name in likeliest}
        real = [name for name in found if found[name].p < STRICT]
        return {name: found[name] for name in sorted(real, key=lambda name: -found[name].beyond_chance)}

    def pairs(self, skipped: Collection[frozenset[str]] = ()) -> dict[Pair, Link]:
        """Other links that neither chance nor gaps explain, the strongest first, but those of a few rows last.

        For variety, a column is in no further pair once it has one, though of twins the first goes on.
        """
        names = [name for name in self.values if name != self.target]
        spreads = self.spreads[names].to_numpy()
        interest = np.triu(self.strengths.loc[names, names].to_numpy() * np.minimum.outer(spreads, spreads) ** 0.5, 1)
        best = np.argsort(-interest, axis=None, kind="stable")[: np.count_nonzero(interest)]
        found, taken = dict[Pair, Link](), set[str]()
        ordered = ((names[cell // len(names)], names[cell % len(names)]) for cell in best)
        free = (pair for pair in ordered if taken.isdisjoint(pair) and frozenset(pair) not in skipped)
        for pair in islice(free, _MOST_TESTED):
            tested = self._tested(*pair, self.among * (self.among - 1) // 2)
            if tested.p < STRICT and not _restates_gaps(self.values[pair[0]], self.values[pair[1]], tested):
                found[pair] = tested
                taken.update(pair[1:] if self.seem_twins(pair, tested) else pair)
        return found

    def seem_twins(self, pair: Pair, found: Link) -> bool:
        """By their values or by their ranks."""
        return bool(self.strengths.at[pair] >= TWINS) or are_twins(self.values[pair[0]], self.values[pair[1]], found)

    def _tested(self, one: str, other: str, tests: int) -> Link:
        a, b = self.values[one], self.values[other]
        plain = link(a, b)
        if not plain.is_real:
            return replace(plain, p=1.0)
        return replace(plain, p=rank_p(a, b)).among(tests)


def _restates_gaps(a: Measured, b: Measured, found: Link) -> bool:
    """Whether little is left of a link where both are known, as of "no fireplace, and no quality of it"."""
    gaps = [each.codes == each.names.index(MISSING) for each in (a, b) if isinstance(each, Levels) and each.has_gaps]
    if not np.any(gaps):
        return False
    known = ~np.any(gaps, axis=0)
    a, b = (Levels("", each.names, each.codes[known]) if isinstance(each, Levels) else each[known] for each in (a, b))
    return rank_p(a, b) >= STRICT or link(a, b).beyond_chance < min(MODERATE, found.beyond_chance / 2)


def screen(table: Table, columns: Sequence[str], target: str | None, as_levels: Collection[str] = ()) -> Screen:
    """Past `MOST_COLUMNS`, it keeps the numbers that are closest to the target, or else the first columns."""
    names = list(dict.fromkeys([*filter(None, [target]), *columns]))
    kept = _closest(table, names, target, as_levels) if target and len(names) > MOST_COLUMNS else names[:MOST_COLUMNS]
    sample = sample_of(table, kept, MOST_ROWS)
    most = int(np.clip(_LEVELS_IN_ALL // max(len(sample.names("categorical")), 1), 6, _MOST_LEVELS))
    values, blocks, spreads = {}, [], []
    for name in kept:
        each = measured(sample, name, as_levels) if _is_number(sample, name, as_levels) else _levels(sample, name, most)
        if (block := _block(each)).size and not (name != target and _is_scattered(each)):
            values[name] = each
            blocks.append(block)
            spreads.append(_OF_SERIALS if _is_serial(each) else min(2 * (1 - _top_share(each)), 1))
    strengths = pd.DataFrame(_strengths(blocks), list(values), list(values))
    return Screen(values, strengths, pd.Series(spreads, list(values), dtype=float), target, len(names))


def _is_number(table: Table, name: str, as_levels: Collection[str]) -> bool:
    return table.kinds[name] in ("numeric", "datetime") and name not in as_levels


def _levels(sample: Table, name: str, most: int) -> Levels:
    column = sample.column(name)
    folded = levels_of(column, len(column) if column.dtype.kind == "f" else most)
    return replace(folded, source=None)


def _is_scattered(values: Measured) -> bool:
    """Whether the levels are so many that no chart of them would say anything."""
    if not isinstance(values, Levels):
        return False
    counts, rows = values.counts, len(values.codes)
    folded = counts[values.names.index(OTHER)] if values.folded else 0
    return bool(max(np.count_nonzero(counts), folded) * 2 > rows)


def _is_serial(values: Measured) -> bool:
    """Whether they are long whole numbers that never repeat, though so close together that amounts would."""
    if isinstance(values, Levels) or not np.all(np.isfinite(values) & (values >= _LEAST_SERIAL)) or (values % 1).any():
        return False
    steps = np.diff(np.sort(values))
    return bool(steps.all() and np.median(steps) < len(values) / 20)


def _top_share(values: Measured) -> float:
    if isinstance(values, Levels):
        return float(values.counts.max() / len(values.codes))
    known = values[np.isfinite(values)]
    return 1 - np.count_nonzero(known != np.median(known)) / len(values)


def _block(values: Measured) -> np.ndarray:
    """Centred columns, so scaled that the squares of two blocks' products add up to r², η² or χ² / n.

    It is empty if the values do not vary.
    """
    if isinstance(values, Levels):
        used = np.flatnonzero(counts := values.counts)
        if len(used) < 2:
            return np.empty((len(values.codes), 0))
        return ((values.codes[:, None] == used) - counts[used] / len(values.codes)) / np.sqrt(counts[used])
    block = _standardised(ranks(values)[:, None])
    return block if block.any() else block[:, :0]


def _standardised(matrix: np.ndarray) -> np.ndarray:
    """Each column centred and of length 1, with 0 for a gap."""
    known = np.isfinite(matrix)
    filled = np.where(known, matrix, 0)
    with np.errstate(all="ignore"):
        centred = np.where(known, filled - filled.sum(axis=0) / known.sum(axis=0), 0)
        return np.nan_to_num(centred / np.linalg.norm(centred, axis=0))


def _strengths(blocks: list[np.ndarray]) -> np.ndarray:
    if not blocks:
        return np.empty((0, 0))
    whole, widths = np.hstack(blocks, dtype=np.float32), np.array([block.shape[1] for block in blocks])
    starts, freedom = np.cumsum(widths) - widths, np.maximum(widths - 1, 1)
    shared = np.add.reduceat(np.add.reduceat((whole.T @ whole) ** 2, starts, axis=0), starts, axis=1)
    by_chance = np.outer(freedom, freedom) / (len(whole) - 1)
    strengths = np.sqrt(np.clip((shared - by_chance) / np.minimum.outer(freedom, freedom), 0, 1))
    np.fill_diagonal(strengths, 1)
    return strengths


def _closest(table: Table, names: list[str], target: str, as_levels: Collection[str]) -> list[str]:
    """The target, the first columns that are no numbers, and the numbers that correlate most with it."""
    numbers = [name for name in names if table.kinds[name] == "numeric" and name != target]
    others = [name for name in names if table.kinds[name] != "numeric" and name != target]
    others = others[: max(MOST_COLUMNS // 2, MOST_COLUMNS - 1 - len(numbers))]
    sample = sample_of(table, [target, *numbers], min(max(_MOST_CELLS // len(names), _FEWEST_ROWS), MOST_ROWS))
    aims = _block(measured(sample, target, as_levels))
    closeness = ((aims.T @ _standardised(sample.frame[numbers].to_numpy(float))) ** 2).sum(axis=0)
    best = np.sort(np.argsort(-closeness, kind="stable")[: MOST_COLUMNS - 1 - len(others)])
    return [target, *others, *(numbers[at] for at in best)]

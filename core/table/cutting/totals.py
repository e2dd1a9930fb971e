"""Rows that are labelled as totals, and the sums that prove them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from core.portable.strays import ADDITIONS, LEADING, LOOKED_AT, MEAN, TOTAL
from core.table.cutting.cells import Cells, TextColumn
from core.table.notation import markers
from core.table.notation.numbers import parse_numbers
from core.table.notation.spelling import matching

PLAIN_TOTAL = r"(?i:(grand |sub[- ]?)?totals?:?)"
_MOST_SEARCHED = 20_000


class Marked(NamedTuple):
    """A file or a piece of it, with a mask of the rows labelled as totals, and one of the averages beside them."""

    cells: Cells
    totals: np.ndarray
    means: np.ndarray
    last: bool = True


def labelled(column: TextColumn, words: str) -> np.ndarray:
    """For each row. A column of very many texts is searched only if such a label is among its last."""
    if len(column.values) <= _MOST_SEARCHED or matching(column.values.take(column.codes[-12:]), words).any():
        found = matching(column.values, words)
        if found.any():
            return found[column.codes]
    return np.zeros(len(column.codes), dtype=bool)


def numbers_of(column: TextColumn, decimal: str) -> np.ndarray:
    """For each row. Gaps are set aside first, since one of them would slow the parsing of all."""
    filled, values = ~column.among(markers.AMONG_VALUES), np.full(len(column.values), np.nan)
    values[filled] = parse_numbers(column.values.filter(filled), decimal)
    return values[column.codes]


def labelled_rows(cells: Cells, words: str) -> np.ndarray:
    return np.logical_or.reduce([labelled(column, words) for column in list(cells.columns.values())[:LOOKED_AT]])


def proven_totals(cells: Cells, data: np.ndarray) -> np.ndarray:
    """The rows among `data` that are labelled as totals, if all of them are sums, with the averages beside them."""
    for totals, means in _candidates(cells, data):
        if are_sums([Marked(cells, totals, means)]):
            return totals | means
    return np.zeros(cells.rows, dtype=bool)


def leading_label(cells: Cells) -> int | None:
    """The first row that is labelled as a total, if it is at the top."""
    columns = list(cells.columns.values())[:LOOKED_AT]
    rows = range(min(LEADING, cells.rows))
    return next((row for row in rows if matching(pa.array([each.cell(row) for each in columns]), TOTAL).any()), None)


def heads_the_rest(row: int, pieces: Iterable[Cells]) -> bool:
    """Whether a file's row has no number above it, and sums those below: all, or all but other totals."""
    held: dict[tuple[str, str], float] = {}
    sums: dict[tuple[str, str], np.ndarray] = {}
    for number, cells in enumerate(pieces):
        keys = list(held) if number else [(each.name, each.decimal) for each in _accounts(cells)]
        plain = ~labelled_rows(cells, TOTAL)
        for key in (key for key in keys if key[0] in cells.columns):
            numbers = np.nan_to_num(numbers_of(cells.columns[key[0]], key[1]), posinf=0, neginf=0)
            if not number:
                if numbers[:row].any() or not numbers[row]:
                    continue
                held[key], numbers[row] = numbers[row], 0
            sums[key] = sums.get(key, 0) + np.array(
                [numbers.sum(), numbers[plain].sum(), np.count_nonzero(numbers[plain])]
            )
        if not held:
            return False
    additions = {key[0]: each[2] - 1 for key, each in sums.items() if _close(each[:2], np.array(held[key])).any()}
    return bool(sum(additions.values()) >= ADDITIONS)


def _candidates(cells: Cells, data: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Every such label, and then fewer, as a film may be called `Total Recall` and a size `All`."""
    columns = list(cells.columns.values())[:LOOKED_AT]
    each = [found for column in columns if (found := labelled(column, TOTAL) & data).any()]
    if not each:
        return
    mean, nothing = labelled_rows(cells, MEAN) & data, np.zeros(cells.rows, dtype=bool)
    choices = [np.logical_or.reduce(each), *each, labelled_rows(cells, PLAIN_TOTAL) & data]
    for totals in {choice.tobytes(): choice for choice in choices if choice.any()}.values():
        beside = np.r_[False, totals[:-1]] | np.r_[totals[1:], False]
        # A level called `average` is found elsewhere too.
        if mean.any() and (mean <= beside & ~totals).all():
            yield totals, mean
        yield totals, nothing


@dataclass
class _Account:
    """A column's sums so far, with one decimal mark."""

    name: str
    decimal: str
    whole: float = 0
    at_last_total: float = 0
    terms: int = 0
    additions: int = 0
    totals: int = 0

    def adds_up(self, column: TextColumn, totals: np.ndarray, means: np.ndarray) -> bool:
        """Whether each of these totals sums the rows above it: all of them, or those since the last one."""
        if not self.totals and totals.any() and self._falls_short(column, int(totals.argmax()), means):
            return False
        numbers = numbers_of(column, self.decimal)
        terms = np.where(totals | means | ~np.isfinite(numbers), 0, numbers)
        sums, held = self.whole + terms.cumsum()[totals], numbers[totals]
        since = np.diff(sums, prepend=self.at_last_total)
        if len(sums):
            self.at_last_total, self.totals = sums[-1], self.totals + len(sums)
            self.additions = self.terms + int(np.count_nonzero(terms[: np.flatnonzero(totals)[-1]])) - self.totals
        self.whole, self.terms = self.whole + terms.sum(), self.terms + int(np.count_nonzero(terms))
        # A real row among the means would spoil a sum, unless it holds nothing here.
        return bool((_close(sums, held) | _close(since, held)).all() and np.nan_to_num(numbers[means]).all())

    def _falls_short(self, column: TextColumn, row: int, means: np.ndarray) -> bool:
        """Whether the first total is less than the rows just above it, which spares parsing most columns whole."""
        rows = np.arange(max(row - 200, 0), row + 1)
        *near, held = parse_numbers(column.values.take(column.codes[rows[~means[rows]]]), self.decimal)
        above = np.nan_to_num(near)
        if row <= 200:
            return not _close(self.whole + above.sum(), held)
        return bool(np.isnan(held) or (above.min(initial=0) >= 0 and held < above.sum() * 0.999))


def are_sums(pieces: Iterable[Marked]) -> bool:
    """Whether some column proves every total of a file."""
    accounts = None
    for cells, totals, means, last in pieces:
        proving = (
            each
            for each in accounts or _accounts(cells)
            if each.name in cells.columns and each.adds_up(cells.columns[each.name], totals, means)
        )
        if last:
            return _beyond_chance(proving, 1 if totals[-1] or means[-1] else ADDITIONS)
        if not (accounts := list(proving)):
            break
    return False


def _beyond_chance(proving: Iterator[_Account], needed: int) -> bool:
    additions = {}
    for each in proving:
        additions[each.name] = max(each.additions, 0)
        if sum(additions.values()) >= needed:
            return True
    return False


def _accounts(cells: Cells) -> Iterator[_Account]:
    """Of the columns of numbers, with each decimal mark that reads them."""
    for name, column in list(cells.columns.items())[:LOOKED_AT]:
        sample = column.values[:200]
        point, comma = (parse_numbers(sample, mark) for mark in ".,")
        most = max(np.isfinite(point).sum(), np.isfinite(comma).sum(), 1)
        if np.isfinite(point).sum() == most:
            yield _Account(name, ".")
        if np.isfinite(comma).sum() == most and not np.array_equal(point, comma, equal_nan=True):
            yield _Account(name, ",")


def _close(sums: np.ndarray, held: np.ndarray) -> np.ndarray:
    return np.isclose(sums, held, rtol=1e-4)

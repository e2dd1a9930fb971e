"""How many rows a join finds a match for, which keys it misses, and why."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.phrases import counted, listed, percent, quoted
from core.portable.joining import Join
from core.steps._keys import shown, sort_of
from core.table.table import Table

_MOST_SHOWN, _MOST_TRIED = 10, 20_000
_Change = Callable[[pd.Series], pd.Series]


@dataclass(frozen=True)
class Matches:
    table: str
    rows: int
    matched: int
    without_key: int
    missed: pd.DataFrame
    """The commonest keys that have no match, with their numbers of rows in the last column."""
    why_not: str | None

    def sentence(self) -> str:
        if self.matched == self.rows:
            return f"Every row has a match in {quoted(self.table)}."
        some = f"{percent(self.matched / self.rows)} of the rows have" if self.matched else "No row has"
        keys = [", ".join(key) for key in self.missed.iloc[:3, :-1].to_numpy()]
        return "".join(
            [
                f"{some} a match in {quoted(self.table)}.",
                f" The commonest keys without one: {listed(keys)}." if any(keys) else "",
                f" The key is missing in {counted(self.without_key, 'row')}." if self.without_key else "",
            ]
        )


def matches_of(how: Join, table: Table) -> Matches:
    how, rows, other = replace(how.only(()), repeats=None), table.frame[how.inputs], table.further[how.table].frame
    missed = rows[how.matches(rows, how.carried(other)) < 0]
    keyed = missed.dropna()
    counts = keyed[how.on or how.inputs].value_counts().head(_MOST_SHOWN)
    common = counts[counts > 0].index.to_frame(index=False).astype(object).map(shown)
    common.insert(common.shape[1], "rows", counts[counts > 0].to_numpy(), allow_duplicates=True)
    why = _why_not(how, keyed.iloc[:: len(keyed) // _MOST_TRIED + 1], other) if len(keyed) else None
    return Matches(how.table, len(rows), len(rows) - len(missed), len(missed) - len(keyed), common, why)


def _why_not(how: Join, missed: pd.DataFrame, other: pd.DataFrame) -> str | None:
    """The first change that would find most of the missed rows a match."""
    for changed, own, theirs, reason in _changes(how, missed, other):
        if (changed.matches(own, changed.carried(theirs)) >= 0).mean() > 0.5:
            return reason
    return None


def _changes(
    how: Join, own: pd.DataFrame, other: pd.DataFrame
) -> Iterator[tuple[Join, pd.DataFrame, pd.DataFrame, str]]:
    other = other[how.other_inputs]
    for name, other_name in zip(how.on, how.other_on, strict=True):
        there = f"{quoted(other_name)} in {quoted(how.table)}"
        tries: list[tuple[_Change, _Change, str]] = []
        if sort_of(own[name]) == sort_of(other[other_name]) == "dates":
            order = "Most would match with day and month swapped: correct the date order of"
            timed = {bool((each.dropna() != _day(each.dropna())).any()) for each in (own[name], other[other_name])}
            hours = f"Only one of {quoted(name)} and {there} has times of day: join as of that time instead."
            tries = [
                *([(_day, _day, hours)] if len(timed) == 2 else []),
                (pd.Series.copy, _swapped, f"{order} {there}."),
                (_swapped, pd.Series.copy, f"{order} {quoted(name)}."),
            ]
        elif sort_of(own[name]) == sort_of(other[other_name]) == "text":
            reason = f"Most differ from {there} only in spaces, punctuation or case: a formula can respell them."
            tries = [(_letters, _letters, reason)]
        for change, other_change, reason in tries:
            changed, other_changed = own.copy(), other.copy()
            changed[name], other_changed[other_name] = change(own[name]), other_change(other[other_name])
            yield how, changed, other_changed, reason
    if how.time:
        reason = f"Most of their keys are in {quoted(how.table)}, but only at later times"
        by_key = replace(how, time=None, other_time=None, days=None).only(())
        if how.on:
            yield by_key, own, other, reason + ("." if how.days is None else ", or too long before.")


def _day(dates: pd.Series) -> pd.Series:
    return dates.dt.normalize()


def _swapped(dates: pd.Series) -> pd.Series:
    parts = pd.DataFrame({"year": dates.dt.year, "month": dates.dt.day, "day": dates.dt.month})
    return pd.to_datetime(parts, errors="coerce") + (dates - _day(dates))


def _letters(texts: pd.Series) -> pd.Series:
    levels = texts.cat.categories.str.casefold().str.replace(r"[\s\-_.,:/'#()]+", "", regex=True)
    return pd.Series(np.append(levels.to_numpy(object), np.nan)[texts.cat.codes], texts.index, object)

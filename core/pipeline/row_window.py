"""One row's window of history, with the rows of its key and whether each is counted."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.errors import FoldwiseError
from core.portable.history import History
from core.portable.keys import in_ticks, key_codes, key_column
from core.steps._keys import shown
from core.table.table import Derivation, Table

COUNTED, TOO_OLD, NOT_YET, LATER, PASSED_OVER = (
    "Counted",
    "Before the window",
    "Not yet known",
    "Not earlier",
    "Passed over",
)
_TELLING = 6


@dataclass(frozen=True)
class RowWindow:
    how: History
    number: int
    """Of the row in the file, from 1."""
    key: list[str]
    time: float | pd.Timestamp
    start: float | pd.Timestamp | None
    end: float | pd.Timestamp
    figure: object
    events: pd.DataFrame
    """The `time`, `value` and `status` of each row that has its key."""


def telling_row(before: Table, made: Derivation) -> int:
    """The number of a row in the middle of the time whose window holds a few rows."""
    how = made.fetch
    assert isinstance(how, History)
    counting = replace(made, kind="numeric", fetch=replace(how, gives="count"))
    counts = before.deriving([counting], "count").frame[how.name]
    if not counts.count():
        return int(counts.index[0]) + 1
    near = counts.index[(apart := (counts - max(_TELLING, counts.quantile(0.1))).abs()) == apart.min()]
    return int(before.frame[how.time].loc[near].sort_values().index[len(near) // 2]) + 1


def row_window(before: Table, after: Table, how: History, number: int) -> RowWindow:
    if number - 1 not in before.frame.index:
        raise FoldwiseError(f"Row {number:,} is not among the rows that the filters keep. Choose another.")
    row, past = before.frame.loc[[number - 1]], before.looked_into(how).frame
    if row[[*how.key, how.time]].isna().any(axis=None):
        raise FoldwiseError(f"Row {number:,} lacks its key or its time, so it has no history. Choose another.")
    others = [key_column(past[name], each) for name, each in zip(how.other_key, how.matching, strict=True)]
    keys = key_codes([row[name] for name in how.key], how.matching, others)[1]
    past = past[np.isfinite(keys + how.times(past, how.other_time))]
    ago, delay = how.times(row, how.time) - how.times(past, how.other_time), in_ticks(how.delay, how.ticks)
    unfit = past[how.column].isna().to_numpy() if how.column else np.zeros(len(past), bool)
    unfit = unfit | (False if how.where is None else ~np.asarray(how.where(past), bool))
    reasons = {
        LATER: ago <= 0,
        NOT_YET: ago <= delay,
        TOO_OLD: ago > delay + in_ticks(how.days, how.ticks),
        PASSED_OVER: unfit,
    }
    times, own = (each.astype(float) if how.ticks else each for each in (past[how.other_time], row[how.time]))
    events = pd.DataFrame(
        {
            "time": times,
            "value": past[how.column] if how.column else np.nan,
            "status": np.select(list(reasons.values()), list(reasons), COUNTED),
        }
    )
    time = own.iloc[0]
    end = _back(time, how.delay)
    start = None if how.days is None else _back(end, how.days)
    key = [shown(row[name].iloc[0]) for name in how.key]
    figure = after.frame[how.name].loc[number - 1]
    return RowWindow(how, number, key, time, start, end, figure, events.sort_values("time", kind="stable"))


def _back(time: float | pd.Timestamp, days: float) -> float | pd.Timestamp:
    if isinstance(time, pd.Timestamp):
        return time - pd.Timedelta(seconds=round(min(days, 100_000) * 86_400))
    return time - days

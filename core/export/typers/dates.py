"""The calls for dates."""

from functools import partial
from operator import methodcaller

import numpy as np
import pandas as pd

from core.export.typers.cells import PLAIN, TRIM, as_text_unless, gaps, own_markers, replacing
from core.portable.chaining import Function, chained
from core.table.notation import zones
from core.table.notation.calendar import Clock
from core.table.notation.dates import DAY_ZERO, REPAIRED, SERIAL
from core.table.notation.spelling import Spelling

_AS_TEXT = methodcaller("astype", "str")


def as_dates(spelling: Spelling) -> list[Function]:
    calendar, style = spelling.calendar, "mixed" if spelling.repairs else "ISO8601"
    calls = [replacing(*repair) for repair in spelling.repairs]
    if calendar.serials and calendar.had_serials:
        calls += _from_serials(*calendar.serials)
    if spelling.repairs:
        calls.append(replacing(f"^(?!{REPAIRED}$)(?=.)", "not written as in training: "))
    dates = methodcaller("apply", pd.to_datetime, format=style, utc=True)
    if calendar.clock:
        calls += [*_from_utc(calendar.clock, dates), replacing(*zones.WITHOUT_ZONE)]
    cells = as_text_unless("datetime") if calls or own_markers(spelling) else PLAIN
    return [cells, gaps(spelling), TRIM, *calls, dates, methodcaller("apply", np.asarray, dtype="datetime64[us]")]


def _from_serials(least: int, most: int) -> list[Function]:
    return _rewriting(
        SERIAL,
        f"a number that is no serial date from {least} to {most}",
        replacing(",", "."),
        methodcaller("astype", float),
        methodcaller("where", methodcaller("apply", methodcaller("between", least, most))),
        methodcaller("mul", 86_400),
        methodcaller("round"),
        methodcaller("apply", pd.to_datetime, unit="s", origin=DAY_ZERO),
    )


def _from_utc(clock: Clock, dates: Function) -> list[Function]:
    if not zones.in_utc(clock):
        return []
    pattern, refusal = zones.utc_pattern(clock), "a time in UTC, whose local time training does not tell"
    if not clock.zone:
        return [replacing(f"^{pattern}$", refusal)]
    place = partial(np.searchsorted, list(clock.known), side="right")
    within = methodcaller("isin", list(range(1, len(clock.known), 2)))
    known = chained(_AS_TEXT, methodcaller("fillna", ""), methodcaller("apply", place), within)
    return _rewriting(
        pattern,
        f"{refusal}. It tells {clock.zone} within {list(clock.known) or 'any period'}",
        dates,
        *([methodcaller("where", known)] if clock.known else []),
        methodcaller("astype", f"datetime64[us, {clock.zone}]"),
    )


def _rewriting(pattern: str, refusal: str, *calls: Function) -> list[Function]:
    """Puts in place of each text that fits the pattern the date that the calls make of it, or else the refusal."""
    fits = chained(replacing(f"^{pattern}$", "?"), methodcaller("isin", ["?"]))
    texts = methodcaller("select_dtypes", exclude="datetime"), _AS_TEXT, replacing(f"^(?!{pattern}$).*", np.nan)
    dates = chained(*texts, *calls, _AS_TEXT, methodcaller("fillna", "?"))
    return [methodcaller("mask", fits, dates), replacing(r"^\?$", refusal)]

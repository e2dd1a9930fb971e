"""Dates as people write them. Each is rewritten with the year first, so that one order holds for a whole column."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from core.table.notation.spelling import Repair, matching, narrowed, repaired
from core.table.options import DateOrder

_ZONE = r" ?(Z|UTC|GMT|[+-]\d\d(:?\d\d)?)"
_TIME = rf"([T ,]+\d{{1,2}}:\d\d(:\d\d(\.\d+)?)?( ?(?i:[ap]m))?({_ZONE})?)?"
_MONTH = r"(?i:jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?)\.?"  # noqa: E501
_WEEKDAY = r"((?i:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DAY = r"\d{1,2}(st|nd|rd|th|\.)?"
_COMPACT = r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(\.0)?"
# With dots and a short year, both other parts need two digits: 1.2.10 is a version.
_ORDER_OPEN = r"\d{1,2}[-/.] ?\d{1,2}[-/.] ?\d{4}|\d{1,2}[-/]\d{1,2}[-/]\d\d|\d\d\.\d\d\.\d\d"
_ORDER_PLAIN = (
    r"\d{4}[-/.]\d{1,2}[-/.]\d{1,2}|\d{4}年\d{1,2}月\d{1,2}日|(19|20)\d\d-(0[1-9]|1[0-2])"
    rf"|{_WEEKDAY}({_DAY}[- /]?{_MONTH}[-, /]*(\d{{4}}|\d\d)|{_MONTH}[- ]({_DAY}[-, ]+)?\d{{4}})"
)
_DATE = f"({_ORDER_OPEN}|{_ORDER_PLAIN}){_TIME}|{_COMPACT}"

_ISO = r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?)?"

_PARTS = r"^(\d{1,2})[-/.] ?(\d{1,2})[-/.] ?(\d{4}|\d\d)\b"
_YEAR_FIRST: dict[str, Repair] = {
    "day": (_PARTS, r"\3-\2-\1"),
    "month": (_PARTS, r"\3-\1-\2"),
    "year": (r"^(\d\d)[-/.](\d{1,2})[-/.](\d{1,2})\b", r"\1-\2-\3"),
}
_ORDER_UNKNOWN: Repair = (_PARTS, r"day and month order unknown in \1/\2/\3")
"""Where the order does not settle it, this makes pandas refuse such a date, and not guess."""
_CENTURY: tuple[Repair, ...] = (
    (r"^(69|[7-9]\d)(-\d{1,2}-\d)", r"19\1\2"),
    (r"^(\d\d)(-\d{1,2}-\d)", r"20\1\2"),
    (r"^(\d{1,2})[- /]?([A-Za-z]{3,9})[- /]?(69|[7-9]\d)\b", r"\1 \2 19\3"),
    (r"^(\d{1,2})[- /]?([A-Za-z]{3,9})[- /]?(\d\d)\b", r"\1 \2 20\3"),
)
_TIDY: tuple[Repair, ...] = (
    (r"^(\d{4})(\d\d)(\d\d)(?:\.0)?$", r"\1-\2-\3"),
    (r"^(\d{4})[/.年](\d{1,2})[/.月](\d{1,2})日?", r"\1-\2-\3"),
)
# pandas reads a 24-hour clock fifty times faster than AM and PM.
_CLOCK: tuple[Repair, ...] = (
    (r" 12(:[\d:.]+) ?[Aa][Mm]", r" 00\1"),
    *((rf" 0?{hour}(:[\d:.]+) ?[Pp][Mm]", rf" {hour + 12}\1") for hour in range(1, 12)),
    (r"(\d) ?[AaPp][Mm]", r"\1"),
)


@dataclass(frozen=True)
class Dates:
    values: np.ndarray
    """NaT where the text is not a date."""
    repairs: tuple[Repair, ...]
    """None at all if every date is in ISO 8601."""
    short_years: bool
    zoned: bool


def look_like_dates(texts: pa.Array) -> np.ndarray:
    return matching(narrowed(texts)[0], _DATE)


def are_compact(texts: pa.Array) -> bool:
    """Whether every text is a date written as YYYYMMDD."""
    return bool(matching(texts[:20], _COMPACT).all() and matching(texts, _COMPACT).all())


def order_evidence(texts: pa.Array) -> dict[DateOrder, str] | None:
    """For each order, a date that fits no other. None if no date depends on the order."""
    texts = narrowed(texts)[0]
    texts = texts.filter(matching(texts, f"({_ORDER_OPEN}){_TIME}"))
    if not len(texts):
        return None
    parts = pc.extract_regex(texts, r"^(?P<first>\d+)\D+(?P<second>\d+)")
    first, second = (parts.field(name).cast(pa.int64()).to_numpy() for name in ("first", "second"))
    only: dict[DateOrder, np.ndarray] = {
        "day": (first > 12) & (first <= 31) & (second <= 12),
        "month": (first <= 12) & (second > 12) & (second <= 31),
        "year": (first > 31) & (second <= 12) & matching(texts, r"\d\d\D\d+\D\d\d?(\D.*)?"),
    }
    if only["year"].any():
        del only["day"]  # such a first part fits a year as well
    return {order: texts[int(fits.argmax())].as_py() for order, fits in only.items() if fits.any()}


def read_dates(texts: pa.Array, order: DateOrder | None) -> Dates:
    narrow, widths = narrowed(texts)
    valid = matching(narrow, _DATE)
    dates = narrow.filter(valid)
    zoned = bool(matching(dates, rf".*:\d\d(\.\d+)?( ?(?i:[ap]m))?{_ZONE}").any())
    ordering = (_YEAR_FIRST[order],) if order else ()
    dates, _ = repaired(dates, ordering)
    dates, century = repaired(dates, _CENTURY)
    dates, _ = repaired(dates, (*_TIDY, _ORDER_UNKNOWN))
    clock = _CLOCK if matching(dates, r".*\d ?(?i:[ap]m).*").any() else ()
    dates, _ = repaired(dates, clock)
    values = np.full(len(texts), np.datetime64("NaT", "us"))
    values[valid] = pd.to_datetime(dates.to_pandas(), format="mixed", utc=True, errors="coerce").dt.tz_localize(None)
    repairs = (*widths, *ordering, *_CENTURY, *_TIDY, _ORDER_UNKNOWN, *clock)
    if matching(texts.filter(valid), _ISO).all():
        repairs = ()
    return Dates(values, repairs, bool(century), zoned)

"""Dates as people write them. Each is rewritten with the year first, so that one order holds for a whole column."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from core.table.notation import zones
from core.table.notation.calendar import FIRST_YEAR, Calendar, Respelling
from core.table.notation.respellings import MONTH, RESPELLINGS
from core.table.notation.spelling import Repair, matching, narrowed, repaired
from core.table.options import DateOrder

SERIAL = r"\d{4,5}(?:[.,]\d+)?"
SHORT_PARTS = r"\d\d\D\d\d?\D\d\d(\D.*)?"
"""A date whose year could be first or last."""
DAY_ZERO = "1899-12-30"
"""From which a spreadsheet counts."""

_TIME = rf"([T ,]+\d{{1,2}}:\d\d(:\d\d(\.\d+)?)?( ?(?i:[ap]m))?({zones.ZONE})?)?"
_WEEKDAY = r"(?:(?i:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_ORDINAL = r"(?:st|nd|rd|th|\.)?"
_DAY = rf"\d{{1,2}}{_ORDINAL}"
_COMPACT = r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(\.0)?"
# With dots and a short year, both other parts need two digits: 1.2.10 is a version.
_ORDER_OPEN = r"\d{1,2}[-/.] ?\d{1,2}[-/.] ?\d{4}|\d{1,2}[-/]\d{1,2}[-/]\d\d|\d\d\.\d\d\.\d\d"
_ORDER_PLAIN = (
    r"\d{4}[-/.]\d{1,2}[-/.]\d{1,2}|\d{4}年\d{1,2}月\d{1,2}日|(19|20)\d\d-(0[1-9]|1[0-2])"
    rf"|{_WEEKDAY}({_DAY}[- /]?{MONTH}[-, /]*(\d{{4}}|\d\d)|{MONTH}[- ]({_DAY}[-, ]+)?\d{{4}})"
)
_DATE = f"({_ORDER_OPEN}|{_ORDER_PLAIN}){_TIME}|{_COMPACT}"
REPAIRED = rf"(\d{{4}}-\d\d?(-\d\d?)?|.*[A-Za-z]{{3}}.*\d{{4}}){_TIME}"
"""What the repairs make of a date. pandas would guess at anything else."""

_ISO = r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?)?"

_PARTS = r"^(\d{1,2})[-/.] ?(\d{1,2})[-/.] ?(\d{4}|\d\d)\b"
_YEAR_FIRST: dict[str, Repair] = {
    "day": (_PARTS, r"\3-\2-\1"),
    "month": (_PARTS, r"\3-\1-\2"),
    "year": (r"^(\d\d)[-/.](\d{1,2})[-/.](\d{1,2})\b", r"\1-\2-\3"),
}
_ORDER_UNKNOWN: Repair = (_PARTS, r"day and month order unknown in \1/\2/\3")
"""Where the order does not settle it, this makes pandas refuse such a date, and not guess."""
_NAMED = rf"^{_WEEKDAY}(\d{{1,2}}){_ORDINAL}[- /]?([A-Za-z]{{3,9}})\.?[-, /]*"
_SHORT_YEAR = rf"(\d{{1,2}}[-/.]\d{{1,2}}[-/.]|{_NAMED})\d\d(\D.*)?"
_TIDY: tuple[Repair, ...] = (
    (r"^(\d{4})(\d\d)(\d\d)(?:\.0)?$", r"\1-\2-\3"),
    (r"^(\d{4})[/.年](\d{1,2})[/.月](\d{1,2})日?", r"\1-\2-\3"),
)
# pandas reads a 24-hour clock fifty times faster than AM and PM.
_CLOCK: tuple[Repair, ...] = (
    (r"[T ,]12(:[\d:.]+) ?[Aa][Mm]", r" 00\1"),
    *((rf"[T ,]0?{hour}(:[\d:.]+) ?[Pp][Mm]", rf" {hour + 12}\1") for hour in range(1, 12)),
    (r"(\d) ?[AaPp][Mm]", r"\1"),
)


@dataclass(frozen=True)
class Respelled:
    texts: pa.Array
    """Each date in a usual spelling."""
    valid: np.ndarray
    """For each text, whether it looks like a date."""
    needed: dict[Respelling, np.ndarray]
    """For each respelling that made a date, which ones."""
    repairs: tuple[Repair, ...]


@dataclass(frozen=True)
class Dates:
    times: np.ndarray
    """As they are written, each on its own clock. NaT where the text is not a date."""
    offsets: np.ndarray
    iso: bool
    """Whether every date is in ISO 8601, and so needs no repair."""


def look_like_dates(texts: pa.Array) -> np.ndarray:
    return matching(narrowed(texts)[0], _DATE)


def could_be_date(text: str) -> bool:
    """In any spelling. For a few texts this is far quicker than to compile the patterns for a column."""
    if len(text) > 100 or not re.search(r"\d\d", text):
        return False
    for repairs in RESPELLINGS.values():
        for pattern, replacement in repairs:
            text = re.sub(pattern, replacement, text)
    return re.fullmatch(_DATE, text) is not None


def are_compact(texts: pa.Array) -> bool:
    """Whether every text is a date written as YYYYMMDD."""
    return bool(matching(texts[:20], _COMPACT).all() and matching(texts, _COMPACT).all())


def respelled(texts: pa.Array, allowed: Collection[Respelling]) -> Respelled:
    texts, repairs = narrowed(texts)
    valid = matching(texts, _DATE)
    if valid.all() or not allowed:
        return Respelled(texts, valid, {}, repairs)
    rare, rest, changed = ~valid, texts.filter(~valid), {}
    for name in (name for name in RESPELLINGS if name in allowed):
        before, rest = rest, repaired(rest, RESPELLINGS[name])[0]
        changed[name] = np.zeros(len(texts), bool)
        changed[name][rare] = pc.not_equal(before, rest).to_numpy(zero_copy_only=False)
    valid[rare] = matching(rest, _DATE)
    needed = {name: which & valid for name, which in changed.items() if (which & valid).any()}
    if "places" in needed:  # which would take GMT and CET for places too
        repairs += sum((RESPELLINGS[name] for name in changed if name in (*needed, "zone_names")), ())
    else:
        repairs += sum((RESPELLINGS[name] for name in needed), ())
    return Respelled(pc.replace_with_mask(texts, pa.array(rare), rest), valid, needed, repairs)


def open_parts(texts: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The positions of the dates that depend on the order, and a row of three numbers for each."""
    at = np.flatnonzero(matching(texts, f"({_ORDER_OPEN}){_TIME}"))
    parts = pc.extract_regex(texts.take(at), r"^(?P<a>\d+)\D+(?P<b>\d+)\D+(?P<c>\d+)")
    return at, np.column_stack([parts.field(name).cast(pa.int64()).to_numpy() for name in "abc"])


def order_evidence(texts: pa.Array) -> dict[DateOrder, int] | None:
    """For each order, the position of a date that fits no other. None if no date depends on the order."""
    at, parts = open_parts(texts)
    if not len(at):
        return None
    first, second, _ = parts.T
    only: dict[DateOrder, np.ndarray] = {
        "day": (first > 12) & (first <= 31) & (second <= 12),
        "month": (first <= 12) & (second > 12) & (second <= 31),
        "year": (first > 31) & (second <= 12) & matching(texts.take(at), r"\d\d\D\d+\D\d\d?(\D.*)?"),
    }
    if only["year"].any():
        del only["day"]  # such a first part fits a year as well
    return {order: int(at[fits.argmax()]) for order, fits in only.items() if fits.any()}


def have_short_years(texts: pa.Array) -> np.ndarray:
    return matching(texts, _SHORT_YEAR)


def read_dates(written: Respelled, order: DateOrder | None, first_year: int = FIRST_YEAR) -> Dates:
    dates = written.texts.filter(written.valid)
    iso = not written.repairs and bool(matching(dates, _ISO).all())
    if not iso:
        dates = repaired(dates, repairs_for(written, order, first_year))[0]
    times, offsets = np.full(len(written.valid), np.datetime64("NaT", "us")), np.zeros(len(written.valid), "U6")
    if matching(dates, f".*{zones.WITHOUT_ZONE[0]}").any():
        offsets[written.valid], dates = zones.offsets_of(dates), repaired(dates, (zones.WITHOUT_ZONE,))[0]
    times[written.valid] = pd.to_datetime(dates.to_pandas(), format="mixed", errors="coerce")
    if (zoned := offsets != "").any():
        times[np.flatnonzero(zoned)[np.isnat(zones.ahead(offsets[zoned]))]] = np.datetime64("NaT", "us")
    return Dates(times, offsets, iso)


def repairs_for(written: Respelled, order: DateOrder | None, first_year: int) -> tuple[Repair, ...]:
    """What puts the year first, and in full, in dates that are in a usual spelling."""
    ordering = (_YEAR_FIRST[order],) if order else ()
    clock = _CLOCK if matching(written.texts, r".*\d ?(?i:[ap]m).*").any() else ()
    return (*ordering, *_century(first_year, bool(order)), *_TIDY, _ORDER_UNKNOWN, *clock)


def _century(first_year: int, numeric: bool) -> list[Repair]:
    century, tens, ones = first_year // 100, first_year // 10 % 10, first_year % 10
    early = f"{tens}[{ones}-9]" + (rf"|[{tens + 1}-9]\d" if tens < 9 else "")
    halves = ((early, century), (r"\d\d", century + 1))
    return [
        *((rf"^({years})(-\d{{1,2}}-\d{{1,2}}(?:\D|$))", rf"{start}\1\2") for years, start in halves if numeric),
        *((rf"{_NAMED}({years})([T ,]|$)", rf"\1 \2 {start}\3\4") for years, start in halves),
    ]


def serial_numbers(texts: pa.Array) -> np.ndarray:
    """NaN where a text is none. 1985 is a year, and 9999 stands for a gap."""
    days, shaped = np.full(len(texts), np.nan), matching(texts, SERIAL)
    days[shaped] = pc.replace_substring(texts.filter(shaped), ",", ".").cast(pa.float64()).to_numpy()
    return np.where((days < 2200) | (days == 9999), np.nan, days)


def with_serials(times: np.ndarray, texts: pa.Array, serials: tuple[int, int] | None) -> np.ndarray:
    """With a date for each serial number in the range, to the second."""
    if serials is None or not (odd := np.flatnonzero(np.isnat(times))).size:
        return times
    days, times = serial_numbers(texts.take(odd)), times.copy()
    fits = (serials[0] <= days) & (days <= serials[1])
    times[odd[fits]] = np.datetime64(DAY_ZERO, "us") + (days[fits] * 86_400).round().astype("timedelta64[s]")
    return times


def by_calendar(written: Respelled, found: Dates, calendar: Calendar) -> np.ndarray:
    return zones.on_clock(with_serials(found.times, written.texts, calendar.serials), found.offsets, calendar.clock)


def years_of(times: np.ndarray) -> np.ndarray:
    return times.astype("datetime64[Y]").astype(int) + 1970


def start_months(times: np.ndarray) -> np.ndarray:
    """For each time, whether a month starts at it."""
    return times == times.astype("datetime64[M]")

"""The dates of new rows."""

from collections import Counter
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from core.phrases import listed
from core.table.inference.date_spread import days_in
from core.table.inference.draft import Draft
from core.table.inference.evidence import Evidence, compared
from core.table.notation import dates, zones
from core.table.notation.calendar import Calendar
from core.table.notation.dates import Respelled
from core.table.notation.spelling import Spelling, matching
from core.table.options import DateOrder


def of_dates(draft: Draft, trained: Spelling) -> Evidence:
    @cache
    def read(order: Any) -> np.ndarray:
        if order is None and shown is not None:
            return np.where(read("day") == read("month"), read("day"), np.datetime64("NaT", "us"))
        return dates.by_calendar(written, dates.read_dates(written, order, calendar.first_year), calendar)

    calendar = trained.calendar
    written = dates.respelled(draft.texts, calendar.respellings)
    shown = dates.order_evidence(written.texts)
    if shown is None:
        return Evidence(read)
    if trained.date_order == "year" and not np.isnat(read("year")).any():
        return Evidence(read, Counter(year=int(draft.counts.sum())))
    if not shown:
        twofold = ~np.isnat(read("day")) & (read(None) != read(trained.date_order or "day"))
        return Evidence(read, twofold=twofold if twofold.any() else None)
    if list(shown) == [trained.date_order]:
        return Evidence(read, Counter({order: int(draft.counts.sum()) for order in shown}))
    orders = sorted(
        dict.fromkeys([*shown, "day", "month"]), key=lambda order: draft.counts[np.isnat(read(order))].sum()
    )
    one = trained.date_order or orders[0]
    other = next(order for order in orders if order != one)
    found, days = compared(draft, read, one, other), read(other)[~np.isnat(read(other))]
    return replace(found, one_month=list(found.proofs) == [other] and bool(np.ptp(days) < np.timedelta64(31, "D")))


def date_problems(draft: Draft, trained: Spelling, values: np.ndarray, doubtful: np.ndarray) -> dict[str, str]:
    calendar, odd = trained.calendar, np.isnat(values)
    reasons = {"is not a date": odd}
    if odd.any():  # to compile the patterns takes longer than to read a column
        written = dates.respelled(draft.texts, calendar.respellings)
        one, other = (dates.read_dates(written, order, calendar.first_year) for order in ("day", "month"))
        dated = odd & ~(np.isnat(one.times) & np.isnat(other.times))
        placed = ~np.isnat(dates.by_calendar(written, one, calendar)) | ~np.isnat(
            dates.by_calendar(written, other, calendar)
        )
        reasons["does not fit the order of the other dates"] = dated
        reasons["is in UTC, and training does not tell its local time"] = dated & ~placed
    open_to_year = trained.date_order in (None, "year") and not draft.options.date_order
    if open_to_year and calendar.years and matching(draft.texts[:20], dates.SHORT_PARTS).any():
        written = dates.respelled(draft.texts, calendar.respellings)
        reasons["could have the year first or last"] = _turned(written, values, calendar.years)
    if calendar.had_months:  # a spreadsheet takes Jan-21 for the 21st of January
        reasons["is a day, and training had months"] = ~odd & ~dates.start_months(values)
    reasons["could have the day or the month first"] = doubtful
    _note_clocks(draft, calendar)
    return {text: reason for reason, which in reasons.items() for text in draft.texts.filter(which).to_pylist()}


def _turned(written: Respelled, values: np.ndarray, trained: tuple[int, int]) -> np.ndarray:
    """The dates with three numbers, if they are mostly far from training's years and in another order all near."""

    def near(times: np.ndarray, years: int) -> np.ndarray:
        return ~np.isnat(times) & (np.abs(dates.years_of(times) - np.mean(trained)) <= np.ptp(trained) / 2 + years)

    at, parts = dates.open_parts(written.texts)
    turned, orders = np.zeros(len(values), bool), list[DateOrder](["year", "day", "month"])
    if len(at) and not np.isnat(values[at]).any() and near(values[at], 5).mean() <= 0.5:
        turned[at] = any(near(days_in(parts, order), 1).all() for order in orders)
    return turned


def _note_clocks(draft: Draft, calendar: Calendar) -> None:
    if (clock := calendar.clock) is None or not matching(draft.texts, r".*:\d\d.*[-+A-LN-Z].*").any():
        return
    offsets = np.unique(zones.offsets_of(dates.respelled(draft.texts, calendar.respellings).texts))
    if new := [each for each in offsets.tolist() if each not in ("", *(clock.offsets or ()), *zones.in_utc(clock))]:
        had = f"had {listed(clock.offsets)}" if clock.offsets else "gave no offset"
        draft.say(f"times with {listed(new)} keep the hour on their own clock. Training {had}.", check=True)

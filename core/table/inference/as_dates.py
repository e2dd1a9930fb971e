"""Deciding whether a column holds dates, and how they are written."""

import re

import numpy as np

from core.errors import FoldwiseError
from core.phrases import listed, quoted
from core.table.inference import date_rules as rules
from core.table.inference.draft import Draft, Habits, Typed
from core.table.notation import dates
from core.table.notation.calendar import FIRST_YEAR, Calendar, Clock, Respelling
from core.table.notation.dates import Dates, Respelled
from core.table.notation.respellings import RESPELLINGS
from core.table.notation.spelling import Spelling, matching
from core.table.options import DateOrder, ValueRule

_RULES: dict[Respelling, ValueRule] = {
    "date_spellings": "date_spellings", "zone_names": "zone_names", "places": "zone_names",
    "short_dates": "short_dates", "months": "months", "month_numbers": "months",
}  # fmt: skip
_SERIAL = r"[1-7]\d{4}(?:[.,]\d+)?"
_MONTH_NUMBER = r"(?:19|20)\d\d\.?(?:0[1-9]|1[0-2])|(?:0?[1-9]|1[0-2])\.(?:19|20)\d\d"


def pass_for_numbers(draft: Draft) -> bool:
    """Whether to try dates before numbers: for serial numbers, and for months such as 202101 and 01.2021."""
    sample = draft.texts[:12].to_pylist()
    if not any(re.fullmatch(f"{_SERIAL}|{_MONTH_NUMBER}", text) for text in sample):
        return False
    if all(re.fullmatch(_MONTH_NUMBER, text) for text in sample):
        return bool(matching(draft.texts, _MONTH_NUMBER).all())
    if sum(bool(re.fullmatch(r"\d{1,4}([.,]\d+)?|\d{6,7}([.,]\d+)?|-[\d.,]+", text)) for text in sample) > 3:
        return False
    others = draft.texts.filter(~matching(draft.texts, dates.SERIAL))[:50].to_pylist()
    if dated := list(filter(dates.could_be_date, others)):
        return not all(re.fullmatch(r"\d+(\.\d+)?", text) for text in dated)
    return rules.may_be_serials(draft)


def as_dates(draft: Draft, forced: bool) -> Typed | None:
    if not (forced or _some_are_dates(draft)):
        return None
    said = len(draft.notes)
    written = dates.respelled(draft.texts, RESPELLINGS)
    if not forced:
        if not _mostly_dates(draft, written):
            return None
        if (guess := rules.seasons(draft)) and draft.takes(guess):
            return None
    typed = _typed(draft, *_respelled(draft, written), forced)
    if typed is None:
        draft.notes[said:] = [note for note in draft.notes[said:] if note.rule is None]
    return typed


def _some_are_dates(draft: Draft) -> bool:
    if not any(re.search(r"\d\d", text) for text in draft.texts[:50].to_pylist()):
        return False
    rare = any(map(dates.could_be_date, draft.texts[:6].to_pylist()))
    return rare or bool(dates.look_like_dates(draft.texts[:50]).any()) or pass_for_numbers(draft)


def _mostly_dates(draft: Draft, written: Respelled) -> bool:
    return bool(written.valid.all()) or draft.share(written.valid | matching(written.texts, dates.SERIAL)) > 0.5


def _respelled(draft: Draft, tried: Respelled) -> tuple[Respelled, list[Respelling]]:
    """By the rules that are taken, and all the respellings that nothing speaks against."""
    guesses = (rule(draft, tried) for rule in (rules.date_spellings, rules.zone_names, rules.short_dates, rules.months))
    taken = {guess.rule for guess in guesses if guess and draft.takes(guess)}
    allowed = [
        name
        for name, rule in _RULES.items()
        if (rule in taken if name in tried.needed else draft.wants(rule) is not False and name != "month_numbers")
    ]
    return tried if set(tried.needed) <= set(allowed) else dates.respelled(draft.texts, allowed), allowed


def _typed(draft: Draft, written: Respelled, allowed: list[Respelling], forced: bool) -> Typed | None:
    texts = draft.texts
    if not (forced or _mostly_dates(draft, written)):
        return None
    evidence = dates.order_evidence(written.texts)
    told = draft.options.date_order or draft.file_options.date_order
    if evidence and len(evidence) > 1 and not told:
        problem = f"its dates are not all in one order (see {listed(texts[at].as_py() for at in evidence.values())})"
        if forced:
            raise FoldwiseError(f"{quoted(draft.name)} cannot be read: {problem}. Mend the file, or set a date order.")
        draft.say(f"{problem}, so it was kept as written. Mend the file, or set a date order.", check=True)
        return None
    said = len(draft.notes)
    order, shown = (None, None) if evidence is None else (told, None) if told else _order(draft, written, evidence)
    found, first_year = _in_their_century(draft, written, order)
    serials = rules.serial_dates(draft, written.texts, found.times) if np.isnat(found.times).any() else None
    had_serials = serials is not None and draft.takes(serials[0])
    times = dates.with_serials(found.times, written.texts, serials[1] if serials and had_serials else None)

    odd = np.isnat(times)
    if odd.all() and draft.options.kind == "datetime":
        raise FoldwiseError(
            f"{quoted(draft.name)} cannot be dates: it holds {listed(texts[:3].to_pylist())}. "
            "Choose another kind, or write the dates as 2024-03-31."
        )
    if not forced and not draft.few(odd):
        draft.notes[said:] = [note for note in draft.notes[said:] if serials and note.fix and not note.check]
        if draft.share(written.valid | ~odd) > 0.5:
            message = f"it is mostly dates, but not in {draft.describe(odd)}, so it was kept as written."
            draft.say(message, check=True, fix=draft.fix("Read it as dates", kind="datetime"))
        return None
    if odd.any():
        draft.say(f"not a date, and so read as missing: {draft.describe(odd)}.", check=True)
    if not forced and dates.are_compact(texts):
        draft.say("read as dates written YYYYMMDD.", fix=draft.fix("Read it as numbers", kind="numeric"))

    calendar = Calendar(
        first_year=first_year or FIRST_YEAR, had_serials=had_serials, clock=_clock(draft, written, found)
    )
    if serials and had_serials:
        calendar = calendar.but(serials=serials[1])
    if not odd.all():
        calendar = _for_new_rows(draft, calendar, written, times, allowed, bool(first_year))
    # The repairs hold the century, for new rows that a spreadsheet has saved with two-digit years.
    repairs = () if found.iso else (*written.repairs, *dates.repairs_for(written, order, calendar.first_year))
    used = draft.note_markers(~draft.is_value)
    missing = (*draft.gaps, *texts.filter(odd).to_pylist())
    spelling = Spelling("datetime", missing, repairs, date_order=order, calendar=calendar)
    values = draft.by_row(dates.by_calendar(written, found, calendar), np.datetime64("NaT", "us"))
    return Typed(values, spelling, shows=Habits(date_order=shown, markers=used))


def _order(draft: Draft, written: Respelled, evidence: dict[DateOrder, int]) -> tuple[DateOrder, DateOrder | None]:
    """The order to read in, and the same again if the column itself shows it."""
    guess = None if "year" in evidence else rules.year_first(draft, written)
    if guess and draft.takes(guess):
        return "year", "year"
    for shown, at in evidence.items():
        draft.say(f"dates were read with the {shown} first, as {quoted(draft.texts[at].as_py())} shows.")
        return shown, None if draft.in_doubt else shown
    draft.in_doubt = True
    habit = None if draft.habits.date_order == "year" else draft.habits.date_order
    if not habit and (guess := rules.month_first(draft, written)) and draft.takes(guess):
        return "month", None
    order = habit or "day"
    other = "month" if order == "day" else "day"
    draft.say(
        f"dates such as {quoted(draft.texts[0].as_py())} could have the day or the month first. They were read "
        f"with the {order} first{', to match the other columns' if habit else ''}.",
        check=True,
        fix=draft.fix(f"Read the {other} first", date_order=other),
    )
    return order, None


def _in_their_century(draft: Draft, written: Respelled, order: DateOrder | None) -> tuple[Dates, int | None]:
    """The dates and, if some have two-digit years, the first year that those can mean."""
    found = dates.read_dates(written, order)
    if found.iso or not (short := dates.have_short_years(written.texts) & ~np.isnat(found.times)).any():
        return found, None
    if (proposed := rules.century(draft, dates.years_of(found.times[short]))) and draft.takes(proposed[0]):
        return dates.read_dates(written, order, proposed[1]), proposed[1]
    draft.say(f"two-digit years were taken to lie from {FIRST_YEAR} to {FIRST_YEAR + 99}.")
    return found, FIRST_YEAR


def _clock(draft: Draft, written: Respelled, found: Dates) -> Clock | None:
    wanted = draft.wants("local_time") is not False
    if "places" in written.needed and wanted:
        return rules.clock_of_places(draft, written, found)
    if not (found.offsets != "").any():
        return Clock() if wanted else None
    if (proposed := rules.local_time(draft, found)) and draft.takes(proposed[0]):
        return proposed[1]
    draft.say("times with a zone were converted to UTC.")
    return None


def _for_new_rows(
    draft: Draft, calendar: Calendar, written: Respelled, times: np.ndarray, allowed: list[Respelling], short: bool
) -> Calendar:
    """With what a spreadsheet may make of these dates: serial numbers, two-digit years, and Jan-21."""
    slips, times = bool(np.isnat(times).any()), times[~np.isnat(times)]
    ends = np.array([times.min(), times.max()])
    earliest, latest = dates.years_of(ends).tolist()
    monthly = bool(dates.start_months(times).all())
    unfit = {"months": not monthly, "places": calendar.clock is None}
    calendar = calendar.but(
        respellings=[name for name in allowed if name in written.needed or not unfit.get(name)],
        had_months=monthly and "months" in written.needed,
        years=(earliest, latest),
    )
    if not short and draft.wants("century") is not False:
        calendar = calendar.but(first_year=rules.first_year_for(draft, earliest, latest))
    numbered = slips and not np.isnan(dates.serial_numbers(written.texts)).all()
    if not numbered and not calendar.serials and draft.wants("serial_dates") is not False:
        calendar = calendar.but(serials=rules.serial_range(rules.as_serials(ends)))
    return calendar

"""The rules for dates. Each gives a guess, or None if the column shows nothing of its kind."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.phrases import counted, listed, quoted
from core.table.inference import date_spread as spread
from core.table.inference.date_spread import BEYOND_DOUBT, PRESENT, STRONG
from core.table.inference.draft import Draft
from core.table.notation import dates, zones
from core.table.notation.calendar import FIRST_YEAR, Clock
from core.table.notation.dates import Dates, Respelled
from core.table.notation.respellings import PLACE
from core.table.notation.spelling import matching
from core.table.options import DateOrder
from core.table.rules import Guess

_DATE_NAME = r"\b(dates?|dt|datetime|timestamp|fecha|dato|dob)\b|datum|дата|日期|日付"
_MONTH_NAME = r"month|monat|maand|period|\b(mois|mes|mese|mês|yyyymm|ym|expiry|exp)\b|年月"
_BIRTH_NAME = r"birth|geb(urt|oren|oorte)|\b(dob|d o b|born|bday|geb)\b|naiss|nacim|nascim|nascita|urodz|f[öø]ds|födel|рожд|生年|出生|生日"  # noqa: E501
_FUTURE_NAME = (
    r"expir|matur|retire|pension|forecast|expected|ablauf|fällig|gültig|venc|scad|échéance|\b(exp|due|until|valid)\b"
)
_VERSION_NAME = r"versi|versão|firmware|section|chapter|clause|\b(ver|v|build|release|rev|revision|os|sdk|code)\b"


def _named(draft: Draft, pattern: str) -> bool:
    words = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z\d])", " ", draft.name)
    return re.search(pattern, words.lower()) is not None


def date_spellings(draft: Draft, written: Respelled) -> Guess | None:
    if (which := written.needed.get("date_spellings")) is None:
        return None
    evidence = f"{draft.first(which)} is a way to write a date"
    return Guess("date_spellings", evidence, "such cells were read as dates", "Read them as dates", "Do not read them")


def zone_names(draft: Draft, written: Respelled) -> Guess | None:
    if (which := written.needed.get("places", written.needed.get("zone_names"))) is None:
        return None
    evidence = f"times such as {draft.first(which)} name their zone"
    done = "they were read as times" + (", each on its own clock" if "places" in written.needed else "")
    return Guess("zone_names", evidence, done, "Read them as times", "Do not read them")


def short_dates(draft: Draft, written: Respelled) -> Guess | None:
    """Unlike a version's last number, a year changes less than the others do."""
    if (which := written.needed.get("short_dates")) is None:
        return None
    at, parts = dates.open_parts(written.texts)
    odd = ~written.valid
    odd[at] = min((np.isnat(spread.days_in(parts, order)) for order in ("day", "month")), key=np.sum)
    first, second, last = (np.unique(each) for each in parts.T)
    dated = _named(draft, _DATE_NAME) or _named(draft, _BIRTH_NAME) or draft.options.kind == "datetime"
    versions = not draft.few(odd) or _named(draft, _VERSION_NAME)
    varied = len(first) >= 5 and first[-1] > 12
    steady = len(last) < max(len(first), len(second))
    if not dated and draft.wants("short_dates") is None and (versions or not (varied or steady)):
        return None
    recent = len(at) >= 4 and np.ptp(last) < len(last) and 15 <= last[-1] <= PRESENT % 100 + 5
    evidence = f"cells such as {draft.first(which)} fit a day, a month and a year"
    done = "they were read as dates, and not as versions"
    sure = bool(dated or varied or recent)
    return Guess(
        "short_dates", evidence, done, "Read them as dates", "Keep them as written", sure, not (dated or varied)
    )


def months(draft: Draft, written: Respelled) -> Guess | None:
    """Jan-21 is also how a birthday is written, and 202101 may be any number."""
    which, numbers = written.needed.get("months"), written.needed.get("month_numbers")
    told = _named(draft, _MONTH_NAME) or draft.options.kind == "datetime"
    sure, check = True, False
    if which is None and numbers is None:
        return None
    counting = matching(draft.texts.filter(~written.valid), r"\d{1,3}[-/]\d{4}|\d{4}[-/]\d{1,3}").sum() > 1
    if counting and not told and draft.wants("months") is None:  # weeks, or invoices: 12/2021, 13/2021, 14/2021
        return None
    if numbers is not None and draft.few(~written.valid):
        which = numbers
        dotted = numbers.sum() >= 8 and matching(draft.texts.filter(numbers), r"\d\d\.\d{4}|\d{4}\.\d\d").all()
        slashed = bool(matching(draft.texts, r"\d\d/\d\d").any())
        dated = _named(draft, _DATE_NAME) and not slashed
        if not (told or dated or dotted) and draft.wants("months") is None:
            return None
        check = slashed or not told
    elif which is None:
        return None
    elif (short := which & dates.have_short_years(written.texts)).any():
        are_years = _are_years(written.texts.filter(short))
        if are_years is False and draft.options.kind != "datetime" and draft.wants("months") is None:
            return None
        sure = bool(are_years or (told and not _named(draft, _BIRTH_NAME)))
        check = not are_years
    evidence = f"cells such as {draft.first(which)} fit a month or a quarter and its year"
    done = "each was read as its first day"
    return Guess("months", evidence, done, "Read them as dates", "Do not read them as dates", sure, check)


def _are_years(texts: pa.Array) -> bool | None:
    """Whether the numbers in `1 Jan 21` and the like are years, and not days. None if they may be either."""
    parts = pc.extract_regex(pc.utf8_lower(texts), r"(?P<month>[a-z]{3})\D*(?P<number>\d\d)")
    names, numbers = parts.field("month").to_numpy(zero_copy_only=False), parts.field("number").cast("int64").to_numpy()
    if len(set(names)) < 3 and ((numbers > PRESENT % 100 + 15) & (numbers < FIRST_YEAR % 100)).any():
        return False  # codes, such as SET-55
    if numbers.min() == 0 or numbers.max() > 31:
        return True
    by_month = (names[1:] != names[:-1]) & (np.diff(numbers) == 0)
    by_number = (names[1:] == names[:-1]) & (np.abs(np.diff(numbers)) == 1)
    if len(set(names)) < 3:
        return False if len(set(numbers)) > 8 else None
    if by_month.sum() > max(len(names) * 0.6, 3) or spread.bits_against_days(numbers) > STRONG:
        return True if by_number.sum() < len(names) / 2 or numbers.min() > 1 else None
    return False if np.ptp(numbers) > 20 or by_number.sum() > len(names) / 2 else None


def seasons(draft: Draft) -> Guess | None:
    """The `months` rule where it finds none: 2010-11 beside 2011-12 is no November."""
    shape = r"(?P<year>\d{4})[-/](?P<next>\d\d)"
    if not matching(draft.texts[:5], shape).any():
        return None
    shaped = matching(draft.texts, shape)
    parts = pc.extract_regex(draft.texts.filter(shaped), shape)
    year, following = (parts.field(name).cast(pa.int64()).to_numpy() for name in ("year", "next"))
    if len(year) < 2 or draft.share(shaped) <= 0.5 or ((year + 1) % 100 != following).any():
        return None
    evidence = f"cells such as {draft.first(shaped)} each name a year and the next"
    return Guess(
        "months", evidence, "they were kept as seasons", "Keep them as seasons", "Do not take them for seasons"
    )


def _lead(parts: np.ndarray, order: DateOrder, *others: DateOrder) -> float:
    """By how many bits the dates are likelier in this order than in the others."""
    parts = parts[np.sort(np.unique(parts @ [1_000_000, 10_000, 1], return_index=True)[1])]
    own, *rest = (spread.surprise(spread.days_in(parts, each)) for each in (order, *others))
    return float(min(rest) - own)


def year_first(draft: Draft, written: Respelled) -> Guess | None:
    at, parts = dates.open_parts(written.texts)
    if not len(at) or not matching(written.texts.take(at), dates.SHORT_PARTS).all():
        return None
    slips = {order: np.isnat(spread.days_in(parts, order)).sum() for order in ("year", "day", "month")}
    if slips["year"] > min(*slips.values(), len(at) - 1):
        return None
    lead = _lead(parts, "year", "day", "month")
    if draft.wants("year_first") is None:
        draft.in_doubt |= abs(lead) < STRONG
        if lead <= (-STRONG if draft.habits.date_order == "year" else 0):
            return None
    why = "fit the other columns" if lead < STRONG and draft.habits.date_order == "year" else "lie closer together"
    return Guess(
        "year_first",
        f"dates such as {quoted(draft.texts[int(at[0])].as_py())} {why} with the year first than with the year last",
        "they were read with the year first",
        "Read the year first",
        "Read the year last",
        sure=lead >= STRONG or draft.habits.date_order == "year",
        check=lead < BEYOND_DOUBT,
    )


def month_first(draft: Draft, written: Respelled) -> Guess | None:
    """For dates that all fit both orders, in a file that shows none."""
    at, parts = dates.open_parts(written.texts)
    lead = _lead(parts, "month", "day")
    if lead < STRONG and draft.wants("month_first") is None:
        return None
    return Guess(
        "month_first",
        f"dates such as {quoted(draft.texts[int(at[0])].as_py())} could have the day or the month first. "
        "They are more evenly spaced with the month first",
        "they were read that way",
        "Read the month first",
        "Read the day first",
        check=True,
    )


def century(draft: Draft, years: np.ndarray) -> tuple[Guess, int] | None:
    """For two-digit years as they lie from 1969 to 2068, the first year of a likelier hundred."""
    years, sure, check = np.unique(years), True, False
    if _named(draft, _FUTURE_NAME):
        first = spread.first_year_of(years, FIRST_YEAR, latest=PRESENT + 99, earliest=FIRST_YEAR)
        if not FIRST_YEAR < first <= PRESENT + 15:
            return None
        evidence = "its name suggests the future, and its years run on past 68"
    elif _named(draft, _BIRTH_NAME):
        first = spread.first_year_of(years, PRESENT - 99, latest=PRESENT)
        evidence, check = "its name suggests births", bool(np.isin([PRESENT, PRESENT + 1], years).all())
    elif years[-1] > PRESENT + 15 or years[0] < FIRST_YEAR + 10 or draft.wants("century"):
        first = spread.first_year_of(years, PRESENT - 99, latest=PRESENT + 15)
        moved = spread.in_century(years, first)
        if (moved == years).all():
            evidence = f"its years go back to {years[0]}"
        else:
            evidence = f"its years could end in {years[-1]} or in {moved.max()}"
            check = np.ptp(moved) >= np.ptp(years)
            sure = not check or years[0] > PRESENT + 15
    else:
        return None
    moved = spread.in_century(years, first)
    first = spread.around(int(moved.min()), int(moved.max()))
    done = f"two-digit years were taken to lie from {first} to {first + 99}"
    do, undo = f"Read years from {first}", f"Read years from {FIRST_YEAR}"
    return Guess("century", evidence, done, do, undo, bool(sure), bool(check)), first


def first_year_for(draft: Draft, earliest: int, latest: int) -> int:
    """For new rows' two-digit years, where training wrote these in full."""
    near_an_end = earliest < FIRST_YEAR + 10 or latest > FIRST_YEAR + 89 or _named(draft, _BIRTH_NAME)
    return spread.around(earliest, latest) if near_an_end and 1900 <= latest < 2100 else FIRST_YEAR


def serial_range(days: np.ndarray) -> tuple[int, int]:
    """The serial numbers of the same period as these."""
    margin = max(np.ptp(days), 3653)
    return int(max(days.min() - margin, 2200)), int(min(days.max() + margin, 73_050))


def may_be_serials(draft: Draft) -> bool:
    """Whether numbers with no date among them could be dates."""
    return (
        _named(draft, _DATE_NAME) or draft.options.kind == "datetime" or bool(draft.options.rules.get("serial_dates"))
    )


def serial_dates(draft: Draft, texts: pa.Array, times: np.ndarray) -> tuple[Guess, tuple[int, int]] | None:
    """Numbers of the same period as the dates among them or, without any, recent ones under a date's name."""
    numbers, known = dates.serial_numbers(texts), ~np.isnat(times)
    if np.isnan(numbers).all():
        return None
    if known.any():
        least, most = serial_range(as_serials(times[known]))
        why = "of the same period as its dates"
    elif may_be_serials(draft):
        least, most = serial_range(np.array([np.nanmedian(numbers)]))
        why = "that a spreadsheet has for dates"
        if not 32_874 < np.nanmedian(numbers) < 51_136 and not (draft.options.kind or draft.wants("serial_dates")):
            return None  # not from 1990 to 2039. Stata, SAS and R count from later days, and so have smaller numbers
    else:
        return None
    fits = (least <= numbers) & (numbers <= most)
    strays = ~np.isnan(numbers) & ~fits
    if not fits.any() or (not draft.few(strays) and draft.share(strays) > draft.share(fits) / 4):
        return None
    example = dates.with_serials(times, texts, (least, most))[fits][0].astype("datetime64[D]")
    evidence = f"it has serial numbers {why} in {counted(int(draft.counts[fits].sum()), 'cell')}"
    done = f"{draft.first(fits)} was read as {example}, and the others alike"
    check = bool(draft.few(known) and not (known.any() and _named(draft, _DATE_NAME)))
    return Guess("serial_dates", evidence, done, "Read them as dates", "Do not read them", check=check), (least, most)


def as_serials(times: np.ndarray) -> np.ndarray:
    return (times - np.datetime64(dates.DAY_ZERO)) / np.timedelta64(1, "D")


def local_time(draft: Draft, found: Dates) -> tuple[Guess, Clock] | None:
    zoned = (found.offsets != "") & ~np.isnat(found.times)
    times, offsets = found.times[zoned], found.offsets[zoned]
    if np.isin(offsets, ["Z", "+00:00"]).all():
        return None
    clock = zones.clock_of(times, offsets)
    if clock.offsets == ("-06:00",) and matching(draft.texts[:50], r".*\bCST\b.*").any():  # China's is CST too
        clock = Clock(offsets=clock.offsets)
    shown = clock.offsets or ()
    evidence = f"its times have the offset{'s' * (len(shown) > 1)} {listed(shown)}"
    done = "each keeps the hour on its own clock"
    reordered = bool((np.diff(times[np.lexsort([times, times - zones.ahead(offsets)])]) < np.timedelta64(0, "s")).any())
    if reordered:
        done += ". By those clocks some rows come before others that happened earlier, so to order by them, use UTC"
    check = reordered or ("Z" in shown and not clock.zone)
    return Guess(
        "local_time",
        evidence,
        done,
        "Keep their own clocks",
        "Convert them to UTC",
        check=check,
        instead="their own clocks were not kept",
    ), clock


def clock_of_places(draft: Draft, written: Respelled, found: Dates) -> Clock:
    """For times that name a zone and give no offset."""
    names = pc.struct_field(pc.extract_regex(draft.texts.filter(written.valid), f"(?P<place>{PLACE})"), 0)
    name, *others = names.unique().to_pylist()
    return Clock(
        offsets=sorted(set(found.offsets) - {""}), zone=name if not others and name in zones.zone_names() else None
    )

"""Durations, which are read as seconds, and times of day, which are read as hours."""

import re

import numpy as np
import pyarrow as pa

from core.phrases import quoted
from core.table.inference.draft import Draft, Habits, Typed
from core.table.notation import durations
from core.table.notation.spelling import Repair, Spelling, matching, repaired
from core.table.rules import Guess

_SPAN_NAME = re.compile(
    r"(?i)durat|dauer|durée|elapsed|length|run ?_?time|spent|wait|delay|pace|\blap|lap_|split|finish_? ?time|result"
    r"|sleep|worked|handl|talk"
)
_TELLING = re.compile(durations.TELLING, re.ASCII)
_HOURS_NAME = re.compile(r"(?i)hours|hrs|hh|shift|depart|arriv")
_SHORT_NAME = re.compile(r"(?i)pace|\blap|lap_|split|song|track|mm:?ss|min\W?sec")


def as_durations(draft: Draft, forced: bool) -> Typed | None:
    """Those that the file stores as durations, or that it writes so."""
    texts, rewrites, hours = draft.texts, tuple[Repair, ...](), False
    if not (len(texts) and draft.stored_as("m").all()):
        if not (guess := written_durations(draft)) or not (forced or draft.takes(guess)):
            return None
        timed = texts.filter(matching(texts, durations.WRITTEN))
        short = bool((guess := minutes(draft, timed)) and draft.takes(guess))
        hours = bool(not short and (guess := time_of_day(draft, timed)) and draft.takes(guess))
        rewrites = durations.rewrites_for(timed, minutes=short)
    values = durations.amounts(repaired(texts, rewrites)[0], hours)
    if rewrites:  # a bare number could count anything
        values = np.where(matching(texts, durations.WRITTEN + "|0"), values, np.nan)
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    if not (hours or matching(texts, durations.PAIR).any()):  # a workbook's own CSV may have two parts for three
        rewrites = durations.rewrites_for(texts, minutes=sizes.max(initial=0) < 3600)
    if sizes.min(initial=1) >= 1:
        rewrites += (durations.IN_DAYS,)
    if not hours:
        draft.say("durations were read as seconds.")
    if (odd := np.isnan(values)).any():
        draft.say(f"not a time, and so read as missing: {draft.describe(odd)}.", check=True)
    used, missing = draft.note_markers(~draft.is_value), (*draft.gaps, *texts.filter(odd).to_pylist())
    spelling = Spelling("numeric", missing, durations=True, hours=hours, rewrites=rewrites)
    return Typed(draft.by_row(values, np.nan), spelling, shows=Habits(markers=used))


def written_durations(draft: Draft) -> Guess | None:
    """`4:44:07`, `15:35` and `1h 30m`, beside a few slips or words such as `DNF`."""
    if not any(map(_TELLING.fullmatch, draft.sample)):
        return None
    found = matching(draft.texts, durations.WRITTEN)
    others = draft.texts.filter(~found)
    words = len(others) <= min(5, found.sum() // 2) and not matching(others, r".*\d.*").any()
    if not (words or draft.few(~found)):
        return None
    example = draft.texts.filter(matching(draft.texts, durations.TELLING))[0].as_py()
    evidence = f"cells such as {quoted(example)} are times"
    return Guess("durations", evidence, "they were read as numbers", "Read them as numbers", "Keep them as written")


def minutes(draft: Draft, timed: pa.Array) -> Guess | None:
    """Whether `15:35` is minutes and seconds, and not hours and minutes."""
    pairs = timed.filter(matching(timed, durations.PAIR))
    if not len(pairs):
        return None
    example, triples = quoted(pairs[0].as_py()), timed.filter(matching(timed, durations.TRIPLE))
    past_a_day = matching(timed, r"(2[5-9]|[3-9]\d):.*").any() and not _HOURS_NAME.search(draft.name)
    done, sure, check = f"{example} was read as minutes and seconds", True, False
    if matching(pairs, r".*[.,]\d+").any():
        evidence = f"{example} stands among fractions of a second"
    elif len(triples) and matching(triples, r"0?[1-9]:.*").all() and not matching(triples, ".*:00").all():
        evidence = f"{example} stands beside {quoted(triples[0].as_py())}"
    elif _SHORT_NAME.search(draft.name):
        evidence = "its name suggests short spans"
    elif past_a_day:
        evidence, check = "some cells would be more than a day in hours", True
    elif _SPAN_NAME.search(draft.name) or draft.wants("minutes"):
        evidence, done, sure = f"{example} could be minutes and seconds", "it was read so", False
    else:
        return None
    instead = "it was read as hours and minutes"
    return Guess("minutes", evidence, done, "Read as minutes", "Read as hours", sure, check, instead)


def time_of_day(draft: Draft, timed: pa.Array) -> Guess | None:
    """Times that a clock shows, unless the name speaks of a span or all lie before ten."""
    if not matching(timed, durations.ON_THE_CLOCK).all():
        return None
    late = matching(timed, r"[12]\d[:h ].*|.*(?i:m\.?)").any()
    if not (draft.wants("time_of_day") or (late and not _SPAN_NAME.search(draft.name))):
        return None
    done = "they count hours since midnight, and “15:30” is 15.5"
    return Guess(
        "time_of_day", "its times fit the clock", done, "Read as hours", "Read as seconds", instead="they count seconds"
    )

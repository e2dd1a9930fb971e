"""Reading new rows' numbers and dates for a pipeline that was trained on another file.

A column is read as its own cells prove, and otherwise as it was in training. Only columns that were written like it
in training can show that the spelling has changed, and the rest of the file has a say only where training had none.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
import pyarrow as pa

from core.phrases import listed, quoted
from core.table import dates, numbers
from core.table.as_numbers import plainly_with_points, shows_a_point, with_mark, without_sentinels
from core.table.cells import Cells
from core.table.draft import Draft, Habits
from core.table.kinds import agreed, habits_of
from core.table.notes import Note
from core.table.options import ReadOptions
from core.table.spelling import Spelling, matching

_STYLES = {".": "a decimal point", ",": "a decimal comma"} | {
    each: f"the {each} first" for each in ("day", "month", "year")
}


@dataclass(frozen=True)
class Reread:
    values: np.ndarray
    problems: dict[str, str]
    """For each text that cannot be read, why not."""
    style: str | None
    """The decimal mark or date order, if the values depend on it."""
    notes: tuple[Note, ...]


@dataclass(frozen=True)
class _Evidence:
    read: Callable[[Any], np.ndarray]
    """The values of the distinct texts, in a style."""
    proven: str | None = None
    doubtful: str | None = None
    """A cell that reads well in either style."""


def as_trained(cells: Cells, options: ReadOptions, trained: Mapping[str, Spelling]) -> dict[str, Reread]:
    drafts = {name: Draft(name, cells.columns[name], options, Habits()) for name in trained}
    found = {name: _evidence(draft, trained[name]) for name, draft in drafts.items()}
    proofs = {(_style(trained[name]), each.proven) for name, each in found.items()}
    habits = cache(partial(habits_of, cells))
    read = {}
    for name, draft in drafts.items():
        spelling, evidence, before = trained[name], found[name], _style(trained[name])
        told = draft.options.date_order if spelling.kind == "datetime" else draft.options.decimal
        style = told or evidence.proven
        if style and before and style != before:
            draft.say(f"read with {_STYLES[style]}, though the training file had {_STYLES[before]}.")
        elif not style and evidence.doubtful:
            if before:
                style = agreed(now for then, now in proofs if then == before) or before
            elif spelling.kind == "datetime":
                style = habits().date_order or ("day" if re.match(r"\d+\.\d+\.", evidence.doubtful) else None)
            else:
                style = habits().decimal or ("," if habits().semicolons and "," in evidence.doubtful else ".")
            if style:
                why = "to match the training file" if style == before else "as this file suggests"
                draft.say(f"{quoted(evidence.doubtful)} was read with {_STYLES[style]}, {why}.", check=True)
        values = evidence.read(style)
        problems = _problems(draft, spelling, values, style is None and evidence.doubtful is not None)
        if cells.origin.format == "workbook":
            problems |= _hidden_units(draft, spelling, values)
        draft.note_markers(~draft.is_value)
        if spelling.kind == "numeric":
            values = without_sentinels(values, draft, spelling.decimal or ".")
        gap = np.datetime64("NaT") if spelling.kind == "datetime" else np.nan
        values = np.where(draft.text.among(list(problems))[draft.is_value], gap, values)
        read[name] = Reread(draft.by_row(values, gap), problems, style, tuple(draft.notes))
    return read


def _style(spelling: Spelling) -> str | None:
    return spelling.date_order if spelling.kind == "datetime" else spelling.decimal


def _evidence(draft: Draft, trained: Spelling) -> _Evidence:
    if trained.kind == "datetime":
        return _of_dates(draft, trained)
    if trained.durations:
        return _Evidence(lambda _: numbers.seconds(draft.texts))
    if 0 < len(draft.texts) <= 6 and matching(draft.texts, "(?i:true|false)").all():
        return _Evidence(lambda _: np.array([text.lower() == "true" for text in draft.texts.to_pylist()], float))
    read = cache(partial(with_mark, draft))
    point = read(".")

    def values(mark: str | None) -> np.ndarray:
        return read(mark or ".").values

    if plainly_with_points(draft, point):
        return _Evidence(values, "." if shows_a_point(draft, point) else None)
    rows = {mark: draft.counts[~np.isnan(values(mark))].sum() for mark in ".,"}
    if rows["."] != rows[","]:
        return _Evidence(values, max(rows, key=rows.__getitem__))
    differ = ~np.isclose(values("."), values(","), rtol=0, atol=0, equal_nan=True)
    return _Evidence(values, doubtful=draft.texts[int(differ.argmax())].as_py() if differ.any() else None)


def _of_dates(draft: Draft, trained: Spelling) -> _Evidence:
    read = cache(lambda order: dates.read_dates(draft.texts, order).values)
    shown = dates.order_evidence(draft.texts)
    if shown is None:
        return _Evidence(read)
    if not shown:
        either = np.where(read("day") == read("month"), read("day"), np.datetime64("NaT"))
        doubtful = draft.texts[int(np.isnat(read(None)).argmax())].as_py()
        return _Evidence(lambda order: read(order) if order else either, doubtful=doubtful)
    # In a tie the training file's order wins: 24-03-04 fits a year first as well as a day.
    orders = filter(None, [trained.date_order, *shown])
    return _Evidence(read, max(orders, key=lambda order: draft.counts[~np.isnat(read(order))].sum()))


def _problems(draft: Draft, trained: Spelling, values: np.ndarray, unsettled: bool) -> dict[str, str]:
    odd = draft.texts.filter(np.isnan(values))
    if trained.kind == "datetime":
        reason = "could have the day or the month first" if unsettled else "does not fit the order of the other dates"
        fits = ~np.isnat(dates.read_dates(odd, "day").values) | ~np.isnat(dates.read_dates(odd, "month").values)
        return {text: reason if fit else "is not a date" for text, fit in zip(odd.to_pylist(), fits, strict=True)}
    if trained.durations:
        return dict.fromkeys(odd.to_pylist(), "is not a duration")
    written = draft.texts.filter(~np.isnan(values) & ~draft.stored_as("f"))
    return dict.fromkeys(odd.to_pylist(), "is not a number") | _in_other_units(draft, trained, written)


def _in_other_units(draft: Draft, trained: Spelling, texts: pa.Array) -> dict[str, str]:
    if numbers.plain_numbers(texts) is not None:
        return {}
    units, here = trained.units, numbers.units_in(texts)
    one = bool(here) and not numbers.in_other_units(texts, here[:1]).any()
    # A spreadsheet's currency format changes no amount. A percent sign or a measure may, so it has to be the same.
    if one and (units is None or (not units and numbers.is_currency(here[0]))):
        draft.say(f"the numbers are in {quoted(here[0])}. Check that those in training were as well.", check=True)
        return {}
    had = (
        f"training had {listed(units)}" if units else "the column mixes them" if units is None else "training had none"
    )
    reason = f"has {'another' if units else 'a'} unit, and {had}"
    return dict.fromkeys(texts.filter(numbers.in_other_units(texts, units or ())).to_pylist(), reason)


def _hidden_units(draft: Draft, trained: Spelling, values: np.ndarray) -> dict[str, str]:
    """A workbook stores 7.4% as 0.074 and an hour as 0.042. Only the cell's format, which we cannot see, says so."""
    stored = draft.stored_as("f")
    if trained.durations:
        reason = "could count days or seconds"
    elif "%" in (trained.units or ()) and stored.any() and np.median(abs(values[stored])) <= 1:
        reason = "could be a percentage or a fraction, and training had “%”"
    else:
        return {}
    return dict.fromkeys(draft.texts.filter(stored & (values != 0)).to_pylist(), reason)

"""Reading new rows' numbers and dates for a pipeline that was trained on another file.

A column is read as it was in training, unless its cells give strong evidence for another style. A stray cell is none.
Only columns that were written like it in training can add to that evidence, and the rest of the file has a say only
where training had none. What stays in doubt is not read.
"""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, partial

import numpy as np
import pyarrow as pa

from core.phrases import listed, quoted
from core.table.cutting.cells import Cells
from core.table.inference.as_numbers import plainly_with_points, with_mark, without_sentinels
from core.table.inference.draft import Draft, Habits
from core.table.inference.evidence import Evidence, compared
from core.table.inference.kinds import habits_of
from core.table.inference.new_dates import date_problems, of_dates
from core.table.notation import durations, numbers
from core.table.notation.spelling import Spelling, matching
from core.table.notes import Note
from core.table.options import ReadOptions

Span = tuple[float, float]

_STYLES = {".": "a decimal point", ",": "a decimal comma"} | {
    each: f"the {each} first" for each in ("day", "month", "year")
}
_USUAL_MARK = {";": ",", ",": "."}
"""Beside each separator."""
_UNIT_UNKNOWN = "is a duration, and the bundle does not record the unit that it was trained on. Fit the bundle again"


@dataclass(frozen=True)
class Reread:
    values: np.ndarray
    problems: dict[str, str]
    """For each text that cannot be read, why not."""
    style: str | None
    """The decimal mark or date order, if the values depend on it and it is settled."""
    notes: tuple[Note, ...]


@dataclass(frozen=True)
class _Alike:
    """The evidence of all the columns that were written in one style in training."""

    separator: str | None
    proofs: Counter[str] = field(default_factory=Counter)
    votes: Counter[str] = field(default_factory=Counter)


def as_trained(
    cells: Cells, options: ReadOptions, trained: Mapping[str, Spelling], spans: Mapping[str, Span]
) -> dict[str, Reread]:
    drafts = {
        name: Draft(name, cells.columns[name], options, Habits()).rewritten(each.rewrites)
        for name, each in trained.items()
    }
    found = {name: _evidence(draft, trained[name], spans.get(name)) for name, draft in drafts.items()}
    alike: dict[tuple[str, str | None], _Alike] = {}
    for name, spelling in trained.items():
        group = alike.setdefault((spelling.kind, _style(spelling)), _Alike(cells.origin.separator))
        group.proofs.update(found[name].proofs)
        group.votes.update(found[name].votes(drafts[name]))
    habits = cache(partial(habits_of, cells))
    read = {}
    for name, draft in drafts.items():
        spelling, evidence, before = trained[name], found[name], _style(trained[name])
        style: str | None = draft.options.date_order if spelling.kind == "datetime" else draft.options.decimal
        doubtful, sure = np.zeros(len(draft.texts), bool), True
        if not style:
            style, sure = _settled(draft, spelling, evidence, alike[spelling.kind, before], habits)
            doubtful = evidence.undecided(draft) & (not sure)
            for other in evidence.nearer.keys() - {style}:
                doubtful |= evidence.nearer[other]
            _note_guess(draft, evidence, style, before, doubtful)
        if style and before and style != before:
            draft.say(f"read with {_STYLES[style]}, though the training file had {_STYLES[before]}.", check=not sure)
        values = evidence.read(style)
        problems = _problems(draft, spelling, values, doubtful)
        if cells.origin.format == "workbook":
            problems |= _hidden_units(draft, spelling, values, spans.get(name))
        if spelling.percentages:
            values = _as_percentages(draft, spelling, values)
        draft.note_markers(~draft.is_value)
        if spelling.kind == "numeric":
            values = without_sentinels(values, draft, spelling.decimal or ".")
        gap = np.datetime64("NaT", "us") if spelling.kind == "datetime" else np.nan
        if problems:
            values = np.where(draft.text.among(list(problems))[draft.is_value], gap, values)
        if problems and spelling.rewrites:
            pairs = zip(cells.columns[name].values.to_pylist(), draft.text.values.to_pylist(), strict=True)
            problems = {written: problems[text] for written, text in pairs if text in problems}
        read[name] = Reread(draft.by_row(values, gap), problems, style if sure else None, tuple(draft.notes))
    return read


def _settled(
    draft: Draft, trained: Spelling, evidence: Evidence, alike: _Alike, habits: Callable[[], Habits]
) -> tuple[str | None, bool]:
    """The style to read a column in, and whether that is sure enough for the cells that have two readings."""
    usual, votes = _style(trained), evidence.votes(draft)
    if evidence.twofold is None:
        style = max(votes, key=lambda each: (votes[each], each == usual), default=None)
        return style, style in (None, usual) or not _strays(votes.total(), int(draft.counts.sum()))
    example = draft.texts[int(evidence.twofold.argmax())].as_py()
    if not usual:
        shown = Habits() if alike.proofs else habits()
        if trained.kind == "datetime":
            usual = shown.date_order or ("day" if re.match(r"\d+\.\d+\.", example) else None)
        else:
            usual = shown.decimal or ("," if alike.separator == ";" and "," in example else ".")
    undecided = int(draft.counts[evidence.undecided(draft)].sum())
    most = max(votes.values(), default=0)
    if not votes[usual or ""] and not (most > 1 and _enough(most, undecided)):
        votes = alike.votes
    rival = next((style for style, _ in votes.most_common() if style != usual), None)
    if rival is None:
        return usual, usual is not None
    against, backing = votes[rival], votes.total() - votes[rival]
    # Numbers far out of range may be just that, so the range needs a second sign.
    seconded = rival == _USUAL_MARK.get(alike.separator or "") or (against > 2 and rival in example)
    if not alike.proofs[rival] and not (seconded and _strays(alike.proofs.total(), against)):
        return usual, backing >= against or _strays(against, undecided)
    if usual and (against == 1 <= backing or _strays(against, backing + undecided)):
        return usual, not evidence.one_month
    if usual and against <= backing:
        return usual, False
    unopposed = _strays(backing, against) or (backing == 1 and against > 2)
    return rival, unopposed and (_enough(against, undecided) if usual else not _strays(against, undecided))


def _enough(proofs: int, undecided: int) -> bool:
    """Whether so many rows speak for so many more: one for one, three for nine, and at most twenty each."""
    return undecided <= proofs * min(proofs, 20)


def _strays(rows: int, others: int) -> bool:
    """Whether so many rows are slips among the others: one among nine, two among 36, ten among 900."""
    return 9 * rows**2 <= others


def _note_guess(draft: Draft, evidence: Evidence, style: str | None, before: str | None, doubtful: np.ndarray) -> None:
    if style is None or evidence.twofold is None or evidence.proofs[style]:
        return
    if (guessed := evidence.twofold & ~doubtful).any():
        why = "to match the training file" if style == before else "as this file suggests"
        draft.say(f"{draft.first(guessed)} was read with {_STYLES[style]}, {why}.", check=True)


def _style(spelling: Spelling) -> str | None:
    return spelling.date_order if spelling.kind == "datetime" else spelling.decimal


def _evidence(draft: Draft, trained: Spelling, span: Span | None) -> Evidence:
    if trained.kind == "datetime":
        return of_dates(draft, trained)
    if trained.durations:
        return Evidence(lambda _: durations.amounts(draft.texts, trained.hours))
    answers = "true|false|yes|no" if span == (0, 1) else "true|false"
    if 0 < len(draft.texts) <= 12 and matching(draft.texts, f"(?i:{answers})").all():
        return Evidence(lambda _: matching(draft.texts, "(?i:true|yes)").astype(float))
    read = cache(partial(with_mark, draft))

    def values(mark: str | None) -> np.ndarray:
        return read(mark or ".").values

    if plainly_with_points(draft, read(".")) and (
        trained.decimal == "." or not matching(draft.texts, r".*\.\d{3}").any()
    ):
        fractions = (values(".") > np.floor(values("."))) & ~draft.stored_as("f")
        return Evidence(values, +Counter({".": int(draft.counts[fractions].sum())}))
    found = compared(draft, values, ".", ",")
    if found.twofold is None or span is None:
        return found
    lead = np.where(found.twofold, _decades_out(values(","), span) - _decades_out(values("."), span), 0)
    return replace(found, nearer={".": lead >= 2, ",": lead <= -2})


def _decades_out(values: np.ndarray, span: Span) -> np.ndarray:
    """By how many powers of ten each value is larger or smaller than all in the span."""
    least, greatest = max(span[0], -span[1], 0), max(map(abs, span))
    sizes = np.abs(values).clip(1e-100, 1e100)
    return np.abs(np.log10(sizes / sizes.clip(least, max(greatest, 1e-100))))


def _problems(draft: Draft, trained: Spelling, values: np.ndarray, doubtful: np.ndarray) -> dict[str, str]:
    if trained.kind == "datetime":
        return date_problems(draft, trained, values, doubtful)
    odd, in_doubt = draft.texts.filter(np.isnan(values)), draft.texts.filter(doubtful).to_pylist()
    if trained.durations:
        return dict.fromkeys(odd.to_pylist(), "is not a duration")
    misfits = _in_some_style(odd)
    return (
        dict.fromkeys(odd.to_pylist(), "is not a number")
        | dict.fromkeys(misfits, "does not fit the decimal mark of the other numbers")
        | dict.fromkeys(draft.texts.filter(draft.stored_as("m") & (trained.units is None)).to_pylist(), _UNIT_UNKNOWN)
        | dict.fromkeys(in_doubt, "could have a decimal mark or a thousands separator")
        | _in_other_units(draft, trained, draft.texts.filter(~np.isnan(values) & ~draft.stored_as("f")))
    )


def _in_some_style(texts: pa.Array) -> list[str]:
    """Those that one decimal mark can read."""
    if not len(texts):  # as in most columns, and to compile the patterns takes longer than to read one
        return []
    one, other = (numbers.parse_numbers(texts, mark) for mark in ".,")
    return texts.filter(~np.isnan(one) | ~np.isnan(other)).to_pylist()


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


def _hidden_units(draft: Draft, trained: Spelling, values: np.ndarray, span: Span | None) -> dict[str, str]:
    """A workbook stores 7.4% as 0.074 and an hour as 0.042. Only the cell's format says so."""
    stored, percentages = draft.stored_as("f"), trained.percentages
    small = stored.any() and trained.kind == "numeric" and np.median(abs(values[stored])) <= 1
    told = draft.text.percent or (trained.fractions and draft.counts[stored].sum() >= trained.fractions.among)
    if trained.durations:
        reason = "could count days or seconds"
    elif small and percentages and not told:
        reason = "could be a percentage or a fraction, and training had “%”"
    elif small and draft.text.percent and not (percentages or trained.rewrites) and span and span[1] > 5:
        reason = "is formatted as a percentage, and training had larger numbers without “%”"
    else:
        return {}
    return dict.fromkeys(draft.texts.filter(stored & (values != 0)).to_pylist(), reason)


def _as_percentages(draft: Draft, trained: Spelling, values: np.ndarray) -> np.ndarray:
    """The fractions among them times 100: those that a workbook formats so, or else those far too small."""
    if draft.text.percent:
        fractions = draft.stored_as("f")
    else:
        bare, told = numbers.without_unit(draft.texts) & np.isfinite(values), trained.fractions
        small = told and draft.counts[bare].sum() >= told.among and (abs(values[bare]) < told.below).all()
        fractions = bare & (values != 0) & bool(small)
        if fractions.any():
            example = draft.first(fractions)
            draft.say(f"{example} was read as a fraction of 100%, since training had larger percentages.", check=True)
    return np.where(fractions, (values * 100).round(10), values)

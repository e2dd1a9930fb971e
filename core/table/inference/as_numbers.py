"""Deciding whether a column holds numbers, and how they are written."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from core.errors import FoldwiseError
from core.phrases import figure, listed, quoted
from core.table.inference.draft import Draft, Habits, Typed
from core.table.inference.gap_rules import sentinel
from core.table.notation import markers, numbers
from core.table.notation.numbers import Numbers
from core.table.notation.spelling import Spelling, matching
from core.table.options import DecimalMark

_MARK_NAMES = {".": "point", ",": "comma"}


def as_numbers(draft: Draft, forced: bool) -> Typed | None:
    texts = draft.texts
    if (
        not forced
        and len(texts) > 200
        and not _some_are_numbers(texts.take(np.linspace(0, len(texts) - 1, 50, dtype=int)))
    ):
        return None
    said = len(draft.notes)
    found, mark, shown = _with_likeliest_mark(draft)
    odd = np.isnan(found.values)
    if not forced and not _accept(draft, found, odd, said):
        return None
    if odd.any():
        if odd.all() and draft.options.kind == "numeric":
            raise FoldwiseError(
                f"{quoted(draft.name)} cannot be numeric: it holds {listed(texts[:3].to_pylist())}. "
                "Choose another kind, or another decimal mark."
            )
        fix = draft.fix("Read it as categories", kind="categorical")
        draft.say(f"not a number, and so read as missing: {draft.describe(odd)}.", check=True, fix=fix)
    _note_repairs(draft, found, odd)

    values = without_sentinels(found.values, draft, found.decimal)
    if (marked := sentinel(draft, values)) and draft.takes(marked[0]):
        values, odd = np.where(marked[1], np.nan, values), odd | marked[1]
    if infinite := int(draft.counts[np.isinf(values)].sum()):
        draft.say(f"infinite values ({infinite:,}) are left out of statistics, and count as missing in models.")
    used = draft.note_markers(~draft.is_value)
    units = tuple(numbers.units_in(texts.filter(~odd))) if found.repairs else ()
    missing, repairs = (*draft.gaps, *texts.filter(odd).to_pylist()), numbers.keeping_to(found.repairs, units)
    fractions = numbers.as_fractions(values) if units == ("%",) else None
    spelling = Spelling("numeric", missing, repairs, decimal=mark, units=units, fractions=fractions)
    return Typed(draft.by_row(values, np.nan), spelling, shows=Habits(decimal=shown, markers=used))


def with_mark(draft: Draft, mark: DecimalMark) -> Numbers:
    """The mark is for the cells that are text. A number that the file stores as one is taken as it is."""
    stored = draft.stored_as("f")
    if not stored.any():
        return numbers.read_numbers(draft.texts, mark)
    written, values = numbers.read_numbers(draft.texts.filter(~stored), mark), np.empty(len(stored))
    values[stored], values[~stored] = numbers.plain_numbers(draft.texts.filter(stored)), written.values
    return replace(written, values=values)


def plainly_with_points(draft: Draft, point: Numbers) -> bool:
    """Plain numbers need no second reading, unless all of them could be thousands such as 1.234."""
    if point.repairs or np.isnan(point.values).any():
        return False
    written, dotted = draft.texts.filter(~draft.stored_as("f")), r"[-+]?([1-9]\d{0,2}\.\d{3}|\d{1,3})"
    return not (len(written) and matching(written[:50], dotted).all() and matching(written, dotted).all())


def without_sentinels(values: np.ndarray, draft: Draft, mark: DecimalMark) -> np.ndarray:
    """The marker -999 also means -999.0."""
    own = [text for text in draft.gaps if text not in markers.AMONG_VALUES]
    return np.where(np.isin(values, numbers.parse_numbers(pa.array(own), mark)), np.nan, values) if own else values


def _some_are_numbers(sample: pa.Array) -> bool:
    return any(np.isfinite(numbers.parse_numbers(sample, mark)).mean() > 0.3 for mark in ".,")


def _with_likeliest_mark(draft: Draft) -> tuple[Numbers, DecimalMark | None, DecimalMark | None]:
    """The reading, the decimal mark if anything speaks for one, and the mark if the column itself proves it."""
    if told := draft.options.decimal or draft.file_options.decimal:
        return with_mark(draft, told), told, None
    point = with_mark(draft, ".")
    if plainly_with_points(draft, point):
        return (point, ".", ".") if numbers.has_fractions(point.values[~draft.stored_as("f")]) else (point, None, None)
    comma = with_mark(draft, ",")
    by_point, by_comma = (
        draft.share(~np.isnan(reading.values)) if len(draft.texts) else 1 for reading in (point, comma)
    )
    if by_point != by_comma:
        return (point, ".", ".") if by_point > by_comma else (comma, ",", ",")
    differ = ~np.isnan(point.values) & (point.values != comma.values)
    if not differ.any():
        return point, None, None

    draft.in_doubt = True
    at = int(differ.argmax())
    example, grouped = draft.written[at].as_py(), draft.habits.decimal is None and _dots_group(draft)
    chosen, other = (comma, point) if grouped or draft.habits.decimal == "," else (point, comma)
    # Three decimals after a point are what programs write; only a sign of European habits casts doubt on them.
    if "." not in example or chosen is comma or (draft.habits.semicolons and draft.habits.decimal is None):
        draft.say(
            f"{quoted(example)} could be {chosen.values[at]:g} or {other.values[at]:g}. It was read as the first"
            f"{', to match the other columns' if draft.habits.decimal else ', as the zeros suggest' * grouped}.",
            check=True,
            fix=draft.fix(f"Use a decimal {_MARK_NAMES[other.decimal]}", decimal=other.decimal),
        )
    return chosen, chosen.decimal, None


def _dots_group(draft: Draft) -> bool:
    """Whoever writes 17.400 with three decimals writes 950.000, and not 950. Nor do prices all end in a zero."""
    padded = matching(draft.texts, r"\D*[1-9]\d{0,2}\.\d\d0\D*")
    if not padded.any():
        return False
    undotted = matching(draft.texts, r"\D*\d{1,3}\D*")
    if matching(draft.texts, r"\D*\d{3}\D*").any():
        return True
    dressed = draft.habits.semicolons or bool(numbers.units_in(draft.texts))
    return bool(dressed and padded.sum() > 4 and (padded | undotted).all())


def _accept(draft: Draft, found: Numbers, odd: np.ndarray, said: int) -> bool:
    """Whether the column is one of numbers. If it only nearly is, a note says why not."""
    if draft.share(odd) >= 0.5:
        reason = _mixed_marks(draft, odd) if draft.share(odd) < 1 else None
    elif numbers.are_codes(draft.texts, found.values):
        del draft.notes[said:]
        fix = draft.fix("Read it as numbers", kind="numeric")
        draft.say("kept as written, since leading zeros or long codes would not survive as numbers.", fix=fix)
        return False
    else:
        reason = _objection(draft, found, odd)
        if reason is None:
            return True
    del draft.notes[said:]
    if reason:
        draft.say(
            f"{reason}, so it was kept as written.", check=True, fix=draft.fix("Read it as numbers", kind="numeric")
        )
    return False


def _objection(draft: Draft, found: Numbers, odd: np.ndarray) -> str | None:
    if found.repairs:
        valid = draft.texts.filter(~odd)
        units = numbers.units_in(valid, most=1)
        if len(units) > 1:
            return f"it mixes {listed(units)}"
        if units == ["%"] and np.any(found.values[~odd][numbers.without_unit(valid)]):
            return "only some of its numbers have a percent sign"
    if not odd.any():
        return None
    good = found.values[~odd]
    whole = not numbers.has_fractions(good)
    variants = any(map(numbers.is_code_variant, draft.texts.filter(odd)[:100].to_pylist()))
    repeats = len(good) <= 12 and draft.counts[odd].max() > 1
    if not draft.few(odd) or (whole and (repeats or (variants and len(good) * 2 <= draft.counts.sum()))):
        return _mixed_marks(draft, odd) or f"it is mostly numbers, but not in {draft.describe(odd)}"
    return None


def _mixed_marks(draft: Draft, odd: np.ndarray) -> str | None:
    rest = draft.texts.filter(odd)
    if any(not np.isnan(numbers.parse_numbers(rest, mark)).any() for mark in ".,"):
        return f"it mixes decimal points and commas (see {quoted(rest[0].as_py())})"
    return None


def _note_repairs(draft: Draft, found: Numbers, odd: np.ndarray) -> None:
    if not found.repairs:
        return
    valid = draft.texts.filter(~odd)
    dressed = ~matching(valid, r"[-+]?\d*" + (r"(\.\d*)?" if found.decimal == "." else ""))
    dressed &= ~draft.stored_as("f")[~odd] & ~matching(valid, r".*×10\^.*")
    if dressed.any():
        at = int(dressed.argmax())
        value = found.values[~odd][at]
        plain = f"{value:.15g}" if np.isfinite(value) else figure(value)
        draft.say(f"read numbers such as {quoted(draft.written.filter(~odd)[at].as_py())} as {plain}.")

"""Giving each column its kind, from its distinct values."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import TypeVar

import numpy as np
import pyarrow as pa

from core.table.cutting.cells import Cells
from core.table.inference.as_amounts import as_amounts
from core.table.inference.as_dates import as_dates, pass_for_numbers
from core.table.inference.as_durations import as_durations
from core.table.inference.as_levels import as_levels, is_boolean
from core.table.inference.as_numbers import as_numbers
from core.table.inference.code_rules import choice_lists, dotted_codes, named_codes
from core.table.inference.counters import row_counter
from core.table.inference.draft import Draft, Habits, Typed
from core.table.inference.gap_rules import as_ticks, tick_box
from core.table.notation import dates, markers, numbers
from core.table.options import ReadOptions
from core.table.rules import Guess
from core.table.threads import for_each_column

T = TypeVar("T")

ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|guid)$|^id[\W_])|[a-z](Id|ID)$")
_COUNTER_NAME = re.compile(r"(?i:unnamed: 0|index|row|row ?(no|num|number)|no\.?|nr\.?|#)")


def type_columns(cells: Cells, options: ReadOptions) -> dict[str, Typed]:
    """Type each column alone, then again those in doubt, with what the others have shown."""
    drafts, typed, habits = _alone(cells, options)
    for name, draft in drafts.items():
        if draft.in_doubt:
            typed[name] = _type(Draft(name, draft.text, options, habits))
        spelling = typed[name].spelling
        if habits.decimal and spelling.kind == "numeric" and spelling.decimal is None:
            typed[name] = replace(typed[name], spelling=numbers.with_decimal(spelling, habits.decimal))
    return typed


def habits_of(cells: Cells) -> Habits:
    return _alone(cells, ReadOptions())[2]


def _alone(cells: Cells, options: ReadOptions) -> tuple[dict[str, Draft], dict[str, Typed], Habits]:
    first = Habits(semicolons=cells.origin.separator == ";")
    drafts = {name: Draft(name, text, options, first) for name, text in cells.columns.items()}
    typed = dict(zip(drafts, for_each_column(_type, drafts.values(), cells.rows), strict=True))
    shown = [column.shows for column in typed.values()]
    habits = Habits(
        # In workbooks and Parquet, numbers that are text are strays, and show no habit.
        agreed(each.decimal for each in shown) if cells.origin.format == "text" else None,
        agreed(each.date_order for each in shown),
        frozenset().union(*(each.markers for each in shown)),
        first.semicolons,
        known=True,
    )
    return drafts, typed, habits


def agreed(votes: Iterable[T | None]) -> T | None:
    cast = {vote for vote in votes if vote is not None}
    return cast.pop() if len(cast) == 1 else None


def _type(draft: Draft) -> Typed:
    kind = draft.options.kind
    typed: Typed | None
    if (guess := tick_box(draft)) and draft.takes(guess):
        typed = as_ticks(draft)
    elif kind == "numeric":
        typed = as_durations(draft, forced=True) or as_amounts(draft, forced=True)
    elif kind == "datetime":
        typed = as_dates(draft, forced=True)
    else:
        typed = None if kind else _guess(draft)
    typed = typed or as_levels(draft, kind)
    return replace(typed, notes=tuple(draft.notes))


def _guess(draft: Draft) -> Typed | None:
    if not len(draft.texts):
        if not draft.text.among(draft.missing(markers.EVERYWHERE + markers.BY_HABIT)).all():
            return None
        draft.say("empty, so models leave it out.")
        return as_numbers(draft, forced=True)
    if len(draft.text.values) == 1 and len(draft.text.codes) > 1:
        draft.say("the same in every row, so it tells a model nothing.")
    if is_boolean(draft):
        return as_levels(draft, "boolean")
    if pass_for_numbers(draft) and (typed := as_dates(draft, forced=False)):
        return typed
    if any((guess := rule(draft)) and draft.takes(guess) for rule in (dotted_codes, choice_lists)):
        return None
    if typed := as_durations(draft, forced=False):
        return typed
    named_id = ID_NAME.search(draft.name) is not None
    said = len(draft.notes)
    typed = as_amounts(draft, forced=False)
    if typed is None:
        about_numbers = draft.notes[said:]
        del draft.notes[said:]
        typed = as_dates(draft, forced=False)
        draft.notes.extend(about_numbers if typed is None else [])
        return typed

    values = typed.values if (finite := np.isfinite(typed.values)).all() else typed.values[finite]
    if not len(values):
        return typed
    whole, unique = not numbers.has_fractions(values), len(values) >= 10 and len(draft.texts) == len(values)
    if whole and (named_id or (unique and _COUNTER_NAME.fullmatch(draft.name) and np.all(np.diff(values) > 0))):
        del draft.notes[said:]
        draft.say("read as labels, since the name suggests an id.", fix=draft.fix("Read it as numbers", kind="numeric"))
        return None
    if whole and _takes_instead(draft, named_codes(draft, values), said):
        return None
    if _takes_instead(draft, row_counter(draft, values), said):
        return as_levels(draft, "identifier")
    like_days = whole and 19_000_101 <= values.min() <= values.max() <= 20_991_231
    if like_days and dates.are_compact(_without_odd(draft, typed)):
        del draft.notes[said:]
        return as_dates(draft, forced=False) or as_numbers(draft, forced=True)
    return typed


def _takes_instead(draft: Draft, guess: Guess | None, said: int) -> bool:
    """If the guess is followed, its note replaces all but the first `said`, which were about numbers."""
    if guess is None:
        return False
    about_numbers = draft.notes[said:]
    del draft.notes[said:]
    if not (taken := draft.takes(guess)):
        draft.notes += about_numbers
    return taken


def _without_odd(draft: Draft, typed: Typed) -> pa.Array:
    return draft.text.values.filter(~draft.text.among(typed.spelling.missing))

"""A blank that is no gap, and a number that is one."""

import re

import numpy as np
import pandas as pd

from core.phrases import counted, figure, listed, quoted
from core.table.inference.draft import Draft, Typed
from core.table.notation import markers, numbers
from core.table.notation.spelling import Spelling
from core.table.rules import Guess

_OPPOSITES = {"yes": "no", "y": "n", "true": "false", "t": "f", "ja": "nein", "oui": "non", "wahr": "falsch"}
_MARKS = ("x", "×", "✓", "✔", "☑", "☒", "○", "〇", "√", "*", "on", "checked", "selected", "ticked")
_YES, _NO = ("yes", "y", "true", "1", "1.0", "x"), ("no", "n", "false")
_NINES = tuple(float(f"{'9' * whole}.{'9' * part}") for whole in range(2, 11) for part in range(5))
_MARKS_OF_GAPS = frozenset([*_NINES, *(-nines for nines in _NINES), -9, -999.25, -32767, -32768])


def tick_box(draft: Draft) -> Guess | None:
    """One mark or nothing. To fill such gaps would make the column constant."""
    if not len(draft.texts) and draft.wants("tick_box"):
        return Guess("tick_box", "it is an empty tick box", "every row is a no", "Read blanks as no", "Keep it empty")
    if len(draft.texts) > 3:
        return None
    ticks, rows = {text.lower().removesuffix(".0") for text in draft.texts.to_pylist()}, len(draft.text.codes)
    blanks = rows - int(draft.counts.sum())
    if len(ticks) != 1 or not (draft.wants("tick_box") or (blanks and rows > 4)):
        return None
    (tick,) = ticks
    usual = tick in ("1", *_OPPOSITES, *_MARKS, draft.name.lower())
    option = re.fullmatch(r"[1-9]\d?", tick) and blanks * 4 >= draft.counts.sum()  # a survey's own number for it
    # Beside a word, `none` or `-` is a level of its own.
    blanks_only = draft.text.among(markers.EVERYWHERE + markers.BY_HABIT)[~draft.is_value].all()
    if not (usual or option) or not (blanks_only or tick.isdigit()):
        return None
    if draft.options.kind not in (None, "numeric" if tick.isdigit() else "boolean"):
        return None
    evidence = f"it holds only {quoted(draft.texts[0].as_py())} and blanks, as a tick box does"
    done = f"a blank was read as {quoted(_unticked(draft))}"
    return Guess("tick_box", evidence, done, "Read blanks as no", "Keep blanks as gaps", check=not usual)


def as_ticks(draft: Draft) -> Typed:
    tick, blank, ticked = _tick(draft), _unticked(draft), draft.is_value[draft.text.codes]
    if blank == "0":
        rewrites = ((f"^(?i:{'|'.join(map(re.escape, _YES))})$", tick), (f"^(?i:{'|'.join(_NO)})$", blank))
        return Typed(ticked * float(tick), Spelling("numeric", draft.gaps, rewrites=rewrites, blank=blank))
    aliases = dict.fromkeys(draft.texts.to_pylist(), tick)
    aliases |= dict.fromkeys(("x", "X", "✓", "✔"), tick)
    aliases = {text: level for text, level in aliases.items() if text != level}
    values = pd.Categorical.from_codes(ticked.astype(np.int8), pd.Index([blank, tick], dtype="str"))
    return Typed(values, Spelling("boolean", draft.gaps, aliases=aliases, blank=blank))


def _tick(draft: Draft) -> str:
    if draft.options.spellings:
        return draft.options.spellings[0]
    return draft.texts[int(draft.counts.argmax())].as_py() if len(draft.texts) else "1"


def _unticked(draft: Draft) -> str:
    """In the tick's own case."""
    if (tick := _tick(draft)).removesuffix(".0").isdigit():
        return "0"
    case = str.upper if tick.isupper() else str.title if tick.istitle() else str.lower
    return case(_OPPOSITES[tick.lower()]) if tick.lower() in _OPPOSITES else "no"


def sentinel(draft: Draft, values: np.ndarray) -> tuple[Guess, np.ndarray] | None:
    """Marks such as -999 far outside the other values, and which of the texts they are."""
    finite = values[np.isfinite(values)]
    if len(finite) < 3:
        return None
    least = finite.min()
    lone = least < 0 and not ((least < finite) & (finite < 0)).any()
    if not lone and _MARKS_OF_GAPS.isdisjoint([least, finite.max()]):
        return None
    suspect = np.isin(finite, list(_MARKS_OF_GAPS)) | ((finite == least) & lone)
    if len(others := finite[~suspect]) < 2:
        return None
    odds = {mark: _odds(mark, int(draft.counts[values == mark].sum()), others) for mark in finite[suspect]}
    sure = max(odds.values()) >= 1
    if not (marks := np.isin(values, [mark for mark in odds if odds[mark] >= (1 if sure else 0.4)])).any():
        return None
    rest = values[np.isfinite(values) & ~marks]
    evidence = (
        f"{listed(draft.texts.filter(marks).to_pylist())} stands in {counted(int(draft.counts[marks].sum()), 'row')}, "
        f"far from all other values ({figure(rest.min())} to {figure(rest.max())}), as a mark for a gap would"
    )
    in_nines = np.mean([f"{each:.10g}".endswith("9") for each in others[:100]]) > 0.5
    prices = values[marks].max() > 0 and (in_nines or numbers.units_in(draft.texts.filter(marks)))
    done, do, undo = "it was read as missing", "Read it as missing", "Keep it as a number"
    return Guess("sentinel", evidence, done, do, undo, sure and not prices, check=True), marks


def _odds(mark: float, rows: int, others: np.ndarray) -> float:
    """How far the mark lies out, where 1 leaves no doubt."""
    if mark > 0:
        times = mark / max(np.abs(others).max(), 1) / 8
        return times if rows > 1 else min(times / 2.5, 0.9)
    ranges = (others.min() - mark) / max(3 * np.ptp(others), 1)
    if mark not in _MARKS_OF_GAPS:
        return ranges if ranges >= 1 and rows > 2 and len(others) > 4 else 0
    return 1 if others.min() >= 0 and (rows > 1 or mark <= -999) else ranges if mark < -9 else 0

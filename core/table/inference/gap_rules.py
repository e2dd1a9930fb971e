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
_MARKS = ("x", "×", "✓", "✔", "☑", "☒", "√", "*", "on", "checked", "selected", "ticked")
_YES, _NO = ("yes", "y", "true", "1", "1.0", "x"), ("no", "n", "false", "0", "0.0")
_NINES = frozenset(float(f"{'9' * whole}.{'9' * part}") for whole in range(2, 11) for part in range(5))


def tick_box(draft: Draft) -> Guess | None:
    """One mark or nothing. To fill such gaps would make the column constant."""
    ticks, blanks = {text.lower().removesuffix(".0") for text in draft.texts[:4].to_pylist()}, _blanks(draft)
    if (
        len(draft.texts) > 3
        or len(ticks) != 1
        or not (draft.wants("tick_box") or (blanks and len(draft.text.codes) > 4))
    ):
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
        rewrites = ((f"^(?i:{'|'.join(map(re.escape, _YES))})$", tick), (f"^(?i:{'|'.join(_NO[:3])})$", blank))
        return Typed(ticked * float(tick), Spelling("numeric", draft.gaps, rewrites=rewrites, blank=blank))
    aliases = dict.fromkeys(draft.texts.to_pylist(), tick)
    if tick.lower() not in _OPPOSITES:
        for level, words in ((tick, (*_YES, tick)), (blank, _NO)):
            aliases |= {case(word): level for word in words for case in (str.lower, str.upper, str.title)}
    aliases = {text: level for text, level in aliases.items() if text != level}
    values = pd.Categorical.from_codes(ticked.astype(np.int8), pd.Index([blank, tick], dtype="str"))
    return Typed(values, Spelling("boolean", draft.gaps, aliases=aliases, blank=blank))


def _tick(draft: Draft) -> str:
    return draft.texts[int(draft.counts.argmax())].as_py()


def _blanks(draft: Draft) -> int:
    return len(draft.text.codes) - int(draft.counts.sum())


def _unticked(draft: Draft) -> str:
    """In the tick's own case."""
    if numbers.plain_numbers(draft.texts) is not None:
        return "0"
    tick = _tick(draft)
    case = str.upper if tick.isupper() else str.title if tick.istitle() else str.lower
    return case(_OPPOSITES[tick.lower()]) if tick.lower() in _OPPOSITES else "no"


def sentinel(draft: Draft, values: np.ndarray) -> tuple[Guess, np.ndarray] | None:
    """Runs of nines far outside the other values, such as -999, and which of the texts they are."""
    finite = values[np.isfinite(values)]
    if len(finite) < 3 or _NINES.isdisjoint(np.abs([finite.min(), finite.max()])):
        return None
    is_nines = np.isin(np.abs(finite), list(_NINES))
    if len(others := finite[~is_nines]) < 2:
        return None
    odds = {nines: _odds(nines, draft.counts[values == nines].sum() > 1, others) for nines in finite[is_nines]}
    sure = max(odds.values()) >= 1
    if not (marks := np.isin(values, [nines for nines in odds if odds[nines] >= (1 if sure else 0.4)])).any():
        return None
    evidence = (
        f"{listed(draft.texts.filter(marks).to_pylist())} stands in {counted(int(draft.counts[marks].sum()), 'row')}, "
        f"far from all other values ({figure(others.min())} to {figure(others.max())}), as a mark for a gap would"
    )
    sure = sure and not numbers.units_in(draft.texts.filter(marks))  # $9,999 is a price
    done, do, undo = "it was read as missing", "Read it as missing", "Keep it as a number"
    return Guess("sentinel", evidence, done, do, undo, sure, check=True), marks


def _odds(nines: float, repeated: bool, others: np.ndarray) -> float:
    """How far the nines lie out, where 1 leaves no doubt."""
    if nines > 0:
        times = nines / max(np.abs(others).max(), 1) / 8
        return times if repeated else min(times / 2.5, 0.9)
    if others.min() >= 0 and (repeated or nines <= -999):
        return 1
    return (others.min() - nines) / max(3 * np.ptp(others), 1)

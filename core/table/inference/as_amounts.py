"""A column as numbers, once the rules have rewritten what stood in the way."""

from dataclasses import replace

import pyarrow as pa

from core.table.cutting.cells import TextColumn
from core.table.inference import amount_rules
from core.table.inference.as_numbers import as_numbers
from core.table.inference.draft import Draft, Typed
from core.table.notation.numbers import EXPONENT, PERCENT_AS_FRACTION, POWER
from core.table.notation.spelling import Fractions, Repair, repaired
from core.table.rules import Guess

_ANY_SIZE = 1e15


def as_amounts(draft: Draft, forced: bool) -> Typed | None:
    plain, rewrites = replace(draft, notes=[]), tuple[Repair, ...]()
    if guess := percent_cells(draft):
        if plain.takes(guess):
            plain, rewrites = plain.rewritten((PERCENT_AS_FRACTION,)), (PERCENT_AS_FRACTION,)
        elif draft.text.percent and (typed := as_numbers(replace(plain, text=_as_shown(draft.text)), forced)):
            draft.notes += plain.notes
            return replace(typed, spelling=replace(typed.spelling, fractions=Fractions(below=_ANY_SIZE)))
    for rule in amount_rules.RULES if amount_rules.could_be_amounts(draft) else ():
        if len(plain.texts) and (found := rule(plain)) and plain.takes(found.guess):
            plain, rewrites = plain.rewritten(found.rewrites), rewrites + found.rewrites
    if not rewrites:
        draft.notes += plain.notes
    elif typed := as_numbers(plain, forced):
        draft.notes += plain.notes
        draft.in_doubt |= plain.in_doubt
        powers = [EXPONENT] * any(POWER in written for _, written in rewrites)  # even if only new rows need it
        repairs = tuple(dict.fromkeys([*typed.spelling.repairs, *powers]))
        gaps = typed.spelling.missing
        left = repaired(pa.array(gaps, pa.string()), rewrites)[0].to_pylist()
        missing = tuple(gap for gap, now in zip(gaps, left, strict=True) if now in gaps)  # a dash may now be a zero
        return replace(typed, spelling=replace(typed.spelling, missing=missing, rewrites=rewrites, repairs=repairs))
    else:
        draft.notes += [note for note in plain.notes if note.fix and "rules" in note.fix.changes and not note.rule]
    return as_numbers(draft, forced)


def percent_cells(draft: Draft) -> Guess | None:
    """A workbook stores 25% as 0.25. A recipe that was made on one has its CSV read so too."""
    if not (draft.text.percent or (draft.wants("percent_cells") and any("%" in text for text in draft.sample))):
        return None
    evidence = "its cells are formatted as percentages" if draft.text.percent else "the recipe was made on fractions"
    labels = "25% was read as 0.25", "Read 25% as 0.25", "Read 25% as 25"
    return Guess("percent_cells", evidence, *labels, instead="25% was read as 25")


def _as_shown(column: TextColumn) -> TextColumn:
    cells = zip(column.values.to_pylist(), column.stored_as("f"), strict=True)
    return TextColumn(
        pa.array([f"{float(text) * 100:.12g}%" if stored else text for text, stored in cells]), column.codes
    )

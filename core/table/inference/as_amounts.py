"""A column as numbers, once the rules have rewritten what stood in the way."""

from dataclasses import replace

from core.table.inference import amount_rules
from core.table.inference.as_numbers import as_numbers
from core.table.inference.draft import Draft, Typed
from core.table.notation.numbers import EXPONENT, PERCENT_AS_FRACTION, POWER
from core.table.notation.spelling import Repair


def as_amounts(draft: Draft, forced: bool) -> Typed | None:
    plain, rewrites = replace(draft, notes=[]), tuple[Repair, ...]()
    if draft.text.percent:
        plain.say("its cells are formatted as percentages, so 25% is 0.25, in new rows too.")
        plain, rewrites = plain.rewritten((PERCENT_AS_FRACTION,)), (PERCENT_AS_FRACTION,)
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
        return replace(typed, spelling=replace(typed.spelling, rewrites=rewrites, repairs=repairs))
    else:
        draft.notes += [note for note in plain.notes if note.fix and "rules" in note.fix.changes and not note.rule]
    return as_numbers(draft, forced)

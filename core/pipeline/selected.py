"""The rule that describes the rows selected in a chart, if one does."""

from dataclasses import dataclass

from core.explore.association import plottable
from core.explore.picking import Picked
from core.explore.row_rule import Rules, passing_any
from core.explore.short_rule import short_rule
from core.formula.compiler import MOST_CHARACTERS
from core.phrases import counted, quoted
from core.pipeline.ruled import dropping_step, formula_of
from core.table.table import Table


@dataclass(frozen=True)
class Described:
    sentence: str
    choices: tuple[Rules, ...] = ()


def rule_for(whole: Table, shown: Table, found: Picked, within: Rules, target: str | None) -> Described:
    """`shown` has those rows of `whole` that pass `within`, or some of them. No rule is sought in the target.

    A column that `whole` lacks, such as the segments, comes too late for a table step, and so is in no rule either.
    """
    choices, selected, lead, counts = found.choices, int(found.mask.sum()), "These are the rows where", ""
    if not choices or any(rule.column not in whole.kinds for rules in choices for rule in rules):
        columns = [name for name in plottable(whole) if target not in (name, *shown.sources(name))]
        if (near := short_rule(shown, found.mask, found.among, columns)) is None:
            return Described("No short rule on the columns describes these rows, so no step can keep them.")
        choices = (near.rules,)
        if (near.caught, near.others) != (selected, 0):
            lead = "They are nearly the rows where"
            counts = f" That holds in {near.caught:,} of them, and in {counted(near.others, 'other row')} here."
            selected = near.caught + near.others
    choices = tuple((*within, *rules) for rules in choices)
    if not all(any(rule.is_a_test for rule in rules) for rules in choices):
        return Described("These are all the rows.")
    if len(str(dropping_step(choices, whole).params["expression"])) > MOST_CHARACTERS:
        return Described("The rule for these rows is too long for a formula. Select fewer parts to keep it.")
    if (everywhere := int(passing_any(whole, choices).sum())) != selected:
        counts += f" In the whole table it holds in {counted(everywhere, 'row')}."
    return Described(f"{lead} {quoted(formula_of(choices, whole), 400)}.{counts}", choices)

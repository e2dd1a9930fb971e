"""Columns that give the target away. Each leak is set aside once it is found, so that it hides no other."""

from collections.abc import Collection, Iterator

from core.advice.finding import Finding
from core.advice.leaks.alone import standing_out
from core.advice.leaks.arithmetic import formula_leak
from core.advice.leaks.cuts import band_leak, cut_leak
from core.advice.leaks.telling_values import value_leak
from core.advice.sample import Sample

FEWEST_ROWS = 30
MOST_JUDGED = 30
"""The columns, of those that tell most alone, whose values are looked at one by one."""
_MOST_LOOKS = 6


def target_leaks(sample: Sample, spared: Collection[str]) -> Iterator[Finding]:
    """The `spared` columns, such as ids, may predict well too, but have a finding and a fix of their own."""
    if len(sample.rows) < FEWEST_ROWS:
        return
    names = [name for name in sample.likeliest if name not in spared]
    together = list(_together(sample, names))
    spent = {name for each in together for name in each.columns}
    judged = [name for name in names[:MOST_JUDGED] if name not in spent]
    singly = [found for name in judged if (found := band_leak(sample, name) or value_leak(sample, name))]
    yield from (*together, *singly)
    spent |= {each.columns[0] for each in singly}
    yield from standing_out(
        sample, [name for name in names if name not in spent and sample.dataset.types[name] != "text"]
    )


def _together(sample: Sample, names: list[str]) -> Iterator[Finding]:
    for _ in range(_MOST_LOOKS):
        if not (found := cut_leak(sample, names) or formula_leak(sample, names)):
            return
        if len(found.columns) == 1 and sample.dataset.schema.classes:
            found = value_leak(sample, *found.columns) or found  # where one value draws the line, that is plainer
        yield found
        names = [name for name in names if name not in found.columns]

"""The calls for numbers."""

from operator import methodcaller

import numpy as np
import pandas as pd
import pyarrow as pa

from core.export.typers.cells import PLAIN, TRIM, as_text_unless, gaps, own_markers, replacing
from core.portable.chaining import Function, chained
from core.table.notation import durations
from core.table.notation.numbers import misplaced_mark, parse_numbers
from core.table.notation.spelling import Spelling


def as_numbers(spelling: Spelling) -> list[Function]:
    rewrites = [replacing(*rewrite) for rewrite in spelling.rewrites]
    if spelling.durations:
        spans: list[Function] = [replacing(*durations.bare(spelling.hours)), methodcaller("apply", pd.to_timedelta)]
        counting = methodcaller("div", durations.unit_of(spelling.hours))
        return [as_text_unless("timedelta"), gaps(spelling), TRIM, *rewrites, *spans, counting]
    if any(not left for _, left in spelling.rewrites):
        rewrites.append(gaps(spelling))
    decimal, repairs = spelling.decimal or ".", [replacing(*repair) for repair in spelling.repairs]
    if misplaced := misplaced_mark(spelling.repairs, decimal):
        repairs.insert(misplaced[0], replacing(misplaced[1], r"not written as in training: \1"))
    parsing: list[Function] = [
        *([TRIM, *rewrites, *repairs] if rewrites or repairs else []),
        methodcaller("astype", float),
    ]
    calls: list[Function] = [PLAIN, gaps(spelling), *_fractions(spelling, parsing), *parsing]
    own = own_markers(spelling)
    if own and (sentinels := [float(n) for n in parse_numbers(pa.array(own), decimal) if np.isfinite(n)]):
        calls.append(methodcaller("replace", sentinels, np.nan))
    return calls


def _fractions(spelling: Spelling, parsing: list[Function]) -> list[Function]:
    """A workbook gives 0.25 where the training file had 25%."""
    if not (told := spelling.fractions):
        return []
    unsigned = [replacing("%", np.nan), *parsing]
    greatest = methodcaller("rolling", 2**31 - 1, min_periods=told.among, center=True), methodcaller("max")
    small = chained(*unsigned, np.abs, *greatest, methodcaller("lt", told.below))
    percentages = chained(*unsigned, methodcaller("mul", 100), methodcaller("round", 10))
    signed = chained(replacing("%", np.nan), pd.isna)
    return [
        methodcaller("astype", object),
        methodcaller("where", signed, methodcaller("mask", small, percentages)),
    ]

"""The calls for numbers."""

from operator import methodcaller

import numpy as np
import pandas as pd
import pyarrow as pa

from core.export.typers.cells import PLAIN, TRIM, as_text_unless, gaps, own_markers, replacing
from core.portable.chaining import Function
from core.table.notation.numbers import BARE_SECONDS, misplaced_mark, parse_numbers
from core.table.notation.spelling import Spelling


def as_numbers(spelling: Spelling) -> list[Function]:
    own, repairs = own_markers(spelling), [replacing(*repair) for repair in spelling.repairs]
    if spelling.durations:
        spans: list[Function] = [replacing(*BARE_SECONDS), methodcaller("apply", pd.to_timedelta)]
        return [as_text_unless("timedelta"), gaps(spelling), TRIM, *spans, methodcaller("div", np.timedelta64(1, "s"))]
    decimal = spelling.decimal or "."
    if misplaced := misplaced_mark(spelling.repairs, decimal):
        repairs.insert(misplaced[0], replacing(misplaced[1], r"not written as in training: \1"))
    calls: list[Function] = [
        PLAIN,
        gaps(spelling),
        *([TRIM, *repairs] if repairs else []),
        methodcaller("astype", float),
    ]
    if own and (sentinels := [float(n) for n in parse_numbers(pa.array(own), decimal) if np.isfinite(n)]):
        calls.append(methodcaller("replace", sentinels, np.nan))
    return calls

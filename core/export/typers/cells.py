"""The calls that the kinds share."""

import re
from operator import methodcaller
from typing import Any

import numpy as np
import pandas as pd

from core.portable.chaining import Function, chained
from core.table.notation import markers
from core.table.notation.spelling import FORMULA_START, Spelling

GAPS_AT = 1
"""Which of the calls for numbers and dates takes the markers for gaps."""

PLAIN: Function = methodcaller("apply", np.asarray)
"""A Categorical, whose values cannot be replaced freely, becomes a plain column."""


def own_markers(spelling: Spelling) -> list[str]:
    """The user's, and the odd cells that were read as missing."""
    return [text for text in spelling.missing if text not in markers.AMONG_VALUES]


def replacing(pattern: str, replacement: Any) -> Function:
    """Acts on text cells only, so what pandas has already parsed passes unchanged."""
    return methodcaller("replace", pattern, replacement, regex=True)


def as_text_unless(dtype: str) -> Function:
    """Turns a number such as 20240304 into text, and leaves the columns that have the dtype already."""
    typed = chained(methodcaller("select_dtypes", dtype), pd.notna)
    others = chained(methodcaller("select_dtypes", exclude=dtype), methodcaller("astype", "str"))
    return chained(PLAIN, methodcaller("where", typed, others))


def gaps(spelling: Spelling) -> Function:
    """Among numbers and dates."""
    guarded = (f"'{text}" for text in own_markers(spelling) if re.match(FORMULA_START, text))
    return replacing(rf"^\s*(?:{'|'.join(map(re.escape, [*spelling.missing, *guarded]))})\s*$", np.nan)


TRIM = replacing(rf"^'(?={FORMULA_START})|^\s+|\s+$", "")
"""Also takes off the apostrophe that our own CSV files put before a formula."""

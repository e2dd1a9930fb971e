"""Columns that merely number the rows."""

import re

import numpy as np

from core.table.inference.draft import Draft
from core.table.notation import numbers
from core.table.rules import Guess

_ROW_NAMES = r"row ?names?"
"""R's, which may be any text, such as `1978.1`."""
_INDEX = rf"{_ROW_NAMES}|unnamed 0( \d+)?|index level \d+|row ?(id|index|idx|no|nr|num|number)"
"""What programs call a table's index, whose numbers may be in any order, with any left out."""
_COUNTER = (
    r"unnamed \d+|level 0|index|idx|order|seq|sequence|serial|counter|no|nr|num|number|row|line|obs|observation"
    r"|record|case|entry|s ?no|nº|序号|番号"
)
_R_INDEX = r"X(\.\d+)?|\.\.\.1"
_MEASURE = (
    r"^\w?\d*$|\b(age|year|yr|quarter|month|week|day|date|hour|hr|minute|min|second|sec|ms|time|timestep|step|period|tick"
    r"|lag|cycle|epoch|iteration|round|trial|frame|generation|dose|depth|distance|length|size|level|rank|score|count"
    r"|amount|price|value)s?\b"
)
_FEWEST_NAMED, _FEWEST_UNNAMED = 10, 100
"""In a shorter table, a measurement may well run 1, 2, 3."""
_LATEST_START = 10


def row_counter(draft: Draft, values: np.ndarray) -> Guess | None:
    """A whole number of its own in each row. The less its name says, the more the numbers must look like a count."""
    if draft.options.rules.get("row_counter"):
        return _guess("it is known to number the rows")
    rows, distinct = len(draft.text.codes), len(draft.texts)
    if rows < _FEWEST_NAMED or len(values) < rows or distinct * 2 <= rows:
        return None
    words, own = draft.words, distinct == rows and values.min() >= 0 and not numbers.has_fractions(values)
    if re.fullmatch(_INDEX if own else _ROW_NAMES, words):
        return _guess("it is named as a table's index is")
    if not own or values.min() > _LATEST_START or values.max() > 2 * rows or np.median(np.diff(np.sort(values))) > 1:
        return None
    evidence = f"it numbers the rows, from {values.min():,.0f} to {values.max():,.0f}"
    measure = re.search(_MEASURE, words)
    if re.fullmatch(_R_INDEX, draft.name) or re.fullmatch(_COUNTER, words):
        return _guess(evidence)
    if re.search(rf" ({_COUNTER})$", words) and not measure:  # such as `ticket no`, but also `atomic number`
        return _guess(evidence, check=True)
    likely = rows >= _FEWEST_UNNAMED and not measure
    return _guess(evidence, check=True) if (likely or draft.wants("row_counter")) and _rises(values) else None


def _rises(values: np.ndarray) -> bool:
    return bool(np.all(np.diff(values) > 0))


def _guess(evidence: str, check: bool = False) -> Guess:
    done, instead = "it was taken for an identifier, which models leave out", "it was read as numbers"
    return Guess("row_counter", evidence, done, "Make it an identifier", "Read it as numbers", True, check, instead)

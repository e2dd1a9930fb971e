"""How a column's values are written. The reader and the exported pipeline both work from this."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.table.notation.calendar import Calendar
from core.table.options import DateOrder, DecimalMark, Frozen, Kind

Repair = tuple[str, str]
"""A regular expression and its replacement, in the syntax that RE2 and Python share."""

FORMULA_START = r"[=+\-@\t\r]"
GUARD: Repair = (f"^'({FORMULA_START})", r"\1")
"""Takes off the apostrophe that keeps a spreadsheet from running a cell of our own CSV files."""

FULL_WIDTH: tuple[Repair, ...] = tuple((chr(ord(plain) + 0xFEE0), plain) for plain in "0123456789.,+-%/:$")


class Fractions(Frozen):
    """When a column of percentages has come as fractions, as a workbook stores them: all without a sign are small."""

    below: float
    among: int = 1
    """How many cells it takes to tell."""


@dataclass(frozen=True)
class Spelling:
    kind: Kind
    missing: tuple[str, ...] = ()
    """The texts that mean missing."""
    repairs: tuple[Repair, ...] = ()
    """What turns a number into Python's notation, or a date into one with the year first."""
    aliases: dict[str, str] = field(default_factory=dict)
    """The category that each other spelling stands for."""
    decimal: DecimalMark | None = None
    """None if the file did not show one."""
    date_order: DateOrder | None = None
    units: tuple[str, ...] | None = ()
    """The currencies, percent signs and measures beside the numbers. None if they are not known."""
    durations: bool = False
    """Whether the numbers are the seconds of durations."""
    hours: bool = False
    """Whether they are the hours of times of day instead."""
    rewrites: tuple[Repair, ...] = ()
    """What the rules do to a cell before the repairs. They make a gap of it by leaving nothing."""
    fractions: Fractions | None = None
    blank: str | None = None
    """What a gap stands for in a tick box."""
    calendar: Calendar = field(default_factory=Calendar)

    @property
    def percentages(self) -> bool:
        return "%" in (self.units or ())


def repaired(texts: pa.Array, repairs: tuple[Repair, ...]) -> tuple[pa.Array, tuple[Repair, ...]]:
    """The texts after each repair in turn, and the repairs that changed any."""
    needed = []
    for pattern, replacement in repairs:
        after = pc.replace_substring_regex(texts, pattern, replacement)
        if not after.equals(texts):
            needed.append((pattern, replacement))
        texts = after
    return texts, tuple(needed)


def narrowed(texts: pa.Array) -> tuple[pa.Array, tuple[Repair, ...]]:
    """The texts with full-width digits and signs as ordinary ones, and the repairs for that if there were any."""
    if pc.all(pc.string_is_ascii(texts)).as_py():
        return texts, ()
    plain, needed = repaired(texts, FULL_WIDTH)
    return plain, FULL_WIDTH if needed else ()


def matching(texts: pa.Array, pattern: str) -> np.ndarray:
    """For each text, whether the whole of it fits the pattern."""
    return pc.match_substring_regex(texts, f"^(?:{pattern})$").to_numpy(zero_copy_only=False)

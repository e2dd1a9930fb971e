"""The words that stand for a missing value."""

EVERYWHERE = ("", "null", "NULL", "Null", "nan", "NaN", "NaT", "<NA>", "#N/A", "\\N")
"""Missing in a column of any kind."""

BY_HABIT = ("NA", "N/A", "n/a", "?")
"""Missing among numbers and dates, and also among categories if the file's number columns use them."""

AMONG_VALUES = (
    *EVERYWHERE, *BY_HABIT,
    "-", "--", "–", "—", ".", "..", "na", "N/a", "n.a.", "N.A.", "NAN", "None", "none", "nil", "missing",
    "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NULL!", "#NAME?",
)  # fmt: skip
"""Missing among numbers, dates and booleans."""

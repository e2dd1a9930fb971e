"""Numbers as people write them."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.table.options import DecimalMark
from core.table.spelling import Repair, matching, narrowed, repaired

_MONEY = r"(?:US|[RAC])?\$|[€£¥￥₹₩₽₺₪元円]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|kr\.?|zł"
_MEASURE = r"(?:[km]g|[kcm]m|ml|lbs?|oz|ft|ms|min|kWh|km/h|mph|°[CF]?|m[²³2]| [gmlLhs]| days| years)$"
_UNIT = f"{_MONEY}|%|{_MEASURE}"
_SPACE = "[ \u00a0\u202f\u2009]"
_DRESSING: tuple[Repair, ...] = (
    ("[−–]", "-"),
    (f"{_SPACE}*(?:{_UNIT}){_SPACE}*", ""),
    (r"^\((.*[0-9])\)$", r"-\1"),  # an accountant's negative
    (r"^([0-9].*[0-9]|[0-9])-$", r"-\1"),
    (f"(?:{_SPACE}|['’])([0-9]{{3}})\\b", r"\1"),
)
_MARKS: dict[str, tuple[Repair, ...]] = {
    ".": ((r",([0-9]{3})\b", r"\1"), (r",([0-9]{2})([0-9]{3})\b", r"\1\2"), (r",([0-9]{2})([0-9]{5})\b", r"\1\2")),
    ",": ((r"\.([0-9]{3})\b", r"\1"), (",", ".")),
}
_GROUPED = {
    ".": r"[1-9]\d{0,2}(,\d{3})+|[1-9]\d?(,\d\d){1,2},\d{3}",  # thousands, or India's lakhs and crores
    ",": r"[1-9]\d{0,2}(\.\d{3})+",
}
_PATTERNS = {
    mark: rf"[-+]?(((\d+|{grouped})([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?|(?i:inf|infinity))"
    for mark, grouped in _GROUPED.items()
}
_CODE = r"0\d+|\+?\d{16,}"


@dataclass(frozen=True)
class Numbers:
    """A column's distinct texts, read with one decimal mark."""

    values: np.ndarray
    """NaN where the text is not a number."""
    repairs: tuple[Repair, ...]
    decimal: DecimalMark


def read_numbers(texts: pa.Array, decimal: DecimalMark) -> Numbers:
    if decimal == "." and (plain := plain_numbers(texts)) is not None:
        return Numbers(plain, (), ".")
    narrow, widths = narrowed(texts)
    bare, dressing = repaired(narrow, _DRESSING)
    valid = matching(bare, _PATTERNS[decimal])
    python, marks = repaired(bare.filter(valid), _MARKS[decimal])
    values = np.full(len(texts), np.nan)
    values[valid] = python.cast(pa.float64()).to_numpy()
    return Numbers(values, (*widths, *dressing, *(_MARKS[","] if decimal == "," else marks)), decimal)


def parse_numbers(texts: pa.Array, decimal: str) -> np.ndarray:
    return read_numbers(texts, "," if decimal == "," else ".").values


def plain_numbers(texts: pa.Array) -> np.ndarray | None:
    """The values, if every text is a number in a program's notation."""
    try:
        texts[:20].cast(pa.float64())  # a failing cast is slow on a long array
        return texts.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None


def has_fractions(values: np.ndarray) -> bool:
    return bool(np.any(values > np.floor(values)))


def are_codes(texts: pa.Array, values: np.ndarray) -> bool:
    """Whether whole numbers would lose something as numbers: leading zeros, or digits past the fifteenth."""
    finite = values[np.isfinite(values)]
    if has_fractions(finite) or np.any(finite < 0):
        return False
    if pc.all(pc.string_is_ascii(texts)).as_py() and finite.max(initial=0) < 1e15:
        texts = texts.filter(pc.starts_with(texts, "0"))
    return bool(matching(narrowed(texts)[0], _CODE).any())


def units_in(texts: pa.Array) -> list[str]:
    """The currencies, percent signs and measures among the texts."""
    found = pc.extract_regex(narrowed(texts)[0], f"(?P<unit>{_UNIT})").drop_null()
    return sorted({unit.strip() for unit in pc.unique(found.field("unit")).to_pylist()})


def without_unit(texts: pa.Array) -> np.ndarray:
    return ~matching(narrowed(texts)[0], f".*(?:{_UNIT}).*")


def is_code_variant(text: str) -> bool:
    """`205B` among `205` and `310` is another code, not a mistyped number."""
    return re.fullmatch(r"\d+-?[A-Za-z]|[A-Za-z]-?\d+", text) is not None

"""Numbers as people write them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.table.notation.spelling import Fractions, Repair, Spelling, matching, narrowed, repaired
from core.table.options import DecimalMark

MONEY = r"(?:US|[RAC])?\$|[€£¥￥₹₩₽₺₪元円]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|kr\.?|zł"
_MEASURE = r"(?:[km]g|[kcm]m|ml|lbs?|oz|ft|ms|min|kWh|km/h|mph|°[CF]?|m[²³2]| [gmlLhs]| days| years)$"
_UNIT = f"{MONEY}|%|{_MEASURE}"
_SPACE = "[ \u00a0\u202f\u2009]"
_SAME_UNITS = (
    ("US$", "USD", "$"), ("€", "EUR"), ("£", "GBP"), ("₹", "INR"), ("¥", "￥"), ("kr.", "kr"),
    ("lbs", "lb"), ("l", "L"), ("m²", "m2"),
)  # fmt: skip
_ANY_UNIT: Repair = (f"{_SPACE}*(?:{_UNIT}){_SPACE}*", "")
_DRESSING: tuple[Repair, ...] = (
    ("[−–]", "-"),
    _ANY_UNIT,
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
    mark: rf"[-+]?(((\d+|{grouped})([{mark}]\d*)?|[{mark}]\d+)(([eE]|×10\^)[-+]?\d+)?|(?i:inf|infinity))"
    for mark, grouped in _GROUPED.items()
}
POWER = "×10^"
EXPONENT: Repair = (re.escape(POWER), "e")
PERCENT_AS_FRACTION: Repair = (f"([0-9]){_SPACE}?%$", rf"\1{POWER}-2")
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
    python, exponent = repaired(python, (EXPONENT,))
    values = np.full(len(texts), np.nan)
    values[valid] = python.cast(pa.float64()).to_numpy()
    return Numbers(values, (*widths, *dressing, *(_MARKS[","] if decimal == "," else marks), *exponent), decimal)


def keeping_to(repairs: tuple[Repair, ...], units: Sequence[str]) -> tuple[Repair, ...]:
    """The repairs, taking off these units and no others."""
    names = (re.escape(name) + ("" if re.fullmatch(f"{MONEY}|%", name) else "$") for name in _other_names(units))
    own = (f"{_SPACE}*(?:{'|'.join(names)}){_SPACE}*", "")
    return tuple(own if repair == _ANY_UNIT else repair for repair in repairs if units or repair != _ANY_UNIT)


def with_decimal(spelling: Spelling, decimal: DecimalMark) -> Spelling:
    """The spelling of whole numbers, once the rest of the file has shown its decimal mark."""
    return replace(spelling, decimal=decimal, repairs=(*spelling.repairs, *(_MARKS[","] if decimal == "," else ())))


def in_other_units(texts: pa.Array, units: Sequence[str]) -> np.ndarray:
    """For each text, whether it has a unit that is none of these."""
    known, other = pa.array(_other_names(units), pa.string()), np.zeros(len(texts), dtype=bool)
    for found in _units(texts):
        other |= pc.and_(found.is_valid(), pc.invert(pc.is_in(found, known))).to_numpy(zero_copy_only=False)
    return other


def _other_names(units: Sequence[str]) -> list[str]:
    return [name for unit in units for name in next((same for same in _SAME_UNITS if unit in same), (unit,))]


def as_fractions(percentages: np.ndarray) -> Fractions | None:
    """What tells these as fractions. Where the two ranges overlap, a single cell cannot."""
    if not len(sizes := np.abs(percentages[np.isfinite(percentages) & (percentages != 0)])):
        return None
    least, greatest = sizes.min(), sizes.max() / 100
    if greatest <= least:
        return Fractions(below=float(f"{np.sqrt(least * greatest):.6g}"))
    return Fractions(below=float(f"{1.5 * greatest:.6g}"), among=5) if 5 * greatest < np.median(sizes) else None


def is_currency(unit: str) -> bool:
    return re.fullmatch(MONEY, unit) is not None


def misplaced_mark(repairs: tuple[Repair, ...], decimal: DecimalMark) -> tuple[int, str] | None:
    """Where the repairs start on points and commas, if they do, and a Python pattern for what they would misread."""
    first = next((i for i, repair in enumerate(repairs) if repair in _MARKS[decimal]), None)
    return None if first is None else (first, rf"^(?!{_PATTERNS[decimal]}$)(.*[.,].*)$")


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


def units_in(texts: pa.Array, most: int | None = None) -> list[str]:
    """The currencies, percent signs and measures among the texts, taking at `most` so many from each."""
    return sorted({unit for found in islice(_units(texts), most) for unit in found.drop_null().unique().to_pylist()})


def _units(texts: pa.Array) -> Iterator[pa.Array]:
    """Each text's first unit or null, then its second, as in `$5 CAD`."""
    texts = narrowed(texts)[0]
    while (found := pc.extract_regex(texts, f"(?P<unit>{_UNIT})")).null_count < len(texts):
        yield pc.utf8_trim_whitespace(pc.struct_field(found, "unit"))
        texts = pc.replace_substring_regex(texts, _UNIT, "", max_replacements=1)


def without_unit(texts: pa.Array) -> np.ndarray:
    return ~matching(narrowed(texts)[0], f".*(?:{_UNIT}).*")


def is_code_variant(text: str) -> bool:
    """`205B` among `205` and `310` is another code, not a mistyped number."""
    return re.fullmatch(r"\d+-?[A-Za-z]|[A-Za-z]-?\d+", text) is not None

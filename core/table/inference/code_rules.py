"""Codes that would pass for amounts. Each rule proposes to keep a column as written."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.phrases import listed, quoted
from core.table.inference.draft import Draft
from core.table.notation.spelling import matching
from core.table.options import ValueRule
from core.table.rules import Guess

_POSTAL = (
    r"zip ?(code|cd)?|post(al)? ?(code|cd|nummer|nr)|postal|zcta|plz|postleitzahl|cep|pin ?code|c[oó]d(e|igo) postal"
    r"|kod pocztowy|邮编|郵便番号"
)
_NUMBERED = r"(tele)?phone( (no|number))?|fips|naics|sku|isbn|ean|upc|barcode|code|cd|c[oó]digo"
_DIAGNOSIS = r"icd( ?\d+)?( ?cm)?|diag(nosis)?|dx"
_DOTTED = f"{_DIAGNOSIS}|code|version|dewey"
_OUTLINED = "release|section|clause|chapter"
_MEASURED = r"\b(of|per|by|in|at|to|since|from|before|after|n|num|mean|median|avg|total)\b"
"""As in `lines of code` and `income by zip`."""
_MOST_CODES = 20_000


def named_codes(draft: Draft, values: np.ndarray) -> Guess | None:
    """Whole numbers under a name such as `zip` or `region_code`."""
    postal = _is_named(draft, _POSTAL)
    if not (postal or _is_named(draft, _NUMBERED) or draft.wants("named_codes")) or values.min() < 0:
        return None
    if len(draft.texts) < 3 and values.max() < 100:  # two labels and two numbers make the same model
        return None
    alike = len(draft.texts) * 2 <= len(values) or len({len(f"{end:.0f}") for end in (values.min(), values.max())}) == 1
    if not (postal or alike or draft.wants("named_codes")):  # codes repeat, or have one length
        return None
    if (postal or _is_named(draft, "(tele)?phone")) and np.median(values) < 1000:
        return None
    return _kept("named_codes", f"its name suggests {'postal codes' if postal else 'codes'}")


def dotted_codes(draft: Draft) -> Guess | None:
    """`008.45`, or `1.1` beside `1.10`, whose zeros a number would lose."""
    named, texts = _is_named(draft, _DOTTED), draft.texts
    if len(texts) > _MOST_CODES or not (named or matching(texts[:500], r"0\d+\.\d+|\d+\.\d+0").any()):
        return None
    codes = texts.filter(found := matching(texts, r"\d+(\.\d+)?"))
    parts = pc.extract_regex(codes, r"^(?P<whole>\d+)\.(?P<fraction>\d+)$").drop_null()
    if draft.share(found) < 0.5 or not len(parts):
        return None
    wholes, fractions = (set(pc.utf8_length(parts.field(part)).to_pylist()) for part in ("whole", "fraction"))
    repeated, padded = len(texts) * 2 <= draft.counts.sum(), codes.filter(matching(codes, r"0\d+\.\d+"))
    if len(padded) and len(wholes) == 1 and (named or len(fractions) > 1):
        return _kept("dotted_codes", f"cells such as {quoted(padded[0].as_py())} have leading zeros, as codes do")
    if len(fractions) > 1 and (repeated or named) and (twins := _equal_numbers(codes)):
        outline = matching(parts.field("fraction"), r"[12]?\d").all()
        return _kept(
            "dotted_codes",
            f"it has both {listed(twins)}, as codes may",
            sure=named or bool(outline) or _is_named(draft, _OUTLINED),
        )
    if (named and repeated) or (_is_named(draft, _DIAGNOSIS) and wholes == {3}) or draft.wants("dotted_codes"):
        return _kept("dotted_codes", "its name suggests codes")
    return None


def choice_lists(draft: Draft) -> Guess | None:
    """`1,3` as the options that someone ticked. Beside a semicolon or other decimal commas, it is 1.3."""
    listing = r"[1-9]\d?(,[1-9]\d?)*"
    if not pc.any(pc.match_substring(draft.texts[:200], ",")).as_py() or not matching(draft.texts, listing).all():
        return None
    lists = {text: list(map(int, text.split(","))) for text in draft.texts.to_pylist() if "," in text}
    if longer := [text for text, options in lists.items() if len(options) > 2]:
        return _kept("choice_lists", f"cells such as {quoted(longer[0])} list several choices")
    options = {option for each in lists.values() for option in each}
    ascending = all(first < second for first, second in lists.values()) and max(options) <= 20
    halves = all(second == 5 for _, second in lists.values())
    if not ((ascending and not halves) or draft.wants("choice_lists")):
        return None
    draft.in_doubt, example = True, quoted(next(iter(lists)))
    if draft.habits.decimal == ".":
        return _kept("choice_lists", f"the file's decimals have a point, and {example} looks like a list of choices")
    if (draft.habits.decimal or draft.habits.semicolons) and draft.wants("choice_lists") is None:
        return None
    evidence = f"{example} could be a decimal, but every such pair ascends as a list of choices does"
    return _kept("choice_lists", evidence, sure=len(lists) > 2 or not draft.habits.known, check=True)


def _kept(rule: ValueRule, evidence: str, sure: bool = True, check: bool = False) -> Guess:
    return Guess(rule, evidence, "it was kept as labels", "Keep it as labels", "Read it as numbers", sure, check)


def _is_named(draft: Draft, endings: str) -> bool:
    words = draft.words
    return bool(re.search(rf"\b({endings})( ?\d| prefix)?$", words)) and not re.search(_MEASURED, words)


def _equal_numbers(codes: pa.Array) -> tuple[str, str] | None:
    """Two with a dot that are the same as numbers."""
    first: dict[float, str] = {}
    for code in codes.to_pylist():
        if "." in code and first.setdefault(float(code), code) != code:
            return first[float(code)], code
    return None

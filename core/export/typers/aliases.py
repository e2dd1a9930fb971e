"""The other ways in which a program may write a column's levels."""

import re
import unicodedata

import numpy as np
import pandas as pd
import pyarrow as pa

from core.formula.truth import WORDS, truth_of
from core.table.notation import markers
from core.table.notation.spelling import Repair, Spelling

_MOMENT = re.compile(
    r"(?=.)((?P<day>\d{4}-\d\d-\d\d)( |$))?"
    r"((?P<hour>\d\d?)(?P<minutes>:[0-5]\d)((?P<seconds>:[0-5]\d)(\.(?P<fraction>\d+))?)?"
    r"(?(day)(?P<zone>Z|[+-]\d\d:?\d\d)?))?"
)


def yes_and_no(column: pd.Series, spelling: Spelling) -> list[Repair]:
    """What turns any word for yes or no into the column's own, if it holds such answers."""
    levels, declared = column.cat.categories, spelling.kind == "boolean"
    if len(levels) > 2 or (meanings := truth_of(levels, declared)) is None:
        return []
    own = {meanings[level.lower()]: level for level in levels}
    if len(own) < (len(levels) if declared else 2):
        return []
    # N and S may be north and south, beside which NE and O are no answers.
    words = WORDS | meanings if declared or any(len(level) > 1 for level in levels) else meanings
    said = {truth: "|".join(re.escape(word) for word in words if words[word] == truth) for truth in own}
    return [(f"(?i)^(?:{said[truth]})$", level.replace("\\", r"\\")) for truth, level in own.items()]


def aliases_of(column: pd.Series, spelling: Spelling) -> dict[str, str]:
    """The level that each other spelling stands for: `47` for `0047`, `3.0` for `3`, `True` for `TRUE`."""
    if spelling.kind == "text":
        return {}
    known = {**{level: level for level in column.cat.categories}, **spelling.aliases}
    width = max(map(len, filter(str.isdigit, known)), default=0)
    meanings: dict[str, set[str]] = {}
    gaps = {text: "" for text in spelling.missing if text not in markers.AMONG_VALUES}
    for text, level in (known | gaps).items():
        padded = {text.zfill(width), f"{text},0"} if text.isascii() and text.isdigit() else set()
        for other in sorted(_resaved(text, spelling.kind == "boolean") | padded):
            meanings.setdefault(other, set()).add(level)
    taken = {*known, *spelling.missing}
    certain = {text: levels.pop() for text, levels in meanings.items() if len(levels) == 1 and text not in taken}
    return {**certain, **spelling.aliases}


def _resaved(text: str, boolean: bool) -> set[str]:
    """What pandas, a spreadsheet or a typed file may make of a level."""
    if boolean or text.lower() in ("true", "false"):
        return {text.lower(), text.upper(), text.capitalize()}
    if not text.isascii():
        return {unicodedata.normalize("NFC", text), unicodedata.normalize("NFD", text)}
    if moment := _MOMENT.fullmatch(text):
        return _moments(**moment.groupdict(""))
    pointed = re.sub(r"^(-?[0-9]+),([0-9]{1,2})$", r"\1.\2", text)  # three digits may be thousands
    if not re.fullmatch(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,2})?", pointed):
        return set()
    value = float(pointed)
    if whole := re.fullmatch(r"([-+]?[0-9]{1,30})(\.0*)?", pointed):
        return {str(value), str(int(whole[1])), *([_in_parquet(value)] if 1e10 <= abs(value) < 1e15 else [])}
    if value.is_integer():
        return {str(value), *([str(int(value))] if 1e10 <= abs(value) < 1e15 else [])}
    found = {str(value), re.sub(r"\.([0-9]{1,2})$", r",\1", str(value)), _in_parquet(value)}
    if abs(value) < 1e7 and value in (float(narrow := np.float32(value)), float(str(narrow))):
        found |= {str(narrow), _in_parquet(float(narrow))}
    return found


def _in_parquet(value: float) -> str:
    return pa.scalar(value).cast(pa.string()).as_py()


def _moments(day: str, hour: str, minutes: str, seconds: str, fraction: str, zone: str) -> set[str]:
    """A date, a time of day or both. Parquet gives as many decimals of a second as its unit has."""
    fraction = fraction.rstrip("0")
    ends = {f"{seconds or ':00'}.{fraction.ljust(digits, '0')}" for digits in (3, 6, 9)}
    if not fraction:
        ends |= {seconds or ":00", *([""] if seconds in ("", ":00") else [])}
    times = {f"{hour.zfill(2)}{minutes or ':00'}{end}" for end in ends}
    if not day:
        return times | {time.removeprefix("0") for time in times if "." not in time}
    zones = {"Z", "+00:00", "+0000"} if zone in ("Z", "+00:00", "+0000") else {zone.replace(":", "")}
    zones |= {re.sub(r"(\d\d)(\d\d)", r"\1:\2", each) for each in zones}
    return {f"{day} {time}{each}" for time in times for each in zones} | (
        {day} if "00:00" in times and not zone else set()
    )

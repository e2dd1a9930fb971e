"""Durations and times of day as people write them."""

import numpy as np
import pandas as pd
import pyarrow as pa

from core.table.notation.spelling import Repair, matching, repaired

_FRACTION = r"([.,]\d+)?"
PAIR = rf"\d{{1,2}}:[0-5]\d{_FRACTION}"
TRIPLE = rf"\d{{1,4}}:[0-5]\d:[0-5]\d{_FRACTION}"
_HALF = r" ?(?i:[ap]\.?m\.?)"
_TWELVE = rf"(0?[1-9]|1[0-2])(:[0-5]\d){{0,2}}{_HALF}"
_FRENCH = r"([01]?\d|2[0-3]) ?h ?[0-5]\d"
ON_THE_CLOCK = rf"([01]?\d|2[0-4]):[0-5]\d(:[0-5]\d{_FRACTION})?( Uhr)?|{_TWELVE}|{_FRENCH}"
_WORDS = {"D": "days?|d", "h": "hours?|hrs?|h", "min": "minutes?|mins?|m", "s": "seconds?|secs?|s"}
_PART = rf"\d+(\.\d+)? ?(?i:{'|'.join(_WORDS.values())})"
_ISO = r"P(\d+D)?T(\d+[HMS]){1,3}"
TELLING = rf"-?({PAIR}|(\d+ days?,? \+?)?{TRIPLE}|{_PART}(,? ?{_PART})+)|{_TWELVE}|{_ISO}|{PAIR} Uhr|{_FRENCH}"
"""`45 min` alone is a number with a unit."""
WRITTEN = f"{TELLING}|-?{_PART}"

_PAIR = r"^(-?)([0-9]{1,3}:[0-5][0-9](?:\.[0-9]+)?)$"
_AS_HOURS: Repair = (_PAIR, r"\1\2:00")
_AS_MINUTES: Repair = (_PAIR, r"\1 0:\2")
_RESAVED = r"(?:0?[3-9]|[1-9][0-9]):[0-5][0-9]"
"""A spreadsheet takes 45:30 for hours, and saves it as 45:30:00."""
IN_DAYS: Repair = (r"^(0\.[0-9]{3,})$", r"\1 could count days, as in a spreadsheet")
"""Makes pandas refuse it."""
_TO_24_HOURS: tuple[Repair, ...] = (
    (r"^([0-9]{1,2}) ?([AaPp])", r"\1:00 \2"),
    (r"^12(:[0-9:]+) ?[Aa]\.?[Mm]\.?$", r"0\1"),
    (r"^(12:[0-9:]+) ?[Pp]\.?[Mm]\.?$", r"\1"),
    (r"^([0-9]+:[0-9]+)( ?[AaPp])", r"\1:00\2"),
    (r"^([0-9:]+) ?[Aa]\.?[Mm]\.?$", r"\1"),
    (r"^([0-9]+):([0-9]+):([0-9]+) ?[Pp]\.?[Mm]\.?$", r"12h \1h \2min \3s"),
)


def rewrites_for(texts: pa.Array, minutes: bool) -> tuple[Repair, ...]:
    """What turns such texts, and what a spreadsheet makes of them, into durations that pandas reads."""
    rewrites: list[Repair] = [(r"(:[0-9][0-9]),([0-9])", r"\1.\2")]
    rewrites += repaired(texts, ((" Uhr$", ""), (r"^([0-9]{1,2}) ?h ?([0-5][0-9])$", r"\1:\2")))[1]
    if matching(texts, f"-?{_PART}.*").any():
        rewrites += [(f"([0-9]) ?(?i:{words})([ ,]+|$|([0-9]))", rf"\1{unit} \3") for unit, words in _WORDS.items()]
    if not minutes:
        return (*rewrites, *_TO_24_HOURS, _AS_HOURS)
    if matching(texts.filter(matching(texts, TRIPLE)), r"(2[4-9]|[3-9]\d):\d\d:00").all():
        rewrites.append((f"^({_RESAVED}):00$", r"\1"))
    return (*rewrites, _AS_MINUTES)


def bare(hours: bool) -> Repair:
    """Gives a number its unit."""
    return r"^([-+]?[0-9.]+)$", r"\1h" if hours else r"\1s"


def unit_of(hours: bool) -> np.timedelta64:
    return np.timedelta64(1, "h" if hours else "s")


def amounts(texts: pa.Array, hours: bool) -> np.ndarray:
    """Of durations as pandas and Python write them."""
    spelled = repaired(texts, (bare(hours),))[0].to_pandas()
    return (pd.to_timedelta(spelled, errors="coerce") / unit_of(hours)).to_numpy()

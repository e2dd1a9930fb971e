"""The order in which people expect levels."""

import math
import re


def natural_order(text: str) -> tuple[float, str, str]:
    """A sort key that puts 2 before 10, and `size 2` before `size 10`."""
    number = float(text) if re.fullmatch(r"[-+]?[0-9]+(\.[0-9]+)?", text) else math.inf
    return number, re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), text.casefold()), text

"""An axis of a search space as one line of text, which is how the page edits it."""

import re
from typing import Any

from pydantic import ValidationError

from core.errors import FoldwiseError
from core.phrases import quoted
from core.recipe.search import Axis, Range
from core.tuning.space import Dimension

_RANGE = re.compile(r"\s*(\S+)\s+to\s+([^\s,]+)[\s,]*(log)?[\s,]*(?:(\d+)\s*points?)?\s*", re.IGNORECASE)


def written(axis: Axis) -> str:
    if isinstance(axis, Range):
        scale = ", log" if axis.log else ""
        return f"{axis.low:g} to {axis.high:g}{scale}, {axis.points} points"
    return ", ".join(map(_written_value, axis))


def _written_value(value: object) -> str:
    if value is None:
        return "null"
    return value if isinstance(value, str) else f"{value:.12g}"


def parsed(text: str, dimension: Dimension) -> Axis:
    """`1, 10, 100`, or `1 to 100`, or `1 to 100, log, 5 points`."""
    found = _RANGE.fullmatch(text)
    values = [_value(word) for word in (found.group(1, 2) if found else re.findall(r"[^\s,;]+", text))]
    for value in values or [""]:
        if not dimension.param.allows(value):
            raise FoldwiseError(f"{dimension.label} must be {dimension.param.allowed}, but it is {quoted(value)}.")
    if not found:
        return list(dict.fromkeys(map(dimension.param.normal, values)))
    try:
        return Range(low=values[0], high=values[1], log=bool(found[3]), points=int(found[4] or 5))
    except ValidationError:
        raise FoldwiseError(
            "A range must rise from one number to another, lie above 0 if it is log, and have 2 to 1,000 points."
        ) from None


def _value(word: str) -> Any:
    try:
        return float(word)
    except ValueError:
        return None if word == "null" else word

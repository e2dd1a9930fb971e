"""The functions that a formula may call. Each works on one row at a time, so none can leak."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from operator import add, attrgetter, invert, methodcaller, sub
from typing import Any

import numpy as np
import pandas as pd

from core.formula.values import AS_CONDITION, Misuse, Type, Value, alike, folded
from core.parts import Function, chained

_FLOAT, _TEXT = methodcaller("astype", "float64"), methodcaller("astype", "str")
_MOST_DAYS = 100_000
"""About the longest span that pandas can hold."""


@dataclass(frozen=True)
class Builtin:
    usage: str
    help: str
    compile: Callable[..., Value]

    @property
    def arguments(self) -> int:
        return self.usage.count(",") + 1


def if_else(condition: Value, yes: Value, no: Value) -> Value:
    """Where the condition is a gap, so is the result."""
    condition, (yes, no) = condition.being("condition"), alike(yes, no)
    parts = (
        folded(yes.type, pd.Series.where, value, or_false(where))
        for value, where in ((yes, condition), (no, condition.then("condition", invert)))
    )
    return folded(yes.type, pd.Series.fillna, *parts)


def or_false(condition: Value) -> Value:
    return condition.then("condition", methodcaller("fillna", False))


def compared(test: Callable[[Any, Any], Any], one: Value, other: Value) -> Value:
    """In pandas' nullable types, in which a comparison with a gap is a gap."""
    if one.type == "date":
        one, other = days_between(other, one), Value.constant("number", 0.0)
    nullable = methodcaller("astype", {"number": "Float64", "text": "string", "condition": "boolean"}[one.type])
    return folded("condition", test, one.then(one.type, nullable), other.then(one.type, nullable))


def settled(value: Value) -> Value:
    """With a gap for what is no value: a number that is not finite, or an empty text."""
    blanking = {"number": methodcaller("where", np.isfinite), "text": methodcaller("replace", "", np.nan)}
    return value.then(value.type, blanking[value.type]) if value.type in blanking else value


def _is_missing(value: Value) -> Value:
    return settled(value).then("condition", pd.isna, AS_CONDITION)


def _fill(value: Value, other: Value) -> Value:
    value, other = alike(value, other)
    return folded(value.type, pd.Series.fillna, settled(value), other)


def _literal(value: Value, type: Type) -> Any:
    if value.being(type).literal is None:
        raise Misuse(f"this {type} must be written out, not computed.")
    return value.literal


def _whole(value: Value, low: int, high: int) -> int:
    if (number := _literal(value, "number")) % 1 or not low <= number <= high:
        raise Misuse(f"a whole number from {low} to {high} is needed.")
    return int(number)


def _of_text(text: Value, type: Type, method: str, *args: Any, **kwargs: Any) -> Value:
    return text.being("text").then(type, attrgetter("str"), methodcaller(method, *args, **kwargs))


def _part(text: Value, separator: Value, position: Value) -> Value:
    if not (mark := re.escape(_literal(separator, "text"))):
        raise Misuse("the separator is empty.")
    piece = f"(?:(?!{mark}).)*"
    pattern = f"(?s)^(?:{piece}{mark}){{{_whole(position, 1, 100) - 1}}}({piece})"
    return _of_text(text, "text", "extract", pattern, expand=False).then("text", _TEXT)


def _date(text: Value) -> Value:
    try:
        return Value.constant(
            "date", pd.to_datetime(_literal(text, "text"), format="ISO8601", utc=True).tz_localize(None)
        )
    except ValueError:
        raise Misuse('a date is written as "2024-03-31".') from None


def days_between(start: Value, end: Value) -> Value:
    return folded("number", sub, end.being("date"), start.being("date")).then(
        "number", methodcaller("div", np.timedelta64(1, "D"))
    )


def days_after(date: Value, days: Value) -> Value:
    within_reach = chained(abs, methodcaller("lt", _MOST_DAYS))
    span = days.then("number", methodcaller("where", within_reach), partial(pd.to_timedelta, unit="D"))
    return folded("date", add, date, span.then("number", methodcaller("astype", "timedelta64[us]")))


def _contains(text: Value, piece: Value) -> Value:
    nullable = text.being("text").then("text", methodcaller("astype", "string"))
    return _of_text(nullable, "condition", "contains", _literal(piece, "text"), regex=False)


def _maths(function: Function) -> Callable[[Value], Value]:
    return lambda value: value.being("number").then("number", function, methodcaller("where", np.isfinite))


def _date_part(attribute: str) -> Callable[[Value], Value]:
    return lambda value: value.being("date").then("number", attrgetter(f"dt.{attribute}"), _FLOAT)


def _extreme(function: Any) -> Callable[[Value, Value], Value]:
    return lambda one, other: folded("number", function, one.being("number"), other.being("number"))


_ALL = [
    Builtin("ifelse(condition, a, b)", "a where the condition holds, else b", if_else),
    Builtin("is_missing(x)", "Whether x is a gap", _is_missing),
    Builtin("fill(x, other)", "x, or the other where x is a gap; x may be a condition", _fill),
    Builtin("abs(x)", "The size of x", _maths(np.abs)),
    Builtin("sqrt(x)", "Square root", _maths(np.sqrt)),
    Builtin("log(x)", "Natural logarithm", _maths(np.log)),
    Builtin("log10(x)", "Logarithm to base 10", _maths(np.log10)),
    Builtin("log1p(x)", "log(1 + x)", _maths(np.log1p)),
    Builtin("exp(x)", "e to the power x", _maths(np.exp)),
    Builtin("sin(x)", "Sine, of radians", _maths(np.sin)),
    Builtin("cos(x)", "Cosine, of radians", _maths(np.cos)),
    Builtin("floor(x)", "Rounded down", _maths(np.floor)),
    Builtin("ceil(x)", "Rounded up", _maths(np.ceil)),
    Builtin(
        "round(x, decimals)",
        "Rounded, with halves going to the even digit",
        lambda x, n: x.being("number").then("number", methodcaller("round", _whole(n, -15, 15))),
    ),
    Builtin("min(a, b)", "The smaller of two", _extreme(np.minimum)),
    Builtin("max(a, b)", "The larger of two", _extreme(np.maximum)),
    Builtin("year(date)", "The year", _date_part("year")),
    Builtin("month(date)", "1 to 12", _date_part("month")),
    Builtin("day(date)", "1 to 31", _date_part("day")),
    Builtin("weekday(date)", "0 for Monday to 6 for Sunday", _date_part("day_of_week")),
    Builtin("hour(date)", "0 to 23", _date_part("hour")),
    Builtin("days_between(start, end)", "Days from start to end", days_between),
    Builtin('date("2024-03-31")', "A fixed date", _date),
    Builtin('part(text, ":", n)', "The nth piece of a text split at a separator, counted from 1", _part),
    Builtin('contains(text, "x")', "Whether the text holds another", _contains),
    Builtin(
        "length(text)", "The number of characters", lambda text: _of_text(text, "number", "len").then("number", _FLOAT)
    ),
    Builtin("lower(text)", "In lower case", lambda text: _of_text(text, "text", "lower")),
    Builtin(
        "to_number(text)",
        "The number that the text spells, or a gap",
        lambda x: (
            x.then("number", partial(pd.to_numeric, errors="coerce"), _FLOAT) if x.type == "text" else x.being("number")
        ),
    ),
]
FUNCTIONS = {builtin.usage.partition("(")[0]: builtin for builtin in _ALL}

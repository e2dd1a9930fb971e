"""The functions that a formula may call. Each works on one row at a time, so none can leak."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from core.formula.expression import written
from core.formula.values import AS_CONDITION, Misuse, Type, Value, alike, folded

_FLOAT, _FINITE = ".astype('float64')", ".where(isfinite)"
_NULLABLE = {"number": ".astype('Float64')", "text": ".astype('string')", "condition": AS_CONDITION}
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
    branches = [
        replace(value.then(yes.type, f".where({or_false(where).code})"), reads=value.reads + where.reads)
        for value, where in ((yes, condition), (no, negated(condition)))
    ]
    return folded(yes.type, "fillna", *branches)


def negated(condition: Value) -> Value:
    return condition.given_to("condition", "invert")


def or_false(condition: Value) -> Value:
    return condition.then("condition", ".fillna(False)")


def compared(test: str, one: Value, other: Value) -> Value:
    """In pandas' nullable types, in which a comparison with a gap is a gap."""
    if one.type == "date":
        one, other = days_between(other, one), Value.constant("number", 0.0)
    nullable = _NULLABLE[one.type]
    if other.literal is None:
        other = other.then(one.type, nullable)
    result = folded("condition", test, one.then(one.type, nullable), other)
    # Texts give pyarrow's booleans, whose gaps pandas cannot join to its own.
    return result.then("condition", AS_CONDITION) if one.type == "text" else result


def settled(value: Value) -> Value:
    """With a gap for what is no value: a number that is not finite, or an empty text."""
    blanking = {"number": _FINITE, "text": ".replace('', nan)"}.get(value.type)
    return value.then(value.type, blanking) if blanking and not value.code.endswith(blanking) else value


def _is_missing(value: Value) -> Value:
    return settled(value).then("condition", ".isna()" + AS_CONDITION)


def _fill(value: Value, other: Value) -> Value:
    value, other = alike(value, other)
    return folded(value.type, "fillna", settled(value), other)


def _literal(value: Value, type: Type) -> Any:
    if value.being(type).literal is None:
        raise Misuse(f"this {type} must be written out, not computed.")
    return value.literal


def _whole(value: Value, low: int, high: int) -> int:
    if (number := _literal(value, "number")) % 1 or not low <= number <= high:
        raise Misuse(f"a whole number from {low} to {high} is needed.")
    return int(number)


def _part(text: Value, separator: Value, position: Value) -> Value:
    if not (mark := re.escape(_literal(separator, "text"))):
        raise Misuse("the separator is empty.")
    piece = f"(?:(?!{mark}).)*"
    pattern = f"(?s)^(?:{piece}{mark}){{{_whole(position, 1, 100) - 1}}}({piece})"
    return text.being("text").then("text", f".str.extract({written(pattern)}, expand=False).astype('str')")


def _date(text: Value) -> Value:
    try:
        return Value.constant(
            "date", pd.to_datetime(_literal(text, "text"), format="ISO8601", utc=True).tz_localize(None)
        )
    except ValueError:
        raise Misuse('a date is written as "2024-03-31".') from None


def days_between(start: Value, end: Value) -> Value:
    return folded("number", "sub", end.being("date"), start.being("date")).then("number", ".div(timedelta64(1, 'D'))")


def days_after(date: Value, days: Value) -> Value:
    ends = f"-{_MOST_DAYS}, {_MOST_DAYS}"
    within_reach = days.then("number", f".clip({ends}).replace([{ends}], nan)")
    span = within_reach.given_to("number", "to_timedelta", ", unit='D'").then("number", ".astype('timedelta64[us]')")
    return folded("date", "add", date, span)


def _contains(text: Value, piece: Value) -> Value:
    search = f".str.contains({written(_literal(piece, 'text'))}, regex=False)"
    return text.being("text").then("condition", _NULLABLE["text"] + search)


def _to_number(value: Value) -> Value:
    if value.type != "text":
        return value.being("number")
    return value.given_to("number", "to_numeric", ", errors='coerce'").then("number", _FLOAT)


def _maths(function: str) -> Callable[[Value], Value]:
    return lambda value: settled(value.being("number").given_to("number", function))


def _date_part(attribute: str) -> Callable[[Value], Value]:
    return lambda value: value.being("date").then("number", f".dt.{attribute}{_FLOAT}")


def _extreme(function: str) -> Callable[[Value, Value], Value]:
    return lambda one, other: folded("number", function, one.being("number"), other.being("number"))


_ALL = [
    Builtin("ifelse(condition, a, b)", "a where the condition holds, else b", if_else),
    Builtin("is_missing(x)", "Whether x is a gap", _is_missing),
    Builtin("fill(x, other)", "x, or the other where x is a gap; x may be a condition", _fill),
    Builtin("abs(x)", "The size of x", _maths("abs")),
    Builtin("sqrt(x)", "Square root", _maths("sqrt")),
    Builtin("log(x)", "Natural logarithm", _maths("log")),
    Builtin("log10(x)", "Logarithm to base 10", _maths("log10")),
    Builtin("log1p(x)", "log(1 + x)", _maths("log1p")),
    Builtin("exp(x)", "e to the power x", _maths("exp")),
    Builtin("sin(x)", "Sine, of radians", _maths("sin")),
    Builtin("cos(x)", "Cosine, of radians", _maths("cos")),
    Builtin("floor(x)", "Rounded down", _maths("floor")),
    Builtin("ceil(x)", "Rounded up", _maths("ceil")),
    Builtin(
        "round(x, decimals)",
        "Rounded, with halves going to the even digit",
        lambda x, n: x.being("number").then("number", f".round({_whole(n, -15, 15)})"),
    ),
    Builtin("min(a, b)", "The smaller of two", _extreme("minimum")),
    Builtin("max(a, b)", "The larger of two", _extreme("maximum")),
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
        "length(text)", "The number of characters", lambda x: x.being("text").then("number", ".str.len()" + _FLOAT)
    ),
    Builtin("lower(text)", "In lower case", lambda x: x.being("text").then("text", ".str.lower()")),
    Builtin("to_number(text)", "The number that the text spells, or a gap", _to_number),
]
FUNCTIONS = {builtin.usage.partition("(")[0]: builtin for builtin in _ALL}

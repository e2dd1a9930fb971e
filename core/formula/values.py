"""What a part of a formula compiles to: a typed function from a frame to a column, which pickles without Foldwise."""

from dataclasses import dataclass
from functools import partial
from operator import attrgetter, methodcaller
from typing import Any, Literal

import pandas as pd

from core.formula.truth import truth_of
from core.parts import Function, chained, combined

Type = Literal["number", "text", "date", "condition"]

AS_CONDITION = methodcaller("astype", "boolean")
"""A condition is held in pandas' nullable type, whose `&`, `|` and `~` know that a gap may be either."""

_HINTS = {
    ("text", "number"): " Use to_number().",
    ("text", "date"): ' Use date("2024-03-31").',
    ("text", "condition"): ' Say which level counts as true, as in [column] == "level".',
    ("number", "condition"): " Compare it, as in [column] == 1.",
}


class Misuse(Exception):
    """The compiler adds where in the formula it happened."""


@dataclass(frozen=True)
class Value:
    type: Type
    function: Function
    literal: Any = None
    """Set if it was written out, and so is the same in every row."""
    truth: "Value | None" = None
    """For a column of texts that are a yes and a no, the condition that it stands for."""

    size: float = 0
    """For a text, about how long it is in an average row, at most."""
    reads: int = 1
    """How many columns and constants it goes through, each as often as it is needed."""

    @classmethod
    def constant(cls, type: Type, literal: Any) -> "Value":
        dtype = {"dtype": "boolean"} if type == "condition" else {}
        return cls(
            type,
            chained(attrgetter("index"), partial(pd.Series, literal, **dtype)),
            literal,
            size=len(literal) if type == "text" else 0,
        )

    def then(self, type: Type, *functions: Function) -> "Value":
        size = self.size if type == "text" else 0
        return Value(type, chained(self.function, *functions), size=size, reads=self.reads)

    def being(self, type: Type) -> "Value":
        """Itself, if it is of this type. Yes and no also serve as a condition, and a condition as 1 or 0."""
        if self.truth and type in ("condition", "number"):
            return self.truth.being(type)
        if (self.type, type) == ("condition", "number"):
            return self.then("number", methodcaller("astype", "float64"))
        if self.type != type:
            raise Misuse(f"a {type} is needed, and this is a {self.type}.{_HINTS.get((self.type, type), '')}")
        return self


def folded(type: Type, operation: Any, *values: Value) -> Value:
    size = sum(value.size for value in values) if type == "text" else 0
    function = combined(operation, *(value.function for value in values))
    return Value(type, function, size=size, reads=sum(value.reads for value in values))


def alike(*values: Value) -> list[Value]:
    """The values as one type."""
    types = {value.type for value in values}
    if types == {"condition", "text"}:
        return [_as_answer(value).being("condition") for value in values]
    common: Type = "date" if "date" in types else "number" if "number" in types else values[0].type
    return [value.being(common) for value in values]


def _as_answer(value: Value) -> Value:
    """Beside a condition, the text "yes" is true."""
    if value.type != "text" or value.literal is None:
        return value
    if (meanings := truth_of([value.literal])) is None:
        raise Misuse("a condition can only be true or false, and this text is neither a yes nor a no.")
    return Value.constant("condition", meanings[value.literal.lower()])

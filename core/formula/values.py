"""What a part of a formula compiles to: a typed function from a frame to a column, which pickles without Foldwise."""

from dataclasses import dataclass
from functools import partial
from operator import attrgetter, methodcaller
from typing import Any, Literal

import pandas as pd

from core.parts import Function, chained, combined

Type = Literal["number", "text", "date", "condition"]


class Misuse(Exception):
    """The compiler adds where in the formula it happened."""


@dataclass(frozen=True)
class Value:
    type: Type
    function: Function
    literal: Any = None
    """Set if it was written out, and so is the same in every row."""
    column: Function | None = None
    """For a boolean column, the column with its gaps, which a condition cannot hold."""

    @classmethod
    def constant(cls, type: Type, literal: Any) -> "Value":
        return cls(type, chained(attrgetter("index"), partial(pd.Series, literal)), literal)

    def then(self, type: Type, *functions: Function) -> "Value":
        return Value(type, chained(self.function, *functions))

    def being(self, type: Type) -> "Value":
        """Itself, if it is of this type. A condition also serves as the number 1 or 0."""
        if (self.type, type) == ("condition", "number"):
            return self.then("number", methodcaller("astype", "float64"))
        if self.type != type:
            hint = {("text", "number"): " Use to_number().", ("text", "date"): ' Use date("2024-03-31").'}
            raise Misuse(f"a {type} is needed, and this is a {self.type}.{hint.get((self.type, type), '')}")
        return self


def folded(type: Type, operation: Any, *values: Value) -> Value:
    return Value(type, combined(operation, *(value.function for value in values)))


def alike(*values: Value) -> list[Value]:
    """The values as one type."""
    types = {value.type for value in values}
    return [value.being("number" if types == {"number", "condition"} else values[0].type) for value in values]

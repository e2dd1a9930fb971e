"""What a part of a formula compiles to: a typed pandas expression that gives a column."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from core.formula.expression import written
from core.formula.truth import truth_of

Type = Literal["number", "text", "date", "condition"]

AS_CONDITION = ".astype('boolean')"
"""A condition is held in pandas' nullable type, whose `&`, `|` and `~` know that a gap may be either."""

_METHODS = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "eq", "ne", "lt", "le", "gt", "ge", "fillna")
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
    code: str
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
        dtype = ", dtype='boolean'" if type == "condition" else ""
        code = f"Series({written(literal)}, index.index{dtype})"
        return cls(type, code, literal, size=len(literal) if type == "text" else 0)

    @property
    def operand(self) -> str:
        """Beside a column, a constant need not be one."""
        return self.code if self.literal is None else written(self.literal)

    def then(self, type: Type, calls: str) -> "Value":
        """With some method calls after it, such as `.str.lower()`."""
        return self._as(type, self.code + calls)

    def given_to(self, type: Type, function: str, more: str = "") -> "Value":
        return self._as(type, f"{function}({self.code}{more})")

    def _as(self, type: Type, code: str) -> "Value":
        return Value(type, code, size=self.size if type == "text" else 0, reads=self.reads)

    def being(self, type: Type) -> "Value":
        """Itself, if it is of this type. Yes and no also serve as a condition, and a condition as 1 or 0."""
        if self.truth and type in ("condition", "number"):
            return self.truth.being(type)
        if (self.type, type) == ("condition", "number"):
            return self.then("number", ".astype('float64')")
        if self.type != type:
            raise Misuse(f"a {type} is needed, and this is a {self.type}.{_HINTS.get((self.type, type), '')}")
        return self


def folded(type: Type, operation: str, first: Value, *others: Value) -> Value:
    """A long run is one call, since pandas takes nested calls by recursion."""
    code, operands = first.code, [value.operand for value in others]
    if len(operands) > 3:
        code = f"reduce({operation}, [{', '.join([code, *operands])}])"
    else:
        for operand in operands:
            code = f"{code}.{operation}({operand})" if operation in _METHODS else f"{operation}({code}, {operand})"
    size = sum(value.size for value in (first, *others)) if type == "text" else 0
    return Value(type, code, size=size, reads=sum(value.reads for value in (first, *others)))


def looked_up(value: Value, type: Type, table: Mapping[Any, Any]) -> Value:
    """What the table lacks is a gap."""
    return value.then(type, f".map(Series({written(list(table.values()))}, {written(list(table))}))")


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

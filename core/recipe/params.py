"""The kinds of parameter. Forms, validation, the docs and validation curves all come from these."""

import math
import sys
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from itertools import pairwise
from typing import Any

from core.phrases import WHOLE_NAME, joined, listed, quoted

Params = dict[str, Any]
MOST_WHOLE = 2**53
"""Past it, a float no longer holds every whole number."""
LONGEST_NAME = 60


@dataclass(frozen=True)
class Param:
    name: str
    """As scikit-learn calls it, where scikit-learn has it."""
    label: str
    default: Any
    _: KW_ONLY
    help: str | None = None
    advanced: bool = False
    when: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)
    """The values that other parameters must have for this one to matter."""
    needs: str | None = None
    """Another parameter that must be set for this one to matter."""
    other: bool = False
    """Whether it speaks of the columns of the table that the step looks into."""
    sweep: tuple[Any, ...] = ()
    """Values worth trying, for a validation curve."""

    densifies: tuple[Any, ...] = ()
    """The values that would make sparse columns dense."""

    def applies(self, params: Params) -> bool:
        is_set = self.needs is None or params[self.needs] is not None
        return is_set and all(params[other] in values for other, values in self.when.items())

    def allows(self, value: Any) -> bool:
        raise NotImplementedError

    @property
    def allowed(self) -> str:
        """What `allows` accepts, in words."""
        raise NotImplementedError

    def objection(self, value: Any) -> str:
        """To a value that it does not allow."""
        return f"must be {self.allowed}"

    def normal(self, value: Any) -> Any:
        """An allowed value in the type that the library wants."""
        return value

    def show(self, value: Any) -> str:
        return str(value)

    def headline(self, value: Any) -> str:
        """The setting as a step's summary gives it."""
        return f"{self.label.lower()} {self.show(value)}"

    def in_full(self, value: Any) -> str:
        """As a report gives it."""
        return self.headline(value)


@dataclass(frozen=True)
class Choice(Param):
    options: Mapping[Any, str] = field(default_factory=dict)
    """Each value with its label."""
    aliases: Mapping[str, Any] = field(default_factory=dict, kw_only=True)
    """Other names for the values, where scikit-learn has several."""

    def normal(self, value: Any) -> Any:
        return self.aliases.get(value, value)

    def allows(self, value: Any) -> bool:
        return isinstance(value, str | int | None) and self.normal(value) in self.options

    @property
    def allowed(self) -> str:
        return "one of " + ", ".join("null" if option is None else str(option) for option in self.options)

    def show(self, value: Any) -> str:
        return self.options[value]

    def headline(self, value: Any) -> str:
        label = self.options[value]
        return label if label[1:] != label[1:].lower() else label.lower()


@dataclass(frozen=True)
class Number(Param):
    low: float = -math.inf
    high: float = math.inf
    _: KW_ONLY
    whole: bool = False
    or_share: bool = False
    """Whether a share between 0 and 1 may stand in place of a whole number."""
    log: bool = False
    words: Mapping[str | None, str] = field(default_factory=dict)
    """The values that are not numbers, each with its label."""

    def allows(self, value: Any) -> bool:
        if isinstance(value, str | None):
            return value in self.words
        if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) <= self._largest:
            return False
        in_range = self.low <= value <= self.high and not (self.whole and value % 1)
        return in_range or (self.or_share and 0 < value < 1)

    @property
    def _largest(self) -> float:
        return MOST_WHOLE if self.whole else sys.float_info.max

    def objection(self, value: Any) -> str:
        if isinstance(value, int | float) and self._largest < value <= self.high:
            return f"must be at most {self._largest:g}"
        return super().objection(value)

    @property
    def allowed(self) -> str:
        start = f" from {self.low:g}" if self.low > -math.inf else ""
        end = f" to {self.high:g}" if self.high < math.inf else ""
        others = ["a share between 0 and 1"] * self.or_share + [word or "null" for word in self.words]
        return ", or ".join([f"a {'whole ' * self.whole}number{start}{end}", *others])

    def normal(self, value: Any) -> Any:
        if isinstance(value, str | None):
            return value
        return int(value) if self.whole and not value % 1 else float(value)

    def show(self, value: Any) -> str:
        return (
            self.words[value]
            if isinstance(value, str | None)
            else f"{value:.10g}"
            if abs(value) >= 1e5
            else f"{value:g}"
        )

    def headline(self, value: Any) -> str:
        return "" if value is None else super().headline(value)


@dataclass(frozen=True)
class Flag(Param):
    def allows(self, value: Any) -> bool:
        return isinstance(value, bool)

    @property
    def allowed(self) -> str:
        return "true or false"

    def show(self, value: Any) -> str:
        return "on" if value else "off"


@dataclass(frozen=True)
class Text(Param):
    def allows(self, value: Any) -> bool:
        return isinstance(value, str | int | float | None)

    @property
    def allowed(self) -> str:
        return "a text"

    def normal(self, value: Any) -> Any:
        return "" if value is None else str(value)

    def headline(self, value: Any) -> str:
        return quoted(value) if value else ""


@dataclass(frozen=True)
class Column(Param):
    """The name of one of the table's columns."""

    types: tuple[str, ...] = ()
    none: str | None = None
    """If no column need be named, what that means."""

    def allows(self, value: Any) -> bool:
        return isinstance(value, str | None)

    @property
    def allowed(self) -> str:
        return "a column's name"

    def headline(self, value: Any) -> str:
        return "" if value is None else f"{self.label.lower()} {quoted(value)}"


@dataclass(frozen=True)
class Columns(Param):
    """The names of some of the table's columns, in order."""

    types: tuple[str, ...] = ()
    none: str = ""
    """What it means to name none."""

    def allows(self, value: Any) -> bool:
        return isinstance(value, str) or (isinstance(value, list) and all(isinstance(each, str) for each in value))

    @property
    def allowed(self) -> str:
        return "a list of columns' names"

    def normal(self, value: Any) -> Any:
        return [value] if isinstance(value, str) else list(dict.fromkeys(value))

    def headline(self, value: Any) -> str:
        return f"by {listed(value, most=2)}" if value else ""

    def in_full(self, value: Any) -> str:
        return f"by {listed(value, len(value))}" if value else ""


@dataclass(frozen=True)
class TableName(Param):
    """The name of a further table."""

    none: str | None = None
    """If none need be named, what that means."""

    def allows(self, value: Any) -> bool:
        return isinstance(value, str | None)

    @property
    def allowed(self) -> str:
        return "a further table's name"

    def headline(self, value: Any) -> str:
        return "" if value is None else quoted(value)


@dataclass(frozen=True)
class Formula(Text):
    def headline(self, value: Any) -> str:
        return quoted(value, most=40)

    def in_full(self, value: Any) -> str:
        return quoted(value, len(value))


@dataclass(frozen=True)
class Texts(Param):
    """A list of texts, in order."""

    options: Mapping[str, str] | None = None
    """If given, the only texts allowed, each with its label."""
    of_levels: bool = False
    """Whether they are levels of the step's columns."""

    def allows(self, value: Any) -> bool:
        if not isinstance(value, list) or not all(isinstance(each, str | int | float) for each in value):
            return False
        return self.options is None or all(each in self.options for each in value)

    @property
    def allowed(self) -> str:
        return "a list of " + (", ".join(self.options) if self.options else "levels" if self.of_levels else "texts")

    def normal(self, value: Any) -> Any:
        return list(dict.fromkeys(map(str, value)))

    def show(self, value: Any) -> str:
        return ", ".join(value) or "none"

    def headline(self, value: Any) -> str:
        return joined(value) if self.options else listed(value, most=2)

    def in_full(self, value: Any) -> str:
        return self.headline(value) if self.options else listed(value, len(value), WHOLE_NAME)


@dataclass(frozen=True)
class GroupNames(Param):
    """Names for the groups that a fit finds, each with its group's number."""

    def allows(self, value: Any) -> bool:
        if not isinstance(value, dict) or not all(type(number) is int and number >= 1 for number in value.values()):
            return False
        return len(set(value.values())) == len(value) and all(0 < len(name.strip()) <= LONGEST_NAME for name in value)

    @property
    def allowed(self) -> str:
        return f"an object of names of up to {LONGEST_NAME} letters, each with another segment's number"

    def show(self, value: Any) -> str:
        return ", ".join(value) or "none"

    def headline(self, value: Any) -> str:
        return listed(value, most=2)

    def in_full(self, value: Any) -> str:
        return listed(value, len(value))


@dataclass(frozen=True)
class GroupMeans(Param):
    """Where some groups lay: for each of some columns, its spread and their means."""

    def allows(self, value: Any) -> bool:
        if not isinstance(value, dict) or not all(self._is_a_column(each) for each in value.values()):
            return False
        return len({len(each["means"]) for each in value.values()}) <= 1

    def _is_a_column(self, given: Any) -> bool:
        if not isinstance(given, dict) or given.keys() != {"spread", "means"}:
            return False
        return (
            Number("", "", 1, 1e-300).allows(given["spread"])
            and Numbers("", "", []).allows(given["means"])
            and bool(given["means"])
        )

    @property
    def allowed(self) -> str:
        return "an object of columns, each with its spread and as many means"


@dataclass(frozen=True)
class Numbers(Param):
    count: int | None = None
    rising: bool = False

    def allows(self, value: Any) -> bool:
        if not isinstance(value, list) or not all(Number("", "", 0).allows(each) for each in value):
            return False
        return self.count in (None, len(value)) and not (self.rising and any(a >= b for a, b in pairwise(value)))

    @property
    def allowed(self) -> str:
        return f"a list of {f'{self.count} ' if self.count else ''}{'rising ' * self.rising}numbers"

    def show(self, value: Any) -> str:
        return ", ".join(f"{each:.15g}" for each in value)


SEED = Number(
    "random_state", "Seed", None, 0, 2**32 - 1, whole=True, words={None: "the recipe's seed"}, advanced=True
)  # fmt: skip
SHRINKAGE = Number(
    "shrinkage",
    "Shrinkage",
    None,
    0,
    1,
    words={None: "none", "auto": "by Ledoit and Wolf's rule"},
    help="From 0 to 1. It steadies the fit when there are few rows for the columns.",
    sweep=(0.01, 0.1, 0.3, 0.5, 0.7, 0.9),
)

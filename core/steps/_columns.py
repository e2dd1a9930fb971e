"""Columns as a plan knows them, before it has seen a row."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from sklearn.compose import make_column_selector
from sklearn.preprocessing import FunctionTransformer

from core.portable.weighted_steps import Weighted
from core.recipe.recipe import Task

ColumnType = Literal["numeric", "categorical", "datetime", "text", "sparse"]
"""What a column is to a step. Booleans are categorical; sparse columns are the numbers of a wide encoding."""

ANYTHING = "\uffff"
"""In a column's name, it stands for any text. No text has this character."""
_DTYPES = {"numeric": "number", "datetime": "datetime", "categorical": "other", "text": "other"}
_MOST_LISTED = 15


@dataclass(frozen=True)
class Schema:
    """What is the same for every step and fold of one recipe. It tells nothing of how the target varies."""

    task: Task | None
    seed: int
    classes: tuple[Any, ...] = ()
    rows: int = 0
    """Of the whole table, which is what an expansion must have room for."""
    levels: Mapping[str, int] = field(default_factory=dict)
    """How many each categorical feature has, so that every fold makes the same choice between dense and sparse."""
    sources: Mapping[str, ColumnType] = field(default_factory=dict)
    """The features, as the user knows them."""
    positive: int | None = None
    """With two classes, the position of the one that a threshold speaks of."""
    with_gaps: frozenset[str] = frozenset()
    """The categorical features that have some."""
    reserved: frozenset[str] = frozenset()
    """Levels that are called what gaps or pooled levels are, each as `sex=(missing)`."""
    with_hours: frozenset[str] = frozenset()
    """The dates that have times of day."""
    weighted: bool = False
    """Whether the rows have weights."""
    trial: bool = False
    """Whether the fit only checks an edit. A slow step may then skip its work, but must leave its columns."""

    def seed_of(self, params: Mapping[str, Any]) -> int:
        return self.seed if params.get("random_state") is None else params["random_state"]


@dataclass(frozen=True)
class Column:
    """One column or, if its name has `ANYTHING` in it, a family whose members depend on the rows."""

    name: str
    type: ColumnType
    sources: frozenset[str]
    """Its own name, and those of all that it was made from."""
    certain: bool = True
    """False if some rows may not give it, as after a selection."""
    complete: bool = False
    """Whether it cannot have gaps, whatever rows come."""
    order: tuple[str, ...] = ()
    """Its levels, lowest first, if they have an order."""
    is_answer: bool = False
    """Whether it is what a pipeline without a target is for. Only a step that names it takes it."""

    @property
    def is_family(self) -> bool:
        return ANYTHING in self.name

    @property
    def label(self) -> str:
        return self.name.replace(ANYTHING, "…")


def pattern_of(name: str) -> str:
    return re.escape(name).replace(r"\ ", " ").replace(ANYTHING, r"[\s\S]*")


class Names:
    """Names of columns and of families. A name is among them if it is one of them, or a member of one."""

    def __init__(self, names: Sequence[str]) -> None:
        self.exactly = set(names)

    @cached_property
    def _families(self) -> re.Pattern[str]:
        return re.compile("|".join([*(pattern_of(name) for name in self.exactly if ANYTHING in name), "(?!)"]))

    def __contains__(self, name: str) -> bool:
        return name in self.exactly or bool(self._families.fullmatch(name))


def selector(chosen: Sequence[Column], among: Sequence[Column]) -> Any:
    """What picks these columns from a frame of those: their names or, if the rows decide, a rule for the fit."""
    names, dtypes = [column.name for column in chosen], {_DTYPES[column.type] for column in chosen}
    known = all(column.certain and not column.is_family for column in chosen)
    if known and len(chosen) <= _MOST_LISTED:
        return names
    if names and set(names) == {column.name for column in among if _DTYPES[column.type] in dtypes}:
        if "other" in dtypes:
            return make_column_selector(dtype_exclude=sorted({"number", "datetime"} - dtypes) or None)
        return make_column_selector(dtype_include=sorted(dtypes) if len(dtypes) > 1 else dtypes.pop())
    return names if known else make_column_selector(pattern_for(chosen, among))


def pattern_for(chosen: Sequence[Column], among: Sequence[Column]) -> str:
    """A regular expression for the names of these columns, and of no other among those."""
    names = [column.name for column in chosen]
    wanted = Names(names)
    others = [pattern_of(each.name) for each in among if each.name not in wanted.exactly and each.name in wanted]
    unless = rf"(?!(?:{'|'.join(others)})\Z)" if others else ""
    return rf"^{unless}(?:{'|'.join(map(pattern_of, names))})\Z"


def column_wise(function: Callable[..., Any] | None, **arguments: Any) -> FunctionTransformer:
    """A transformer that keeps its columns' names, and so can stand anywhere in a Pipeline."""
    return FunctionTransformer(function, kw_args=arguments or None, feature_names_out="one-to-one")


@dataclass(frozen=True)
class Inputs:
    """All that a step's `make` may look at."""

    columns: tuple[Column, ...]
    schema: Schema
    orders: Mapping[str, ColumnType] = field(default_factory=dict)
    """The columns that steps order rows by. They follow each row's number in the index."""

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def of(self, type: ColumnType) -> list[Column]:
        return [column for column in self.columns if column.type == type]

    def selector(self, chosen: Sequence[Column]) -> Any:
        return selector(chosen, self.columns)

    def weighing(self, estimator: Any, how: Callable[..., Any]) -> Any:
        """A stock transformer that takes no weights, to be fitted by `how` if the rows have some."""
        return Weighted(estimator, how) if self.schema.weighted else estimator

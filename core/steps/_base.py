"""What a step is made of."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum, auto
from typing import Any, Literal

import numpy as np
import pandas as pd

from core.errors import FoldwiseError
from core.recipe.entry import Entry
from core.recipe.params import Params
from core.recipe.recipe import Task
from core.steps._columns import Column, ColumnType, Inputs, Schema
from core.table.table import Derivation, Table

ANY: tuple[ColumnType, ...] = ("numeric", "categorical", "datetime", "text")

Condition = tuple[Sequence[str], Callable[[pd.DataFrame], Any]]
"""The columns that it reads, and a function composed of pandas calls that says which rows to keep."""
Topic = Literal[
    "missing", "encode", "scale", "project", "derive", "join", "history", "outliers", "expand", "select", "balance",
    "segment",
]  # fmt: skip


class Stage(IntEnum):
    """The usual order of steps, which decides where a new one goes in."""

    ROWS = auto()
    DATES = auto()
    OUTLIERS = auto()
    DROP = auto()
    MARK = auto()
    FILL = auto()
    RESHAPE = auto()
    SEGMENT = auto()
    ENCODE = auto()
    SCALE = auto()
    EXPAND = auto()
    SPREAD = auto()
    """Encodings into columns of 0 and 1, which are best left unscaled."""
    SELECT = auto()
    PROJECT = auto()
    BALANCE = auto()


@dataclass(frozen=True)
class TrainingData:
    """What a step's `check` may look at. It can refuse the rows or remark on them, and has no say in what is fitted."""

    X: Any
    """A DataFrame of the chosen columns, or None if some of them are sparse. For a sampler, all columns."""
    y: np.ndarray | None
    """Numbers for regression; for classification, positions in `schema.classes`."""
    width: int | None
    """How many columns the step gets, unless some still wait to be encoded."""
    schema: Schema
    notes: list[str] = field(default_factory=list)
    records: list[pd.DataFrame] = field(default_factory=list)
    """A step that learns nothing may describe the rows here, in place of `learned`."""


@dataclass(frozen=True, kw_only=True)
class StepEntry(Entry):
    topic: Topic
    """The page that offers it."""
    stage: Stage
    takes: tuple[ColumnType, ...] | Callable[[Params], tuple[ColumnType, ...]] = ("numeric",)
    headline: tuple[str, ...] = ()
    """The parameters that the recipe's summary shows."""
    needs_complete: bool = False
    """Whether gaps must be filled before it."""
    tasks: tuple[Task, ...] = ()
    """If it learns from the target, the tasks for which it can."""
    in_order: bool = False
    """Whether it looks at neighbouring rows, along the column in its `order_by` parameter or else the file's order."""
    slow: bool = False
    """Whether it can take long even on a small table, so that its preview must be cancellable."""
    job: str | None = None
    """Steps with the same job can stand in for each other."""
    needs_scaling: bool = False
    inner_folds: bool = False
    """Whether it validates within its own training rows, so that resampling must wait for it."""
    unweighted: bool | Callable[[Params], bool] = False
    """Whether it learns as if each row had the same weight, which a note then says. Otherwise 3 is three rows."""
    check: Callable[[Params, TrainingData], None] | None = None
    """Raises before any work if the rows will not do, or if the result would not fit in memory."""
    verify: Callable[[Params, Any], None] | None = None
    """Raises if the fitted estimator is of no use."""

    @property
    def follows_an_order(self) -> bool:
        return any(param.name == "order_by" for param in self.params)

    def check_usable(self, task: Task | None) -> None:
        if self.tasks and task not in self.tasks:
            raise FoldwiseError(f"it needs a target for {' or '.join(self.tasks)}. Choose one, or remove the step.")
        if self.extra:
            self.extra.check()

    def ignores_weights(self, params: Params) -> bool:
        return self.unweighted(params) if callable(self.unweighted) else self.unweighted

    def types(self, params: Params) -> tuple[ColumnType, ...]:
        takes = self.takes(params) if callable(self.takes) else self.takes
        if any(param.applies(params) and params[param.name] in param.densifies for param in self.params):
            return tuple(sort for sort in takes if sort != "sparse")
        return takes


@dataclass(frozen=True, kw_only=True)
class Transform(StepEntry):
    """A step that is fitted inside each fold and ships in the pickle."""

    make: Callable[[Params, Inputs], Any]
    """An unfitted transformer: stock parts or, where none can learn it, a `Learner` of `core.portable`."""
    learned: Callable[[Any, Sequence[str]], pd.DataFrame] | None = None
    """From the fitted transformer and its input columns, a table of what it learned."""
    outputs: Callable[[Params, Inputs], tuple[str, ...]] | None = None
    """What it appends to a column's name, once for each column or family that it makes of it. By default, nothing."""
    renames: Callable[[Params, Inputs], dict[str, str]] | None = None
    """Regular expressions, with their replacements, that turn the transformer's own names into those."""
    axes: str | None = None
    """If it replaces all its columns with `n_components` numbered ones, how their names start."""
    adds: Callable[[Inputs], str] | None = None
    """If it leaves its columns as they are and makes one of categories from them all, the name of that."""
    mixes: bool = False
    """Whether a new column may be made of any of its columns."""
    keeps_types: bool = False
    """Whether a column that keeps its name keeps its type. Otherwise, all that it gives is numeric."""
    levels: Callable[[Params, Column], tuple[str, ...]] | None = None
    """If it makes ordered categories of a column, their levels."""
    wide: Callable[[Params, Inputs], bool] | None = None
    """Whether its output will be a sparse matrix."""
    column_by_column: bool = False
    """Whether each column gets a transformer of its own."""
    gapless: bool = False
    """Whether its output has no gaps even if its input has."""
    makes_gaps: bool = False
    takes_codes: bool = False
    """Whether it can be fitted on its levels' positions, because it keeps their names in `categories_` alone."""
    selects: bool = False
    """Whether all that it does is to drop some of its columns, which may be others in each fold."""
    stand_in: Callable[[Params, TrainingData], Any] | None = None
    """For a trial: a quick transformer that gives all the columns that the real one may."""
    frozen: str | None = None
    """What a copy of the pickle keeps when it is fitted again. That must never have seen the target."""


@dataclass(frozen=True, kw_only=True)
class Sampler(StepEntry):
    """A step that changes which rows train, inside each fold. Other rows pass it by, and the pickle lacks it."""

    make: Callable[[Params, Inputs], Any]
    """An estimator with `fit_resample`. If the step takes columns, they are its `columns` parameter.

    Under a weight role that takes the weights too, and leaves those of the rows that it gives in `weights_`.
    """
    learned: Callable[[Any, Sequence[str]], pd.DataFrame] | None = None
    """Unless it rebalances the classes, which the step's record then counts."""
    synthesises: bool = False
    """Whether it makes up rows, for which every column must be numeric and complete."""

    @property
    def balances(self) -> bool:
        return self.learned is None


@dataclass(frozen=True, kw_only=True)
class RowFilter(StepEntry):
    """A step that learns nothing and picks rows before the split. The pickle scores every row it is given."""

    keep: Callable[[Params, Table, list[str]], np.ndarray]
    condition: Callable[[Params, Table, list[str]], Condition] | None = None
    """What `keep` applies, so that `train.py` can write it out."""


def filtering(condition: Callable[[Params, Table, list[str]], Condition]) -> dict[str, Any]:
    """The `keep` and the `condition` of a row filter."""

    def keep(params: Params, table: Table, columns: list[str]) -> np.ndarray:
        with np.errstate(all="ignore"):
            return np.asarray(condition(params, table, columns)[1](table.frame), dtype=bool)

    return {"keep": keep, "condition": condition}


@dataclass(frozen=True, kw_only=True)
class Derive(StepEntry):
    """A step that learns nothing and makes columns before the split. The pickle makes those that it needs."""

    derive: Callable[[Params, Table], list[Derivation]]
    topic: Topic = "derive"
    stage: Stage = Stage.ROWS
    takes: tuple[ColumnType, ...] | Callable[[Params], tuple[ColumnType, ...]] = ()
    replaces: bool = False
    """Whether it may overwrite a column."""
    remark: Callable[[Params, Table], str | None] | None = None
    """What is worth saying of how it fares on the rows. It raises if the step is of no use on them."""

"""What a step is made of."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum, auto
from importlib.util import find_spec
from operator import methodcaller
from typing import Any, Literal

import numpy as np
import pandas as pd

from core.errors import FoldwiseError
from core.recipe.entry import Entry
from core.recipe.params import Params
from core.recipe.recipe import Task
from core.table.table import Derivation, Table

ColumnType = Literal["numeric", "categorical", "datetime", "text", "sparse"]
"""What a column is to a step. Booleans are categorical; sparse columns are the numbers of a wide encoding."""

ANY: tuple[ColumnType, ...] = ("numeric", "categorical", "datetime", "text")

Condition = tuple[Sequence[str], Callable[[pd.DataFrame], Any]]
"""The columns that it reads, and a function composed of pandas calls that says which rows to keep."""
Topic = Literal["missing", "encode", "scale", "project", "derive", "outliers", "expand", "select", "balance"]


class Stage(IntEnum):
    """The usual order of steps, which decides where a new one goes in."""

    ROWS = auto()
    DATES = auto()
    OUTLIERS = auto()
    DROP = auto()
    MARK = auto()
    FILL = auto()
    RESHAPE = auto()
    ENCODE = auto()
    SCALE = auto()
    EXPAND = auto()
    SPREAD = auto()
    """Encodings into columns of 0 and 1, which are best left unscaled."""
    SELECT = auto()
    PROJECT = auto()
    BALANCE = auto()


@dataclass(frozen=True)
class Schema:
    """What is the same for every step and fold of one recipe."""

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
    judged: tuple[str, ...] = ()
    """The categories that a selection has judged. An encoding is as wide as all of them, whichever a fold keeps."""
    trial: bool = False
    """Whether the fit only checks an edit. A slow step may then skip its work, but must leave its columns."""


@dataclass(frozen=True)
class Fitting:
    """What `build` may look at: the training rows of the chosen columns."""

    X: Any
    """A DataFrame, or None if some of the columns are sparse."""
    y: np.ndarray | None
    """Numbers for regression; for classification, positions in `schema.classes`."""
    types: dict[str, ColumnType]
    schema: Schema
    notes: list[str] = field(default_factory=list)
    """`build` adds a line here when it adapts a parameter to the data."""

    records: list[pd.DataFrame] = field(default_factory=list)
    """A `build` that bakes what it learns into constants adds its table of them here."""
    folds: Callable[[int, int], list[tuple[np.ndarray, np.ndarray]]] | None = None
    """Under a group or time role: from a count and a seed, folds of these rows that respect it."""

    @property
    def columns(self) -> list[str]:
        return list(self.types)

    def of(self, sort: ColumnType) -> list[str]:
        return [name for name, found in self.types.items() if found == sort]

    def seed(self, params: Params) -> int:
        return self.schema.seed if params.get("random_state") is None else params["random_state"]


@dataclass(frozen=True)
class Extra:
    """A library that is installed on request, and that a pickle with the step then needs too."""

    name: str
    """Of both the extra and the module."""
    package: str

    def check(self) -> None:
        if find_spec(self.name) is None:
            raise FoldwiseError(
                f'it needs {self.package}. Install it from the clone with: pip install ".[{self.name}]"'
            )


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
    extra: Extra | None = None
    slow: bool = False
    """Whether it can take long even on a small table, so that its preview must be cancellable."""
    job: str | None = None
    """Steps with the same job can stand in for each other."""
    needs_scaling: bool = False
    inner_folds: bool = False
    """Whether it validates within its own training rows, so that resampling must wait for it."""
    bakes: bool = False
    """Whether `build` itself learns from the rows, so that `train.py` must carry it to learn again in each fold."""

    def check(self, task: Task | None) -> None:
        if self.tasks and task not in self.tasks:
            raise FoldwiseError(f"it needs a target for {' or '.join(self.tasks)}. Choose one, or remove the step.")
        if self.extra:
            self.extra.check()

    def types(self, params: Params) -> tuple[ColumnType, ...]:
        takes = self.takes(params) if callable(self.takes) else self.takes
        if any(param.applies(params) and params[param.name] in param.densifies for param in self.params):
            return tuple(sort for sort in takes if sort != "sparse")
        return takes


@dataclass(frozen=True, kw_only=True)
class Transform(StepEntry):
    """A step that is fitted inside each fold and ships in the pickle."""

    build: Callable[[Params, Fitting], Any]
    """Returns an unfitted transformer made of scikit-learn, pandas, NumPy and standard-library parts."""
    learned: Callable[[Any, Sequence[str]], pd.DataFrame] | None = None
    """From the fitted transformer and its input columns, a table of what it learned, unless `build` records one."""
    sparse: Callable[[Params, Fitting], bool] | None = None
    """Whether its output will be a sparse matrix."""
    names: Callable[[Any], Iterable[str]] = methodcaller("get_feature_names_out")
    """The names of a sparse output's columns, from the fitted transformer."""
    gapless: bool = False
    """Whether its output has no gaps even if its input has."""
    makes_gaps: bool = False
    rename: Callable[[str, Fitting], str] | None = None
    """A readable name for each of the transformer's output columns."""
    cross_fit: Callable[[Params, Fitting], np.ndarray] | None = None
    """Under a group or time role, the training rows' own output, in place of what `fit_transform` gives."""
    takes_codes: bool = False
    """Whether it can be fitted on its levels' positions, because it keeps their names in `categories_` alone."""
    only_drops: bool = False
    """Whether all that it does is to drop some of its columns, which may be others in each fold."""


@dataclass(frozen=True, kw_only=True)
class TrainingRows(StepEntry):
    """A step that changes which rows train, inside each fold. Other rows pass it by, and the pickle lacks it."""

    resample: Callable[[Params, Fitting], np.ndarray]
    """Returns the positions of the training rows to go on with."""


@dataclass(frozen=True, kw_only=True)
class Sampler(StepEntry):
    """A step that rebalances the classes among the training rows, inside each fold. The pickle lacks it."""

    build: Callable[[Params, Fitting], Any]
    """Returns a sampler of imbalanced-learn."""
    adds_rows: bool = True
    synthesises: bool = False
    """Whether it makes up rows, for which every column must be numeric and complete."""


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

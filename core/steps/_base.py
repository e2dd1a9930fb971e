"""What a step is made of."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum, auto
from typing import Any, Literal

import numpy as np
import pandas as pd

from core.recipe.entry import Entry
from core.recipe.params import Params
from core.recipe.recipe import Task
from core.table.table import Table

Sort = Literal["numeric", "categorical", "datetime", "text"]
"""What a column is to a step. Booleans are categorical."""

ANY: tuple[Sort, ...] = ("numeric", "categorical", "datetime", "text")

Topic = Literal["missing", "encode", "scale", "project", "derive", "outliers"]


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
    SPREAD = auto()
    """Encodings into columns of 0 and 1, which are best left unscaled."""
    SELECT = auto()
    PROJECT = auto()


@dataclass(frozen=True)
class Setting:
    """What is the same for every step and fold of one recipe."""

    task: Task | None
    seed: int
    classes: tuple[Any, ...] = ()


@dataclass(frozen=True)
class Fitting:
    """What `build` may look at: the training rows of the chosen columns."""

    X: Any
    y: np.ndarray | None
    """Numbers for regression; for classification, positions in `setting.classes`."""
    sorts: dict[str, Sort]
    setting: Setting
    notes: list[str] = field(default_factory=list)
    """`build` adds a line here when it adapts a parameter to the data."""

    @property
    def columns(self) -> list[str]:
        return list(self.sorts)

    def of(self, sort: Sort) -> list[str]:
        return [name for name, found in self.sorts.items() if found == sort]

    def seed(self, params: Params) -> int:
        return self.setting.seed if params.get("random_state") is None else params["random_state"]


@dataclass(frozen=True, kw_only=True)
class StepEntry(Entry):
    topic: Topic
    """The page that offers it."""
    stage: Stage
    takes: tuple[Sort, ...] | Callable[[Params], tuple[Sort, ...]] = ("numeric",)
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

    def sorts(self, params: Params) -> tuple[Sort, ...]:
        return self.takes(params) if callable(self.takes) else self.takes


@dataclass(frozen=True, kw_only=True)
class Transform(StepEntry):
    """A step that is fitted inside each fold and ships in the pickle."""

    build: Callable[[Params, Fitting], Any]
    """Returns an unfitted transformer made of scikit-learn, pandas, NumPy and standard-library parts."""
    learned: Callable[[Any, Sequence[str]], pd.DataFrame]
    """From the fitted transformer and its input columns, a table of what it learned."""
    gapless: bool = False
    """Whether its output has no gaps even if its input has."""
    makes_gaps: bool = False
    rename: Callable[[str], str] | None = None
    """A readable name for each of the transformer's output columns."""


@dataclass(frozen=True)
class Resampled:
    rows: np.ndarray
    """The positions of the training rows to go on with."""
    learned: pd.DataFrame


@dataclass(frozen=True, kw_only=True)
class TrainingRows(StepEntry):
    """A step that changes which rows train, inside each fold. Other rows pass it by, and the pickle lacks it."""

    resample: Callable[[Params, Fitting], Resampled]


@dataclass(frozen=True, kw_only=True)
class RowFilter(StepEntry):
    """A step that learns nothing and picks rows before the split. The pickle scores every row it is given."""

    keep: Callable[[Params, Table, list[str]], np.ndarray]

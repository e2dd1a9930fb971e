"""What all the trials of one search share: the folds, the metric, and the limits that the budget sets."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from core.autopilot.judge import Judge
from core.errors import FoldwiseError
from core.evaluation.metrics import chosen_metric
from core.evaluation.yardstick import judged_for
from core.jobs.pool import cores
from core.memory import memory
from core.phrases import quoted
from core.pipeline.check import columns_before
from core.pipeline.dataset import Dataset
from core.pipeline.schemes import comparable, in_effect
from core.pipeline.splits import Fold
from core.pipeline.target import Target
from core.portable.adapted_model import sampled_rows
from core.recipe.recipe import Recipe, Step
from core.steps._columns import ColumnType
from core.table.table import digest_of

USUAL_SECONDS, MOST_SECONDS = 60, 86_400
MOST_FOLDS = 5
_JUDGED_ROWS, _RARE_ROWS, _MOST_ANSWERS = 16_000, 400, 200_000
_CELLS_A_SECOND = 10_000
_WORKER_BYTES, _COPIES = 300 * 2**20, 12


@dataclass(frozen=True)
class Brief:
    """What it takes to show a search while it runs, and to conclude one that was stopped."""

    recipe: Recipe
    seconds: float
    metric: str
    label: str
    baseline: float


@dataclass(frozen=True, eq=False)
class Course:
    dataset: Dataset = field(repr=False)
    recipe: Recipe
    """What every candidate starts from."""
    types: dict[str, ColumnType] = field(repr=False)
    """The features that its steps leave."""
    folds: tuple[Fold, ...] = field(repr=False)
    whole: bool
    """Whether they are the recipe's own folds, all of them and with all their rows."""
    judge: Judge = field(repr=False)
    seconds: float

    @classmethod
    def of(cls, dataset: Dataset, recipe: Recipe, seconds: float) -> Self:
        check_budget(seconds)
        dataset = judged_for(dataset, recipe)
        target = dataset.needing_target()
        start = starting_point(dataset, recipe)
        if not (types := dict(columns_before(dataset, start, len(start.steps)))):
            raise FoldwiseError(
                "No column is left to learn from. Take a role off a column, or remove a step that drops it."
            )
        cv = comparable(in_effect(recipe.cv, dataset.structure))
        cv = cv.but(repeats=1, folds=min(cv.folds, MOST_FOLDS), shuffle=cv.shuffle or cv.repeats > 1)
        own = dataset.folds(cv, [])
        folds = _enough(own, target, dataset.schema.seed)
        whole = cv == recipe.cv and sum(len(rows) for _, rows in folds) == sum(len(rows) for _, rows in own)
        return cls(dataset, start, types, tuple(folds), whole, Judge.of(dataset, start, folds), seconds)

    @property
    def rows(self) -> int:
        """The most that a fold trains on."""
        return max(len(train) for train, _ in self.folds)

    @property
    def first_rows(self) -> int | None:
        """The sample that the candidates start on, unless they start on all rows."""
        width = max(len(self.types), 30) * max(len(self.dataset.schema.classes) / 3, 1)
        most = self.most_rows(self._widest)
        rows = min(max(int(round(self.seconds * _CELLS_A_SECOND / width, -3)), 1000), most)
        return rows if rows < 0.7 * self.rows or most < self.rows else None

    @property
    def fit_seconds(self) -> float:
        """What one fit of the result may take. Whoever edits, evaluates or exports it waits for several."""
        return max(self.seconds / (7 if len(self.folds) > 2 else 4), 3)

    @cached_property
    def _table_bytes(self) -> int:
        """With the target, the split and the folds, and once more on its way to a worker."""
        return 2 * (int(self.dataset.table.frame.memory_usage().sum()) + 64 * self.dataset.table.rows)

    @property
    def workers(self) -> int:
        """So many have room in a quarter of the memory, if half of that is left for their fits."""
        return max(int(memory() / 8 / (_WORKER_BYTES + self._table_bytes)), 1)

    @property
    def room(self) -> float:
        """The bytes for one worker's fit."""
        return memory() / 8 / min(self.workers, cores())

    @property
    def _widest(self) -> int:
        """The numbers in a row that any preparation is expected to give."""
        levels = self.dataset.schema.levels
        return sum(
            {"numeric": 6, "text": 50}.get(type) or min(levels.get(name, 5), 50) for name, type in self.types.items()
        )

    def most_rows(self, width: float) -> int:
        """That a worker has room to fit on, with so many numbers in each."""
        return max(int(self.room / (8 * _COPIES * (width + len(self.dataset.schema.classes)))), 1000)

    def brief(self, recipe: Recipe) -> Brief:
        """`recipe` is the one that the course was made of."""
        return Brief(recipe, self.seconds, self.judge.metric, self.judge.label, self.judge.baseline)

    def training_rows(self, fold: int, sample: int | None) -> np.ndarray:
        """A sample is part of any larger one."""
        train, schema = self.folds[fold][0], self.dataset.schema
        if sample is None or sample >= len(train):
            return train
        return train[sampled_rows(self.judge.target.y[train], sample, schema.seed, bool(schema.classes))]


def check_budget(seconds: object) -> None:
    if isinstance(seconds, bool) or not isinstance(seconds, int | float) or not 0 < seconds <= MOST_SECONDS:
        raise FoldwiseError(
            f"The time budget must be a number of seconds above 0 and up to {MOST_SECONDS:,}, such as {USUAL_SECONDS}, "
            f"but it is {quoted(seconds)}."
        )


def starting_point(dataset: Dataset, recipe: Recipe) -> Recipe:
    """Without the model and its preparation. A column that the user has dropped stays out, as it may be a leak."""
    dropping = [step for _, step in recipe.active("steps") if step.kind == "drop_columns"]
    named = [name for step in dropping if not isinstance(step.columns, str) for name in step.columns]
    dropped = tuple(name for name in dataset.types if name in named)
    return recipe.but(
        steps=[Step(kind="drop_columns", columns=dropped)] if dropped else [],
        model=None,
        target_transform=None,
        metric=_metric(recipe, judged_for(dataset, recipe).needing_target()),
        threshold_rule=None if recipe.threshold is None else recipe.threshold_rule,
        search=None,
        tuned=None,
    )


def aim_of(dataset: Dataset, recipe: Recipe) -> str:
    """A digest of what a search depends on. Taking its result does not change that."""
    start = starting_point(dataset, recipe)
    return digest_of(dataset.digest, start.model_dump_json(include={"steps", "metric", "cv"}))


def _metric(recipe: Recipe, target: Target) -> str:
    """Accuracy is too coarse to tell good models apart, so it is used only if the recipe asks for it."""
    if recipe.metric or not target.classes:
        return chosen_metric(recipe.metric, target)
    return "log_loss" if target.positive is None else "roc_auc"


def _enough(folds: list[Fold], target: Target, seed: int) -> list[Fold]:
    """The last folds that have enough rows to judge by, and a sample of them if one has far more."""
    wanted = _JUDGED_ROWS
    if target.classes:
        rare = 1 - np.bincount(target.y).max() / len(target.y)
        wanted = min(max(wanted, int(_RARE_ROWS / rare)), _MOST_ANSWERS // len(target.classes))
    count = min(len(folds), -(-wanted // len(folds[-1][1])))
    return [
        (train, rows if len(rows) <= 2 * wanted else rows[sampled_rows(target.y[rows], 2 * wanted, seed, False)])
        for train, rows in folds[-count:]
    ]

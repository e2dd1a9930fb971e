"""Training rows on their way through a recipe's steps, and the fitted parts that they leave behind."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from operator import itemgetter, methodcaller
from typing import Any

import numpy as np
import pandas as pd
from sklearn.preprocessing import FunctionTransformer

from core.errors import FoldwiseError
from core.phrases import joined, listed
from core.pipeline.dataset import Dataset
from core.pipeline.table_phase import blaming, step_title
from core.recipe.recipe import Step
from core.steps._base import Fitting, Setting, Sort, TrainingRows, Transform
from core.steps._parts import by_columns, calling, chained
from core.steps.catalog import STEPS


@dataclass(frozen=True)
class FittedStep:
    number: int | None
    """None for a default step."""
    step: Step
    transformer: Any
    """None if the step found no column to work on. A step on training rows has only its table of what it learned."""
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    needed: bool = True
    """False for a default step that changes nothing in the training rows, and only guards against new ones."""

    def learned(self) -> pd.DataFrame:
        entry = STEPS[self.step.kind]
        if self.transformer is None:
            return pd.DataFrame()
        return entry.learned(self.transformer, self.inputs) if isinstance(entry, Transform) else self.transformer


@dataclass(frozen=True)
class Flow:
    """Immutable, so that recipes that start alike can share the fitting of their first steps."""

    X: Any = field(repr=False)
    y: np.ndarray | None = field(repr=False)
    sorts: dict[str, Sort] = field(repr=False)
    ancestors: dict[str, frozenset[str]] = field(repr=False)
    """For each column there is or was, itself and all that it was made from."""
    setting: Setting
    parts: tuple[tuple[str, Any], ...] = ()
    steps: tuple[FittedStep, ...] = ()
    complete: frozenset[str] = frozenset()
    """The columns that cannot have gaps, whatever rows come."""
    notes: tuple[str, ...] = ()
    orders: tuple[str, ...] = ()

    @classmethod
    def of(cls, dataset: Dataset, rows: np.ndarray, orders: Sequence[str] = ()) -> "Flow":
        """The columns that steps order rows by travel in the index, where no other step can change them."""
        ancestors = {name: frozenset([name]) for name in dataset.table.kinds}
        X = dataset.X(rows, orders)
        flow = cls(X, dataset.y(rows), dataset.sorts, ancestors, dataset.setting, orders=tuple(orders))
        if orders:
            indexing = methodcaller("set_index", list(orders), append=True, drop=False)
            part = FunctionTransformer(chained(indexing, itemgetter(list(dataset.sorts))))
            flow = replace(flow.with_part("row_order", part), X=part.transform(X))
        part = calling("replace", [np.inf, -np.inf], np.nan)
        numbers = flow.X[flow.named("numeric")]
        infinite = list(numbers.columns[np.isinf(numbers.to_numpy(float)).any(axis=0)])
        if not infinite:
            return flow.with_part("finite", part)
        note = f"Infinite values count as missing in {listed(infinite)}."
        return replace(flow.with_part("finite", part), X=part.transform(flow.X), notes=(note,))

    def named(self, *sorts: Sort) -> list[str]:
        return [name for name, sort in self.sorts.items() if sort in sorts]

    def with_part(self, name: str, part: Any) -> "Flow":
        return replace(self, parts=(*self.parts, (unique(name, dict(self.parts), "{}-{}"), part)))

    def transform(self, dataset: Dataset, rows: np.ndarray) -> Any:
        """Other rows, through the fitted parts."""
        X = dataset.X(rows, self.orders)
        for name, part in self.parts:
            with blaming(f"The fitted step {name}"):
                X = part.transform(X)
        return X

    def then(self, number: int | None, step: Step) -> "Flow":
        """After one more step, fitted on these rows."""
        entry = STEPS[step.kind]
        with blaming(step_title(number, step)):
            if not isinstance(entry, Transform | TrainingRows):
                raise FoldwiseError('it runs before the split, so it belongs under "table" in the recipe.')
            params = entry.resolve(step.params)
            if entry.tasks and self.setting.task not in entry.tasks:
                raise FoldwiseError(
                    f"it needs a target for {' or '.join(entry.tasks)}. Choose one, or remove the step."
                )
            columns = self.select(step, entry.sorts(params))
            if not columns:
                return replace(self, steps=(*self.steps, FittedStep(number, step, None, (), ())))
            flow = self.filled(columns) if entry.needs_complete else self
            if isinstance(entry, TrainingRows):
                return flow._resampled(number, step, entry, params, columns)
            return flow._fitted(number, step, entry, params, columns)

    def filled(self, columns: Iterable[str]) -> "Flow":
        """With a default step that fills whatever gaps these numeric columns have or may have."""
        open_to_gaps = tuple(name for name in columns if name not in self.complete and self.sorts[name] == "numeric")
        if not open_to_gaps:
            return self
        flow = self.then(None, Step(kind="impute", columns=open_to_gaps, params={"strategy": "median"}))
        needed = bool(self.X[list(open_to_gaps)].isna().to_numpy().any())
        return replace(flow, steps=(*flow.steps[:-1], replace(flow.steps[-1], needed=needed)))

    def select(self, step: Step, takes: tuple[Sort, ...]) -> list[str]:
        """The step's columns as they are now. The name of a column that is gone stands for what was made of it."""
        if isinstance(step.columns, str):
            if step.columns not in ("all", *takes):
                raise FoldwiseError(f"it takes {joined(takes)} columns, not {step.columns} ones. Choose other columns.")
            return [name for name in self.named(*takes) if step.columns in ("all", self.sorts[name])]
        # A level's own column, such as `island=Dream`, may be absent from a fold that lacks the level.
        if unknown := [n for n in step.columns if n not in self.ancestors and n.split("=")[0] not in self.ancestors]:
            raise FoldwiseError(f"there is no column {listed(unknown)} at that point. Choose other columns.")
        if wrong := [name for name in step.columns if name in self.sorts and self.sorts[name] not in takes]:
            raise FoldwiseError(
                f"it takes {joined(takes)} columns, and {listed(wrong[:1])} is {self.sorts[wrong[0]]} at that point. "
                "Choose other columns, or change the order of the steps."
            )
        present, gone = set(step.columns), set(step.columns) - set(self.sorts)
        return [name for name in self.named(*takes) if name in present or not gone.isdisjoint(self.ancestors[name])]

    def _fitting(self, columns: list[str]) -> Fitting:
        return Fitting(self.X[columns], self.y, {name: self.sorts[name] for name in columns}, self.setting)

    def _resampled(
        self, number: int | None, step: Step, entry: TrainingRows, params: Any, columns: list[str]
    ) -> "Flow":
        chosen = entry.resample(params, self._fitting(columns))
        return replace(
            self,
            X=self.X.iloc[chosen.rows],
            y=None if self.y is None else self.y[chosen.rows],
            steps=(*self.steps, FittedStep(number, step, chosen.learned, tuple(columns), tuple(columns))),
        )

    def _fitted(self, number: int | None, step: Step, entry: Transform, params: Any, columns: list[str]) -> "Flow":
        chosen = set(columns)
        rest = [name for name in self.sorts if name not in chosen]
        fitting = self._fitting(columns)
        transformer = entry.build(params, fitting)
        part = (by_columns([(step.kind, transformer, columns)]) if rest else transformer).set_output(transform="pandas")
        X = part.fit_transform(self.X, self.y)
        transformer = part.named_transformers_[step.kind] if rest else part
        flow = self.with_part(step.kind, part)

        made = list(X.columns[: X.shape[1] - len(rest)])
        outputs = made
        if entry.rename:
            taken = dict.fromkeys(rest)
            taken.update((unique(entry.rename(name), taken, "{} ({})"), None) for name in made)
            outputs = list(taken)[len(rest) :]
        if renames := {old: new for old, new in zip(made, outputs, strict=True) if old != new}:
            naming = calling("rename", columns=renames)
            X, flow = naming.transform(X), flow.with_part(f"{step.kind}_names", naming)

        sorts: dict[str, Sort] = {
            name: "numeric" if dtype.kind in "fiub" else self.sorts.get(name, "categorical")
            for name, dtype in zip(outputs, X.dtypes, strict=False)
        }
        gapless = entry.gapless or entry.needs_complete or chosen <= self.complete
        still = self.complete - chosen if entry.makes_gaps else self.complete
        return replace(
            flow,
            X=X,
            sorts=sorts | {name: self.sorts[name] for name in rest},
            ancestors=self.ancestors | self._ancestry(columns, outputs),
            steps=(*self.steps, FittedStep(number, step, transformer, tuple(columns), tuple(outputs))),
            complete=still.union(outputs) if gapless and not entry.makes_gaps else still,
            notes=(*self.notes, *fitting.notes),
        )

    def _ancestry(self, inputs: list[str], outputs: list[str]) -> dict[str, frozenset[str]]:
        """An output named after an input, such as `island=Dream` or `born: year`, comes from it; others from all."""
        known = set(inputs)
        everything = frozenset().union(*(self.ancestors[name] for name in inputs))
        ancestry = {}
        for name in outputs:
            if name not in known:
                stems = [name[:at] for at, mark in enumerate(name) if mark in "=:" and name[:at] in known]
                ancestry[name] = self.ancestors[stems[-1]] | {name} if stems else everything | {name}
        return ancestry


def unique(name: str, taken: Any, pattern: str) -> str:
    candidate, copy = name, 1
    while candidate in taken:
        copy += 1
        candidate = pattern.format(name, copy)
    return candidate

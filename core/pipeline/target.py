"""The target: its task, its classes and which of them is the positive one."""

import re
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from core.errors import FoldwiseError
from core.phrases import listed, quoted
from core.recipe.recipe import Label, Task
from core.table.inference.as_levels import BOOLEAN_PAIRS
from core.table.table import Table

MAX_CLASSES = 200


@dataclass(frozen=True)
class Target:
    name: str
    task: Task
    y: np.ndarray = field(repr=False)
    """Numbers for regression; for classification, positions in `classes`."""
    classes: tuple[Any, ...] = ()
    """The labels in scikit-learn's order, in the types that pandas gives them when it reads the file."""
    names: tuple[str, ...] = ()
    """The same, as the table spells them."""
    positive: int | None = None
    """With two classes, the position of the one that precision, recall and the curves speak of."""
    within: np.ndarray | None = field(default=None, repr=False)
    """Each row's group for `roc_auc_within`, or -1."""
    weights: np.ndarray | None = field(default=None, repr=False)
    """Under a weight role, how much each row counts. All are above 0."""

    def weights_of(self, rows: np.ndarray) -> np.ndarray | None:
        return None if self.weights is None else self.weights[rows]

    def shares(self, rows: np.ndarray) -> np.ndarray:
        """Of each class, among these rows."""
        counts = np.bincount(self.y[rows], self.weights_of(rows), len(self.classes))
        return counts / counts.sum()

    def labels(self, y: np.ndarray) -> np.ndarray:
        if self.task == "regression":
            return y
        return np.array(self.classes, dtype=object if isinstance(self.classes[0], str) else None)[y]


def is_known(column: pd.Series) -> np.ndarray:
    return np.isfinite(column.to_numpy()) if column.dtype.kind == "f" else column.notna().to_numpy()


def possible_tasks(table: Table, name: str) -> tuple[Task, ...]:
    """The tasks that the column allows, the likelier first."""
    column, kind = table.column(name), table.kinds[name]
    if kind not in ("numeric", "categorical", "boolean"):
        raise FoldwiseError(
            f"{quoted(name)} cannot be the target: its kind is {kind}. Choose another column, or change its kind."
        )
    values = column[is_known(column)]
    distinct = values.unique()
    if len(distinct) < 2:
        held = f"has the one value {quoted(_spelled(distinct[0]))} in every row" if len(distinct) else "is empty"
        raise FoldwiseError(
            f"The target {quoted(name)} is constant: it {held}, so there is nothing to predict. Choose another column."
        )
    if kind != "numeric":
        if len(distinct) > MAX_CLASSES:
            raise FoldwiseError(
                f"The target {quoted(name)} has {len(distinct):,} classes, and the limit is {MAX_CLASSES}. "
                "Choose another column, or make it numeric if it holds numbers."
            )
        return ("classification",)
    if len(distinct) == 2 or (len(distinct) <= min(10, len(values) / 5) and not np.any(distinct % 1)):
        return "classification", "regression"
    return ("regression", "classification") if len(distinct) <= min(MAX_CLASSES, len(values) / 2) else ("regression",)


def target_of(table: Table, name: str, task: Task | None, positive: Label | None) -> Target:
    """For a table whose rows all have a target."""
    tasks = possible_tasks(table, name)
    if task not in (None, *tasks):
        reason = "it does not hold numbers" if task == "regression" else "it has too many different values"
        raise FoldwiseError(f"{quoted(name)} cannot be a target for {task}: {reason}. Choose {tasks[0]}.")
    column = table.frame[name]
    if (task or tasks[0]) == "regression":
        return Target(name, "regression", column.to_numpy())

    codes, distinct = pd.factorize(column)
    names = [_spelled(value) for value in distinct]
    labels = _native(names)
    order = sorted(range(len(labels)), key=labels.__getitem__)
    y = np.argsort(order)[codes]
    classes, spelled = tuple(labels[i] for i in order), tuple(names[i] for i in order)
    chosen = None if positive is None else _position(positive, classes, spelled, name)
    if len(classes) > 2:
        return Target(name, "classification", y, classes, spelled)
    usual = _usual_positive(spelled, y, table.kinds[name] == "boolean")
    return Target(name, "classification", y, classes, spelled, usual if chosen is None else chosen)


def _spelled(value: Any) -> str:
    return value if isinstance(value, str) else f"{value:.15g}"


def _native(names: list[str]) -> list[Any]:
    if all(re.fullmatch(r"0|-?[1-9][0-9]{0,14}", name) for name in names):
        return [int(name) for name in names]
    if sorted(name.lower() for name in names) == ["false", "true"]:
        return [name.lower() == "true" for name in names]
    return names


def _position(positive: Label, classes: tuple[Any, ...], names: tuple[str, ...], target: str) -> int:
    for spellings in (names, classes, [str(label) for label in classes]):
        if positive in spellings:
            return list(spellings).index(positive)
    if str(positive) in names:
        return names.index(str(positive))
    raise FoldwiseError(
        f"The positive class {quoted(positive)} is not in the target {quoted(target)}, which has {listed(names)}."
    )


def _usual_positive(names: tuple[str, ...], y: np.ndarray, boolean: bool) -> int:
    """Yes, true or 1 if there is one; else the rarer class, which is usually the one that matters."""
    words = tuple(name.lower() for name in names)
    answers = product(*zip(*BOOLEAN_PAIRS, strict=True)) if boolean else BOOLEAN_PAIRS  # merged, they may be Y and no
    for no, yes in (*answers, ("0", "1"), ("-1", "1"), ("negative", "positive")):
        if set(words) == {no, yes}:
            return words.index(yes)
    return int(y.sum() * 2 <= len(y))

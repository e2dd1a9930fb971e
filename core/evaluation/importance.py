"""Permutation importance: how much worse held-out rows are predicted once one of the user's columns is shuffled."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer

from core.evaluation.metrics import METRICS, Scores, score
from core.evaluation.predictions import Predictions, predict
from core.evaluation.shuffling import Prepared
from core.explore.association import plottable, ranked
from core.pipeline.check import some_rows
from core.pipeline.dataset import Dataset
from core.pipeline.fitter import Fit
from core.pipeline.target import Target
from core.recipe.recipe import Recipe
from core.steps.catalog import STEPS

MOST_ROWS = 1000
MOST_COLUMNS = 60
_CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Shuffled:
    """One fold's scores on some of its held-out rows: as they are, and in each shuffle of each column."""

    intact: Scores
    columns: dict[str, list[Scores]]
    rows: int
    of_rows: int

    def is_spoiled(self, metric: str) -> bool:
        return any(each[metric] == np.inf for shuffles in ([self.intact], *self.columns.values()) for each in shuffles)


def columns_to_shuffle(dataset: Dataset) -> tuple[str, ...]:
    """All the features or, of too many, those most linked to the target in the training rows."""
    if len(dataset.types) <= MOST_COLUMNS:
        return tuple(dataset.types)
    target, table = dataset.needing_target(), dataset.table.taking(some_rows(dataset), "some")
    names = [name for name in plottable(table) if name in dataset.types]
    class_columns = [target.name] if target.classes else []
    return tuple(ranked(table, target.name, names, class_columns)["column"][:MOST_COLUMNS])


def shuffled_scores(dataset: Dataset, recipe: Recipe, fit: Fit, check: np.ndarray, columns: Sequence[str]) -> Shuffled:
    random, target = np.random.default_rng(dataset.schema.seed), dataset.needing_target()
    rows = check[np.sort(random.permutation(len(check))[:MOST_ROWS])]
    X, repeats = dataset.X(rows, fit.flow.orders), 3 if len(rows) <= MOST_ROWS // 3 else 1
    orders = {name: [random.permutation(len(X)) for _ in range(repeats)] for name in columns}
    if not (_in_order(recipe) or recipe.members) and (prepared := Prepared.of(fit.flow, X, orders)):
        found = _predicted_from(prepared, fit, rows, target)
    else:
        changes = [(name, X[name].array.take(order)) for name in columns for order in orders[name]]
        found = predicted_with(dataset, recipe, fit, rows, [None, *changes])
    intact, *rest = (score(each, target) for each in found)
    by_column = {name: rest[i * repeats : (i + 1) * repeats] for i, name in enumerate(columns)}
    return Shuffled(intact, by_column, len(rows), len(check))


def _predicted_from(prepared: Prepared, fit: Fit, rows: np.ndarray, target: Target) -> Iterator[Predictions]:
    picks_columns = any(isinstance(part, ColumnTransformer) for part in fit.estimator.get_params().values())
    for copies in prepared.copies(max(_CELLS_AT_ONCE // max(prepared.intact.size, 1), 1)):
        if picks_columns and isinstance(fit.flow.X, pd.DataFrame):  # a safeguard does so by name
            copies = pd.DataFrame(copies, columns=fit.flow.X.columns, copy=False)
        with warnings.catch_warnings():  # to check a wide frame's names and dtypes takes longer than to predict
            warnings.filterwarnings("ignore", "X does not have valid feature names")
            found = _each_copy(fit, copies, rows, target)
        yield from found


def predicted_with(
    dataset: Dataset, recipe: Recipe, fit: Fit, rows: np.ndarray, changes: Sequence[tuple[str, object] | None]
) -> Iterator[Predictions]:
    """The rows once for each change of one column's values. Copies go through together, which is far faster."""
    X, target = dataset.X(rows, fit.flow.orders), dataset.needing_target()
    alone = _in_order(recipe)
    size = 1 if alone else max(_CELLS_AT_ONCE // (len(X) * max(X.shape[1], len(fit.flow.types) // 10)), 1)
    for start in range(0, len(changes), size):
        part = changes[start : start + size]
        copies = X.iloc[np.tile(np.arange(len(X)), len(part))].set_axis(X.index if alone else range(len(X) * len(part)))
        for name in dict.fromkeys(change[0] for change in part if change):
            column = copies[name].array.copy()
            for at, change in enumerate(part):
                if change and change[0] == name:
                    column[at * len(X) : (at + 1) * len(X)] = change[1]
            copies[name] = column
        yield from _each_copy(fit, fit.flow.applied_to(copies), rows, target)


def _in_order(recipe: Recipe) -> bool:
    """Whether a step looks at neighbouring rows, so that no copies may go through together."""
    return any(STEPS[step.kind].in_order for _, step in recipe.active("steps"))


def _each_copy(fit: Fit, copies: Any, rows: np.ndarray, target: Target) -> Iterator[Predictions]:
    together = predict(fit.estimator, copies, np.resize(rows, copies.shape[0]), target)
    return (together.taking(slice(start, start + len(rows))) for start in range(0, copies.shape[0], len(rows)))


def importances(folds: Sequence[Shuffled], metric: str) -> pd.DataFrame:
    """How much of the score is lost, as the mean and the spread over the folds; the largest first."""
    sign = METRICS[metric].sign
    losses = pd.DataFrame(
        {
            name: sign * (fold.intact[metric] - np.mean([each[metric] for each in shuffles]))
            for name, shuffles in fold.columns.items()
        }
        for fold in folds
    )
    table = pd.DataFrame({"column": losses.columns, "loss": losses.mean().array, "spread": losses.std(ddof=0).array})
    return table.sort_values("loss", ascending=False, kind="stable", ignore_index=True)

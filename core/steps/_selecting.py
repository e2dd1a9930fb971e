"""What the steps that select columns share."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LogisticRegression, Ridge

from core.parts import calling
from core.recipe.params import Choice, Params
from core.selection.groups import MOST_LEVELS, as_numbers, grouped
from core.selection.standardising import centre_and_spread
from core.steps._base import ColumnType, Fitting, Stage
from core.steps._memory import check_fits

Groups = dict[str, list[str]]
"""What is kept or dropped as one, each with its columns."""
Chooser = Callable[[Params, Fitting, Groups], tuple[np.ndarray, pd.DataFrame]]
"""Returns whether each group is kept, and a table of why."""

JUDGES = Choice(
    "judges",
    "It judges",
    "numbers",
    {"columns": "Every column, whole", "numbers": "Single numeric columns"},
    help="Whole: categories, dates and texts too, each with all that was made of it. Single: each level of a narrow "
    "one-hot encoding competes alone, and what is sparse or not yet a number passes by.",
    advanced=True,
)


def judges_whole(params: Params) -> bool:
    return params.get("judges") == "columns"


def taking(*single: ColumnType) -> Callable[[Params], tuple[ColumnType, ...]]:
    """A text reaches the model only as TF-IDF's sparse columns."""
    return lambda params: ("numeric", "categorical", "datetime", "sparse") if judges_whole(params) else single


SELECTING: dict[str, Any] = {"topic": "select", "stage": Stage.SELECT, "bakes": True, "only_drops": True}
SUPERVISED: dict[str, Any] = {
    **SELECTING,
    "takes": taking("numeric"),
    "tasks": ("classification", "regression"),
    "needs_complete": True,
}


def keeping(choose: Chooser, slow: bool = False) -> Callable[[Params, Fitting], Any]:
    def build(params: Params, fitting: Fitting) -> Any:
        if slow and fitting.schema.trial:
            return calling("drop", columns=[])
        groups = grouped(fitting.columns, params.get("sources", ()))
        kept, why = choose(params, fitting, groups)
        fitting.records.append(why)
        dropped = [names for names, keep in zip(groups.values(), kept, strict=True) if not keep]
        return calling("drop", columns=[name for names in dropped for name in names])

    return build


def are_single_numbers(fitting: Fitting, groups: Groups) -> bool:
    return len(groups) == len(fitting.of("numeric")) == len(fitting.columns)


def numbers_of(params: Params, fitting: Fitting, names: list[str]) -> np.ndarray:
    types = params.get("sources", {})
    return np.hstack([as_numbers(fitting.X[name], types.get(name) == "text") for name in names])


def design(params: Params, fitting: Fitting, groups: Groups) -> tuple[np.ndarray, np.ndarray]:
    """All groups as one array, and for each of its columns the position of its group."""
    if are_single_numbers(fitting, groups):
        return fitting.X.to_numpy(float), np.arange(len(groups))
    width = sum(min(fitting.schema.levels.get(name, 1), MOST_LEVELS) for name in fitting.columns)
    check_fits(len(fitting.X), width, "Select by a test first.")
    parts = [numbers_of(params, fitting, names) for names in groups.values()]
    return np.hstack(parts), np.repeat(np.arange(len(parts)), [part.shape[1] for part in parts])


def scored(
    groups: Groups, title: str, scores: np.ndarray, kept: np.ndarray, rising: bool = False
) -> tuple[np.ndarray, pd.DataFrame]:
    table = pd.DataFrame({"column": list(groups), title: scores, "kept": kept})
    return kept, table.sort_values(title, ascending=rising, kind="stable", ignore_index=True)


def top(scores: np.ndarray, count: int) -> np.ndarray:
    """Where scores tie, the later column is kept, as in scikit-learn."""
    ranked = np.argsort(np.nan_to_num(scores, nan=-np.inf), kind="stable")
    return np.isin(np.arange(len(scores)), ranked[-count:])


def standardised(X: np.ndarray) -> np.ndarray:
    mean, spread = centre_and_spread(X)
    return (X - mean) / spread


def linear_model(fitting: Fitting) -> Any:
    return LogisticRegression(max_iter=1000) if fitting.schema.classes else Ridge()


def forest(fitting: Fitting, params: Params, trees: int) -> Any:
    kind = RandomForestClassifier if fitting.schema.classes else RandomForestRegressor
    return kind(trees, random_state=fitting.seed(params))

"""What the steps that select columns share."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from core.portable.selection.groups import MOST_LEVELS, source_of
from core.recipe.params import Choice, Params
from core.steps._base import Stage, TrainingData
from core.steps._columns import ColumnType, Inputs, column_wise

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


SELECTING: dict[str, Any] = {"topic": "select", "stage": Stage.SELECT, "selects": True}
SUPERVISED: dict[str, Any] = {
    **SELECTING,
    "takes": taking("numeric"),
    "tasks": ("classification", "regression"),
    "needs_complete": True,
}


def are_single_numbers(params: Params, inputs: Inputs) -> bool:
    """Whether each column is judged alone, as scikit-learn's selectors do."""
    alone = all(source_of(name, inputs.schema.sources) == name for name in inputs.names)
    return len(inputs.of("numeric")) == len(inputs.columns) and (alone or not judges_whole(params))


def grouping(params: Params, inputs: Inputs) -> dict[str, Any]:
    """What a `GroupSelector` needs to know of the user's columns."""
    made = [name for name in inputs.names if name not in inputs.schema.sources] if judges_whole(params) else []
    sources = dict.fromkeys(source_of(name, inputs.schema.sources) for name in made)
    return {
        "sources": tuple(name for name in sources if name in inputs.schema.sources),
        "texts": tuple(column.name for column in inputs.of("text")),
    }


def width_as_numbers(data: TrainingData) -> int:
    return sum(min(data.schema.levels.get(name, 1), MOST_LEVELS) for name in data.X)


def keeping_all(params: Params, data: TrainingData) -> Any:
    return column_wise(None)


def scored(fitted: Any, title: str, scores: np.ndarray, rising: bool = False) -> pd.DataFrame:
    """Of a selector of ours, or of scikit-learn's."""
    if hasattr(fitted, "groups_"):
        names, kept = fitted.groups_, fitted.support_
    else:
        names, kept = fitted.feature_names_in_, fitted.get_support()
    table = pd.DataFrame({"column": list(names), title: scores, "kept": kept})
    return table.sort_values(title, ascending=rising, kind="stable", ignore_index=True)

"""What the steps that select columns share."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LogisticRegression, Ridge

from core.parts import calling
from core.recipe.params import Params
from core.selection.standardising import centre_and_spread
from core.steps._base import Fitting, Stage

Chooser = Callable[[Params, Fitting], tuple[np.ndarray, pd.DataFrame]]
"""Returns whether each column is kept, and a table of why."""

SELECTING: dict[str, Any] = {"topic": "select", "stage": Stage.SELECT, "bakes": True, "only_drops": True}
SUPERVISED: dict[str, Any] = {**SELECTING, "tasks": ("classification", "regression"), "needs_complete": True}


def keeping(choose: Chooser, slow: bool = False) -> Callable[[Params, Fitting], Any]:
    def build(params: Params, fitting: Fitting) -> Any:
        if slow and fitting.setting.trial:
            return calling("drop", columns=[])
        kept, why = choose(params, fitting)
        fitting.records.append(why)
        return calling("drop", columns=[name for name, keep in zip(fitting.columns, kept, strict=True) if not keep])

    return build


def scored(
    fitting: Fitting, title: str, scores: np.ndarray, kept: np.ndarray, rising: bool = False
) -> tuple[np.ndarray, pd.DataFrame]:
    table = pd.DataFrame({"column": fitting.columns, title: scores, "kept": kept})
    return kept, table.sort_values(title, ascending=rising, kind="stable", ignore_index=True)


def top(scores: np.ndarray, count: int) -> np.ndarray:
    """Where scores tie, the later column is kept, as in scikit-learn."""
    ranked = np.argsort(np.nan_to_num(scores, nan=-np.inf), kind="stable")
    return np.isin(np.arange(len(scores)), ranked[-count:])


def standardised(fitting: Fitting) -> np.ndarray:
    X = fitting.X.to_numpy(float)
    mean, spread = centre_and_spread(X)
    return (X - mean) / spread


def linear_model(fitting: Fitting) -> Any:
    return LogisticRegression(max_iter=1000) if fitting.setting.classes else Ridge()


def forest(fitting: Fitting, params: Params, trees: int) -> Any:
    kind = RandomForestClassifier if fitting.setting.classes else RandomForestRegressor
    return kind(trees, random_state=fitting.seed(params))

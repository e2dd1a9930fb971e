"""The record of one step after it was fitted."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline

from core.recipe.recipe import Step
from core.steps.catalog import STEPS


@dataclass(frozen=True)
class FittedStep:
    number: int | None
    """None for a default step."""
    step: Step
    inputs: tuple[str, ...] = ()
    """Empty if the step found no column to work on."""
    outputs: tuple[str, ...] = ()
    transformers: tuple[tuple[Any, Sequence[str]], ...] = ()
    """Each with its columns. There is one, unless the columns get their own."""
    records: tuple[pd.DataFrame, ...] = ()
    needed: bool = True
    """False for a default step that changes nothing in the training rows, and only guards against new ones."""

    @property
    def transformer(self) -> Any:
        return self.transformers[0][0]

    def learned(self) -> pd.DataFrame:
        table = getattr(STEPS[self.step.kind], "learned", None)
        tables = self.records or [table(*each) for each in self.transformers if table]
        return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def unwrapped(fitted: Any, picks_columns: bool = False) -> Any:
    """A step's own transformer, without what picks its columns, names them, or adapts it to the rows."""
    if picks_columns:
        assert isinstance(fitted, ColumnTransformer)
        fitted = fitted.transformers_[0][1]
    while isinstance(fitted, Pipeline) and fitted.steps[-1][0] == "names":
        fitted = fitted[0] if len(fitted) == 2 else fitted[:-1]
    while hasattr(fitted, "estimator") and hasattr(fitted, "fitted_"):
        fitted = fitted.fitted_
    return fitted

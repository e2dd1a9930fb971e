"""What a threshold is chosen by."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

Goal = Literal["cost", "metric", "recall", "precision", "capacity"]
CutMetric = Literal["f1", "balanced_accuracy", "mcc", "accuracy"]
_Cost = Annotated[float, Field(ge=0, allow_inf_nan=False)]


@dataclass(frozen=True)
class Rule:
    goal: Goal = "cost"
    false_positive: _Cost = 1
    false_negative: _Cost = 1
    metric: CutMetric = "f1"
    least: Annotated[float, Field(ge=0.01, le=1)] = 0.9
    """The recall or the precision that is required."""
    top: Annotated[int, Field(ge=1)] = 100
    among: Annotated[int, Field(ge=1)] | None = None
    """How many rows will be scored when `top` can be acted on. By default, as many as there are here."""
    share: Annotated[float, Field(ge=0.0001, le=0.9999)] | None = None
    """Of positive rows in deployment, if it differs from the table's."""

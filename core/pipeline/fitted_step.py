"""The record of one step after it was fitted."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd

from core.recipe.recipe import Step
from core.steps._base import ColumnType, Transform
from core.steps.catalog import STEPS


@dataclass(frozen=True)
class FittedStep:
    number: int | None
    """None for a default step."""
    step: Step
    inputs: tuple[str, ...] = ()
    """Empty if the step found no column to work on."""
    outputs: tuple[str, ...] = ()
    transformer: Any = None
    records: tuple[pd.DataFrame, ...] = ()
    needed: bool = True
    """False for a default step that changes nothing in the training rows, and only guards against new ones."""
    given: Mapping[str, ColumnType] = field(default_factory=dict, repr=False)
    """The columns that there were before it."""
    place: Literal["frame", "block", "matrix"] = "frame"
    """Whether it worked within the frame, made a sparse block, or worked on the merged matrix."""

    @property
    def numbered(self) -> dict[str, str]:
        """The names that its outputs would have, had other columns not taken them, each with the name that it got."""
        others = set(self.given) - set(self.inputs)
        found = (re.fullmatch(r"(?s)(.*) \(\d+\)", name) for name in self.outputs if name not in self.given)
        return {match[1]: match[0] for match in found if match and match[1] in others}

    def learned(self) -> pd.DataFrame:
        entry = STEPS[self.step.kind]
        if self.inputs and isinstance(entry, Transform) and entry.learned:
            return entry.learned(self.transformer, self.inputs)
        return pd.concat(self.records, ignore_index=True) if self.records else pd.DataFrame()

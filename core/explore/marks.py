"""Which rows each part of a chart stands for. It stays on the server."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from core.explore.row_rule import Rules

Axis = str | Mapping[float, Rules] | None
"""A column of numbers or dates in its own units; the groups that stand at some positions; or nothing of a row's own.

Groups with the same first rule make up a level.
"""


@dataclass(frozen=True)
class Plane:
    """One panel, in which a box or a lasso selects the rows that lie inside it."""

    x: Axis
    y: Axis
    rules: Rules = ()
    """What its rows have in common."""


@dataclass(frozen=True, eq=False)
class Marks:
    rules: Mapping[int, Sequence[Rules]] = field(default_factory=dict)
    """By a trace's number, what the rows of each of its bars, tiles or points have in common."""
    rows: Mapping[int, np.ndarray] = field(default_factory=dict)
    """By a trace's number, the row of each of its points, as the table's index has it."""
    planes: Mapping[str, Plane] = field(default_factory=dict)
    """By the name of their x axis: "x", "x2"… Without a plane, a box selects the marks inside it."""

    @property
    def hint(self) -> str:
        if self.rules:
            return "Click a part of the chart to see its rows, and Shift-click to add more."
        return "Drag across the chart to see those rows, and what sets them apart."

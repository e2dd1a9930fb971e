"""Filling a gap from the rows before and after it. Training and validation rows are each filled among themselves."""

from collections.abc import Sequence
from operator import itemgetter, methodcaller
from typing import Any

import numpy as np
import pandas as pd

from core.formula.expression import evaluating
from core.portable.chaining import chained
from core.recipe.params import Choice, Column, Number, Params
from core.steps._base import Stage, Transform
from core.steps._columns import Inputs, column_wise


def _make(params: Params, inputs: Inputs) -> Any:
    """The index holds each row's number, and then the columns that steps order rows by."""
    level = 0 if params["order_by"] is None else list(inputs.orders).index(params["order_by"]) + 1
    levels = ["row", *(f"order_{number + 1}" for number in range(len(inputs.orders)))]
    along = f"{levels[level]}.astype('float64')"
    if inputs.orders.get(params["order_by"]) == "datetime":
        along = f"{levels[level]}.sub(Timestamp('1970-01-01')).dt.total_seconds()"
    fill = chained(
        methodcaller("rename_axis", levels),
        methodcaller("reset_index", name="y"),
        evaluating(f"x = {along}"),
        methodcaller("sort_values", ["x", "row"]),
        evaluating("\n".join(_filling(1 if params["method"] == "linear" else params["points"]))),
        methodcaller("sort_index"),
        itemgetter("y"),
        np.asarray,
    )
    return column_wise(pd.DataFrame.apply, func=fill)


def _filling(points: int) -> list[str]:
    """Assignments that fill `y` by the polynomial through so many known values on either side along `x`."""
    lines = ["known = and_(y.notna(), isfinite(x))"]
    for side, carry, shift in (("before", "ffill", 1), ("after", "bfill", -1)):
        for axis in "xy":
            source = axis
            for nth in range(points):
                lines.append(f"{axis}_{side}{nth} = {source}.where(known).{carry}()")
                source = f"{axis}_{side}{nth}.shift({shift})"
    # Near the ends there are fewer points, so the degree falls, down to the nearest known value.
    for count in range(points, 0, -1):
        lines += [*_lagrange(count), "y = y.fillna(guess.where(isfinite))"]
    return [*lines, "y = y.fillna(y_before0.fillna(y_after0).where(isfinite(x)))"]


def _lagrange(points: int) -> list[str]:
    """Lagrange's form, a term to a line; Newton's gives the same polynomial. Points at the same x give no value."""
    names = [f"{side}{nth}" for side in ("before", "after") for nth in range(points)]
    lines = ["guess = 0.0"]
    for own in names:
        shares = [f"((x - x_{other}) / (x_{own} - x_{other}))" for other in names if other != own]
        lines.append(f"guess = guess + y_{own} * {' * '.join(shares)}")
    return lines


def _learned(fitted: Any, columns: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame({"column": columns, "learned": "nothing: each set of rows is filled from its own values"})


ENTRIES = [
    Transform(
        kind="interpolate",
        label="Interpolate",
        help="Fills a gap from the rows around it, for measurements in a series. The pickle then cannot score one row.",
        topic="missing",
        stage=Stage.FILL,
        params=(
            Column("order_by", "Along", None, ("datetime", "numeric"), "The file's order"),
            Choice("method", "Curve", "linear", {"linear": "Linear", "polynomial": "Local polynomial (Lagrange)"}),
            Number("points", "Known values on each side", 2, 2, 5, whole=True, when={"method": ("polynomial",)}),
        ),
        headline=("method", "order_by"),
        in_order=True,
        make=_make,
        learned=_learned,
    )
]

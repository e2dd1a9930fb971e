"""Filling a gap from the rows before and after it. Training and validation rows are each filled among themselves."""

from collections.abc import Sequence
from operator import add, and_, attrgetter, itemgetter, methodcaller, mul, sub, truediv
from typing import Any

import numpy as np
import pandas as pd
from sklearn.preprocessing import FunctionTransformer

from core.parts import Function, chained, combined
from core.recipe.params import Choice, Column, Number, Params
from core.steps._base import Fitting, Stage, Transform


def _build(params: Params, fitting: Fitting) -> Any:
    level = 0 if params["order_by"] is None else params["order_by"]
    along: list[Function] = [attrgetter("index"), methodcaller("get_level_values", level)]
    if fitting.X.index.get_level_values(level).dtype.kind == "M":
        along += [methodcaller("__sub__", np.datetime64("1970-01-01")), methodcaller("total_seconds")]
    along.append(methodcaller("to_numpy", "float64"))
    fill = _filling(chained(*along), 1 if params["method"] == "linear" else params["points"])
    return FunctionTransformer(pd.DataFrame.apply, kw_args={"func": fill})


def _filling(along: Function, points: int) -> Function:
    """From a column to the column filled by the polynomial through `points` known values on either side."""
    known = combined(and_, chained(itemgetter("y"), pd.notna), chained(itemgetter("x"), np.isfinite))
    neighbours = {}
    for side, (carry, shift) in {"before": ("ffill", 1), "after": ("bfill", -1)}.items():
        for axis in "xy":
            source: Function = itemgetter(axis)
            for nth in range(points):
                name = f"{axis} {side} {nth}"
                neighbours[name] = chained(combined(pd.Series.where, source, itemgetter("known")), methodcaller(carry))
                source = chained(itemgetter(name), methodcaller("shift", shift))

    # Near the ends there are fewer points, so the degree falls, down to the nearest known value.
    nearest = combined(pd.Series.fillna, itemgetter("y before 0"), itemgetter("y after 0"))
    guesses = [_lagrange(count) for count in range(points, 0, -1)]
    placed = combined(pd.Series.where, nearest, chained(itemgetter("x"), np.isfinite))
    row = chained(attrgetter("index"), methodcaller("get_level_values", 0))
    return chained(
        methodcaller("to_frame", "y"),
        methodcaller("assign", x=along, row=row),
        methodcaller("reset_index", drop=True),
        methodcaller("sort_values", ["x", "row"]),
        methodcaller("assign", known=known, **neighbours),
        methodcaller("assign", filled=combined(pd.Series.fillna, itemgetter("y"), *guesses, placed)),
        methodcaller("sort_index"),
        itemgetter("filled"),
        np.asarray,
    )


def _lagrange(points: int) -> Function:
    """Lagrange's form; Newton's gives the same polynomial. Points at the same x give no value."""
    names = [f"{side} {nth}" for side in ("before", "after") for nth in range(points)]

    def distance(one: str, other: str) -> Function:
        return combined(sub, itemgetter(one), itemgetter(other))

    terms = [
        combined(
            mul,
            itemgetter(f"y {own}"),
            *(
                combined(truediv, distance("x", f"x {other}"), distance(f"x {own}", f"x {other}"))
                for other in names
                if other != own
            ),
        )
        for own in names
    ]
    return chained(combined(add, *terms), methodcaller("where", np.isfinite))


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
        bakes=True,
        build=_build,
        learned=_learned,
    )
]

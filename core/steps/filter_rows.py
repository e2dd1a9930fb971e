"""Keeping some of the rows."""

from functools import partial
from operator import invert, itemgetter, methodcaller
from typing import Any

import numpy as np
import pandas as pd

from core.errors import FoldwiseError
from core.explore.levels import MISSING
from core.formula.compiler import compile_filter
from core.phrases import quoted
from core.portable.chaining import chained
from core.portable.near_duplicates import unlike_earlier_rows
from core.recipe.params import Choice, Column, Formula, Number, Params, Texts
from core.steps._base import ANY, Condition, RowFilter, Stage, filtering
from core.steps._named import named_column
from core.table.table import Table


def _by_column(params: Params, table: Table, columns: list[str]) -> Condition:
    name, test = named_column(params, "column", table), params["keep"]
    column = itemgetter(name)
    if test in ("present", "missing"):
        return [name], chained(column, methodcaller("isna" if test == "missing" else "notna"))
    if (test == "between") != (table.kinds[name] == "numeric") or table.kinds[name] == "datetime":
        raise FoldwiseError(f"that test does not suit {quoted(name)}. Choose another, or filter by a formula.")
    if test == "between":
        low, high = (end if params[key] is None else params[key] for key, end in (("low", -np.inf), ("high", np.inf)))
        if (low, high) == (-np.inf, np.inf):
            return [name], chained(column, methodcaller("fillna", 0), pd.notna)
        return [name], chained(column, methodcaller("between", low, high))
    if not params["levels"]:
        raise FoldwiseError("no level is chosen. Choose at least one.")
    among = methodcaller("isin", [*params["levels"], np.nan] if MISSING in params["levels"] else params["levels"])
    return [name], chained(column, among) if test == "in" else chained(column, among, invert)


def _by_formula(params: Params, table: Table, columns: list[str]) -> Condition:
    return compile_filter(params["expression"], table)


def _first_of_each(params: Params, table: Table, columns: list[str]) -> Condition:
    return columns, chained(methodcaller("duplicated", columns), invert)


def _first_of_nearly_alike(params: Params, table: Table, columns: list[str]) -> Condition:
    if len(columns) <= params["differing"]:
        raise FoldwiseError("it has too few columns to compare. Choose more.")
    return columns, partial(unlike_earlier_rows, columns, params["tolerance"], params["differing"])


_COMMON: dict[str, Any] = {"topic": "derive", "stage": Stage.ROWS}
_TESTS = {
    "present": "Is not missing",
    "missing": "Is missing",
    "in": "Is one of",
    "not_in": "Is none of",
    "between": "Is between",
}

ENTRIES = [
    RowFilter(
        kind="filter_rows",
        label="Filter rows",
        help="Keeps the rows that the model is meant for.",
        params=(
            Column("column", "Keep rows where", None, ANY),
            Choice("keep", "Test", "present", _TESTS),
            Texts("levels", "Levels", [], of_levels=True, when={"keep": ("in", "not_in")}),
            Number("low", "From", None, words={None: "no limit"}, when={"keep": ("between",)}),
            Number("high", "Up to", None, words={None: "no limit"}, when={"keep": ("between",)}),
        ),
        headline=("column", "keep", "levels", "low", "high"),
        takes=(),
        **filtering(_by_column),
        **_COMMON,
    ),
    RowFilter(
        kind="filter_by_formula",
        label="Filter rows by a formula",
        help="Keeps the rows in which a condition holds.",
        params=(Formula("expression", "Condition", ""),),
        headline=("expression",),
        takes=(),
        **filtering(_by_formula),
        **_COMMON,
    ),
    RowFilter(
        kind="drop_duplicates",
        label="Drop duplicate rows",
        help="Keeps the first of rows that are alike, ids aside, so that no row is tested on its own copy.",
        takes=ANY,
        **filtering(_first_of_each),
        **_COMMON,
    ),
    RowFilter(
        kind="drop_near_duplicates",
        label="Drop near duplicate rows",
        help="Keeps the first of rows that differ only by small amounts, by case and spacing, or in one cell.",
        params=(
            Number("tolerance", "Tolerance, in standard deviations", 0.02, 0, 10),
            Number("differing", "Cells that may differ", 0, 0, 1, whole=True),
        ),
        headline=("tolerance", "differing"),
        takes=ANY,
        **filtering(_first_of_nearly_alike),
        **_COMMON,
    ),
]

"""Keeping some of the rows."""

from typing import Any

import numpy as np

from core.errors import FoldwiseError
from core.explore.row_rule import RowRule
from core.formula.compiler import compile_formula
from core.phrases import quoted
from core.recipe.params import Choice, Column, Formula, Number, Params, Texts
from core.steps._base import ANY, RowFilter, Stage
from core.steps._named import named_column
from core.table.table import Table


def _by_column(params: Params, table: Table, columns: list[str]) -> np.ndarray:
    name, test = named_column(params, "column", table), params["keep"]
    if test in ("present", "missing"):
        return table.frame[name].isna().to_numpy() == (test == "missing")
    if (test == "between") != (table.kinds[name] == "numeric") or table.kinds[name] == "datetime":
        raise FoldwiseError(f"that test does not suit {quoted(name)}. Choose another, or filter by a formula.")
    if test == "between":
        return RowRule(name, low=params["low"], high=params["high"]).mask(table)
    if not params["levels"]:
        raise FoldwiseError("no level is chosen. Choose at least one.")
    return RowRule(name, tuple(params["levels"])).mask(table) == (test == "in")


def _by_formula(params: Params, table: Table, columns: list[str]) -> np.ndarray:
    condition = compile_formula("", params["expression"], table.kinds)
    if condition.kind != "boolean":
        raise FoldwiseError("the formula must be a condition, such as a comparison.")
    with np.errstate(all="ignore"):
        return (condition.function(table.frame) == "True").to_numpy()


def _first_of_each(params: Params, table: Table, columns: list[str]) -> np.ndarray:
    return ~table.frame.duplicated(columns).to_numpy()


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
        headline=("column", "keep", "levels"),
        takes=(),
        keep=_by_column,
        **_COMMON,
    ),
    RowFilter(
        kind="filter_by_formula",
        label="Filter rows by a formula",
        help="Keeps the rows in which a condition holds.",
        params=(Formula("expression", "Condition", ""),),
        headline=("expression",),
        takes=(),
        keep=_by_formula,
        **_COMMON,
    ),
    RowFilter(
        kind="drop_duplicates",
        label="Drop duplicate rows",
        help="Keeps the first of rows that are alike, ids aside, so that no row is tested on its own copy.",
        takes=ANY,
        keep=_first_of_each,
        **_COMMON,
    ),
]

"""A join or a history as a step of the pickle, which carries the rows that it looks into."""

import operator
from typing import Any

import pandas as pd
from sklearn.preprocessing import FunctionTransformer

from core.portable.giving import giving
from core.portable.recording import noted, recorded


def carrying(how: Any, table: pd.DataFrame, columns: list[str], stored: list[pd.Series]) -> FunctionTransformer:
    """It gives these columns. Steps with the same list as `stored` hold equal columns only once."""

    def with_answers(rows: Any, carried: Any) -> Any:
        found, rows = how.answers(rows, carried), rows.copy(deep=False)
        for name, values in found.items():
            noted(operator.setitem, rows, name, values)
        return rows[columns]

    carried = {name: _stored(column, stored) for name, column in how.carried(table).items()}
    step = giving(columns, recorded(with_answers, carried))
    step.rows_, step.settings_ = carried, dict(vars(how))
    return step


def _stored(column: pd.Series, stored: list[pd.Series]) -> pd.Series:
    """With each text once, and as Python's own, which loads without pyarrow."""
    if column.dtype.kind == "O":
        codes, levels = pd.factorize(column)
        levels = levels.astype(levels.categories.dtype) if isinstance(levels, pd.CategoricalIndex) else levels
        column = pd.Series(
            pd.Categorical.from_codes(codes, levels.astype(object) if levels.dtype.kind == "O" else levels)
        )
    if (known := next((each for each in stored if each.equals(column)), None)) is None:
        stored.append(known := column.rename(None))
    return known

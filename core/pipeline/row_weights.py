"""The weight role: how much each row counts."""

import numpy as np

from core.errors import FoldwiseError
from core.phrases import counted, quoted
from core.table.table import Table


def checked_weights(table: Table, name: str) -> np.ndarray:
    """They keep their scale, so that a weight of 3 is three such rows, also beside a penalty."""
    if table.kinds[name] != "numeric":
        raise FoldwiseError(
            f"{quoted(name)} cannot have the weight role: its kind is {table.kinds[name]}. "
            "Choose a column of numbers, or change its kind."
        )
    weights = table.frame[name].to_numpy()
    for wrong, what, way_out in (
        (np.isnan(weights), "is missing", "Fill the gaps with a formula, or filter those rows out"),
        (np.isinf(weights), "is infinite", "Correct those cells, or filter the rows out"),
        (weights < 0, "is negative", "Correct those cells, or filter the rows out"),
    ):
        if wrong.any():
            raise FoldwiseError(
                f"The weight {quoted(name)} {what} in {counted(int(wrong.sum()), 'row')}, first in data row "
                f"{table.frame.index[wrong.argmax()] + 1:,}. {way_out}."
            )
    if not weights.any():
        raise FoldwiseError(f"The weight {quoted(name)} is 0 in every row, so no row counts. Choose another column.")
    return weights

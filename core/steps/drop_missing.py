"""Dropping the rows or the columns that have gaps."""

from collections.abc import Sequence
from operator import itemgetter, methodcaller
from typing import Any

import pandas as pd

from core.portable.chaining import chained
from core.portable.selection.filters import EmptyColumnDropper
from core.recipe.params import Choice, Number, Params
from core.steps._base import ANY, Condition, RowFilter, Stage, Transform, filtering
from core.table.table import Table


def _complete_enough(params: Params, table: Table, columns: list[str]) -> Condition:
    least = {"any": len(columns), "all": 1, "thresh": params["thresh"]}[params["how"]]
    return columns, chained(itemgetter(columns), pd.notna, methodcaller("sum", axis=1), methodcaller("ge", least))


def _learned(fitted: Any, columns: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame({"column": columns, "kept": fitted.support_})


ENTRIES = [
    RowFilter(
        kind="drop_missing_rows",
        label="Drop rows with gaps",
        help="Keeps only rows that are complete enough. Fine for a few rows; with many, the rest may be biased.",
        topic="missing",
        stage=Stage.ROWS,
        params=(
            Choice("how", "Drop a row with", "any", {"any": "Any gap", "all": "Only gaps", "thresh": "Too few values"}),
            Number("thresh", "Values needed", 2, 1, whole=True, when={"how": ("thresh",)}),
        ),
        headline=("how", "thresh"),
        takes=ANY,
        **filtering(_complete_enough),
    ),
    Transform(
        kind="drop_missing_columns",
        label="Drop columns with gaps",
        help="Drops columns that are too empty in the training rows to be worth filling.",
        topic="missing",
        stage=Stage.DROP,
        params=(Number("max_share", "Share missing over", 0.5, 0, 1, sweep=(0, 0.1, 0.25, 0.5, 0.75, 0.9)),),
        headline=("max_share",),
        takes=ANY,
        selects=True,
        frozen="which columns it drops",
        make=lambda params, inputs: EmptyColumnDropper(**params),
        learned=_learned,
    ),
]

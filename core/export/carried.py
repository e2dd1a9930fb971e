"""The rows that a pickle carries for its joins and histories."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from core.phrases import counted, joined, listed, quoted
from core.portable.history import PAST, History
from core.portable.joining import Join
from core.table.fetching import Fetch


@dataclass(frozen=True)
class Carrier:
    """A step of a pickle that looks into a table."""

    name: str
    how: Fetch
    rows: dict[str, pd.Series]

    @property
    def size(self) -> int:
        return len(next(iter(self.rows.values())))

    @property
    def values(self) -> dict[str, pd.Series]:
        """Its columns beside the keys and times, under the names that the table has for them."""
        how = self.how
        names = how.columns if isinstance(how, Join) else {how.column: how.column} if how.column else {}
        return {source: self.rows[name] for name, source in names.items() if source}

    @property
    def times(self) -> pd.Series | None:
        return self.rows[self.how.other_time].dropna() if self.how.other_time else None


def carriers(pipeline: Any) -> list[Carrier]:
    steps = [(name, step) for name, step in getattr(pipeline, "steps", ()) if hasattr(step, "settings_")]
    return [
        Carrier(name, (Join if "on" in step.settings_ else History)(**step.settings_), step.rows_)
        for name, step in steps
    ]


def title_of(table: str) -> str:
    return "the training table" if table == PAST else f"the table {quoted(table)}"


def holdings(pipeline: Any) -> str | None:
    """Which of the user's rows it holds, and how many."""
    tables: dict[str, list[Carrier]] = {}
    for each in carriers(pipeline):
        tables.setdefault(each.how.table, []).append(each)
    parts = [
        f"{counted(max(each.size for each in steps), 'row')} of {title_of(table)} "
        f"({listed(dict.fromkeys(name for each in steps for name in each.rows), 12)})"
        for table, steps in tables.items()
    ]
    if not parts:
        return None
    return f"The pickle holds rows of your data, which anyone who has it can read: {joined(parts, len(parts))}."


def in_days(span: Any) -> Any:
    """A difference of numbers stays as it is."""
    is_time = isinstance(span, pd.Timedelta) or getattr(span, "dtype", np.dtype(float)).kind == "m"
    return span / pd.Timedelta(days=1) if is_time else span

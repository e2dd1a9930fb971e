"""Columns from another table, by key or as of a time. Each row gets one match, or none."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from core.portable.keys import NOWHERE, in_ticks, key_codes, key_column, places, ticks_of
from core.portable.recording import noted


@dataclass(frozen=True)
class Join:
    table: str
    kinds: dict[str, str]
    """Of the other table's columns that it reads."""
    on: list[str]
    other_on: list[str]
    matching: list[str]
    columns: dict[str, str | None]
    """Each new column, with the other table's that it holds. None stands for the number of matching rows."""
    repeats: str | None = None
    """How the rows of a repeated key are summed up."""
    time: str | None = None
    other_time: str | None = None
    """The match is the latest row with time − delay − days ≤ other_time ≤ time − delay."""
    days: float | None = None
    delay: float = 0
    ticks: float | None = None

    @property
    def inputs(self) -> list[str]:
        return [*self.on, *([self.time] if self.time else [])]

    @property
    def other_inputs(self) -> list[str]:
        return [*self.other_on, *([self.other_time] if self.other_time else [])]

    def only(self, names: Collection[str]) -> Self:
        columns = {name: source for name, source in self.columns.items() if name in names}
        read = {*self.other_inputs, *columns.values()}
        return replace(self, columns=columns, kinds={name: self.kinds[name] for name in self.kinds if name in read})

    def keyed(self, table: pd.DataFrame) -> pd.DataFrame:
        """The other table's rows that have a key, with that respelled."""
        rows = table[list(self.kinds)].reset_index(drop=True)
        for name, how in zip(self.other_on, self.matching, strict=True):
            rows[name] = key_column(rows[name], how)
        return rows.dropna(subset=self.other_inputs)

    def carried(self, table: pd.DataFrame) -> dict[str, pd.Series]:
        """What it needs of the other table: a row for each key, under the new columns' names."""
        rows, by = self.keyed(table), self.other_inputs
        groups = rows.groupby(by, observed=True, sort=False).ngroup()
        picked = groups.drop_duplicates(keep="last" if self.repeats == "last" else "first").sort_values().index
        found = {name: rows.loc[picked, name] for name in by}
        for name, source in self.columns.items():
            if source is None:
                found[name] = groups.value_counts().sort_index().astype(float)
            elif self.repeats in (None, "first", "last"):
                found[name] = rows.loc[picked, source]
            else:
                found[name] = _summed_up(rows[source], groups, self.repeats).reindex(range(len(picked)))
        return {name: column.reset_index(drop=True) for name, column in found.items()}

    def matches(self, rows: Any, other: Any) -> Any:
        """For each row, the position of its match among the carried rows, or -1."""
        keys, other_keys = key_codes([rows[name] for name in self.on], self.matching, [other[n] for n in self.other_on])
        wanted, offered = places(keys, 0), places(other_keys, 0)
        if self.time:
            wanted = places(keys, ticks_of(rows[self.time], self.ticks) - in_ticks(self.delay, self.ticks))
            offered = places(other_keys, ticks_of(other[self.other_time], self.ticks))
        offered = np.append(NOWHERE, offered)
        order = np.argsort(offered)
        found = order[np.searchsorted(offered[order], wanted, "right") - 1]
        apart = wanted - offered[found]
        return np.where((apart.real == 0) & (apart.imag <= in_ticks(self.days, self.ticks)), found - 1, -1)

    def answers(self, rows: Any, other: Any) -> dict[str, Any]:
        matches, found = self.matches(rows, other), {}
        for name, source in self.columns.items():
            column = other[name].reindex(matches)
            is_total = source is None or (self.repeats == "sum" and self.kinds[source] == "numeric")
            column = column.fillna(0) if is_total else column
            is_text = source is not None and self.kinds[source] not in ("numeric", "datetime")
            found[name] = noted(pd.Series, column.to_numpy(), rows.index, object if is_text else None)
        return found


def _summed_up(column: pd.Series, groups: pd.Series, how: str) -> pd.Series:
    """Numbers as asked, dates by the latest unless the least is asked for, and the rest by the commonest."""
    if column.dtype.kind == "f":
        return column.groupby(groups).agg(how)
    if column.dtype.kind == "M":
        return column.groupby(groups).agg("min" if how == "min" else "max")
    counts = pd.DataFrame({"group": groups, "level": column.astype(object)}).groupby(["group", "level"]).size()
    commonest = counts.sort_values(ascending=False, kind="stable").index.to_frame().drop_duplicates("group")
    return pd.Series(commonest["level"].to_numpy(), commonest["group"].to_numpy(), object)

"""Tables as the pages show them."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from core.phrases import counted, figure, joined, quoted, shortened
from core.table.notation.plain import date_unit, plain_texts
from core.table.profile import ColumnProfile, iso, profile
from core.table.table import Derivation, Table

MOST_ROWS = 500
MOST_COLUMNS = 200


def profile_table(table: Table, names: Iterable[str] | None = None) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Column": each.name,
            "Kind": each.kind,
            "Missing": each.missing,
            "Distinct": each.distinct,
            "Shape": list(each.histogram or [count for _, count in each.top[:12]]),
            "Values": _values(each),
        }
        for each in profile(table, names)
    )


def column_facts(table: Table, name: str) -> str:
    (of,) = profile(table, [name])
    counts = f"{counted(of.distinct, 'distinct value')} and {counted(of.missing, 'gap')}"
    if of.top:
        return f"{counts}. The commonest: {joined(f'{quoted(level, 24)} ({count:,})' for level, count in of.top[:3])}."
    return f"{counts}: {_values(of)}." if of.min is not None else f"{counts}."


def _values(of: ColumnProfile) -> str:
    if isinstance(of.min, pd.Timestamp):
        return f"{iso(of.min)} to {iso(of.max)}"
    if of.min is None or of.max is None or of.mean is None or of.median is None:
        return ", ".join(f"{shortened(level, 24)} ({count:,})" for level, count in of.top[:4])
    spread = "" if of.std is None else f" ± {figure(of.std)}"
    return f"{figure(of.min)} to {figure(of.max)}; median {figure(of.median)}; mean {figure(of.mean)}{spread}"


def rows_table(table: Table, rows: np.ndarray | list[int] | None = None, first: str | None = None) -> pd.DataFrame:
    """The first of all the rows, or of these, under their numbers in the file."""
    names = sorted(table.kinds, key=lambda name: name != first)[:MOST_COLUMNS]
    part = table.frame[names].iloc[slice(MOST_ROWS) if rows is None else rows[:MOST_ROWS]]
    return displayable(part).set_axis(pd.Index(part.index + 1, name="Row"))


def page_table(table: Table, rows: np.ndarray, units: Mapping[str, str | None]) -> pd.DataFrame:
    """These rows as text, under their numbers in the file. `units` has the columns, each with its `unit_of_dates`."""
    part = table.frame[list(units)].iloc[rows]
    texts = pa.table({name: plain_texts(part[name], unit) for name, unit in units.items()})
    return texts.to_pandas().set_axis(pd.Index(part.index + 1, name="Row"))


def unit_of_dates(table: Table, name: str) -> str | None:
    """Of the whole column, so that a date is written alike on every page."""
    return date_unit(table.column(name).to_numpy()) if table.kinds[name] == "datetime" else None


def beside_rows(answers: pd.DataFrame, table: Table, rows: np.ndarray) -> pd.DataFrame:
    """The answers, then the rows that they are for."""
    own = rows_table(table, rows)
    return pd.concat([answers.set_axis(own.index), own.rename(columns={name: f"{name} " for name in answers})], axis=1)


def answers_first(scored: pd.DataFrame, added: int) -> pd.DataFrame:
    return scored.iloc[:MOST_ROWS, np.roll(np.arange(scored.shape[1]), added)]


def displayable(frame: pd.DataFrame) -> pd.DataFrame:
    """Without Categoricals, which would send every level to the browser, and without midnight after each date."""

    def plain(column: pd.Series) -> pd.Series:
        if column.dtype.kind == "M":
            return column.dt.date if (column.dropna() == column.dropna().dt.normalize()).all() else column
        return column if column.dtype.kind in "fiub" else column.astype("str")

    return pd.DataFrame({name: plain(column) for name, column in frame.items()}, index=frame.index)


def derived_rows(before: Table, after: Table, made: Sequence[Derivation]) -> pd.DataFrame:
    """Some rows that differ in what a step's new columns are made from, and those columns."""
    inputs = before.frame[list(dict.fromkeys(name for how in made for name in how.inputs))].head(2000)
    inputs = (inputs.drop_duplicates() if inputs.shape[1] else inputs).head(8)
    new = after.frame[[how.name for how in made]].head(2000).loc[inputs.index]
    rows = pd.concat([inputs.rename(columns={name: f"{name}, before" for name in new}), new], axis=1)
    return rows.set_axis(pd.Index(rows.index + 1, name="Row"))

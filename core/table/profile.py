"""Exact statistics for each column."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from core.table.options import Kind
from core.table.table import Table
from core.table.threads import for_each_column

TOP_VALUES = 100
BINS = 20


@dataclass(frozen=True)
class ColumnProfile:
    name: str
    kind: Kind
    missing: int
    distinct: int
    mean: float | None = None
    std: float | None = None
    median: float | None = None
    min: float | pd.Timestamp | None = None
    max: float | pd.Timestamp | None = None
    """Like the other statistics, of the finite values."""
    histogram: tuple[int, ...] = ()
    top: tuple[tuple[str, int], ...] = ()


def profile(table: Table, names: Iterable[str] | None = None) -> list[ColumnProfile]:
    columns = [(table.frame[name], table.kinds[name]) for name in (table.kinds if names is None else names)]
    return for_each_column(lambda each: profile_column(*each), columns, table.rows)


def profile_column(column: pd.Series, kind: Kind) -> ColumnProfile:
    name = str(column.name)
    if kind not in ("numeric", "datetime"):
        counts = level_counts(column)
        order = np.argsort(-counts, kind="stable")[: min(TOP_VALUES, np.count_nonzero(counts))]
        top = tuple(zip(column.cat.categories[order], counts[order].tolist(), strict=True))
        return ColumnProfile(name, kind, len(column) - int(counts.sum()), int(np.count_nonzero(counts)), top=top)

    raw = column.to_numpy()
    ordered = np.sort(raw[~np.isnat(raw)].view("int64") if kind == "datetime" else raw[~np.isnan(raw)])
    missing, distinct = len(raw) - len(ordered), int(np.count_nonzero(ordered[1:] != ordered[:-1])) + bool(len(ordered))
    values = ordered[np.isfinite(ordered)]
    if not len(values):
        return ColumnProfile(name, kind, missing, distinct)
    edges = np.linspace(float(values[0]), float(values[-1]), min(BINS, distinct) + 1)[1:-1]
    histogram = tuple(np.diff([0, *np.searchsorted(values, edges.astype(values.dtype)), len(values)]).tolist())
    if kind == "datetime":
        first, last = map(pd.Timestamp, values[[0, -1]].view(raw.dtype))
        return ColumnProfile(name, kind, missing, distinct, min=first, max=last, histogram=histogram)
    mean, median = float(values.mean()), float(values[[(len(values) - 1) // 2, len(values) // 2]].mean())
    std = (float(values.std(ddof=1)) if values[0] < values[-1] else 0.0) if len(values) > 1 else None
    return ColumnProfile(
        name, kind, missing, distinct, mean, std, median, float(values[0]), float(values[-1]), histogram
    )


def level_counts(column: pd.Series) -> np.ndarray:
    """The rows in each of a Categorical's levels."""
    return np.bincount(column.array.codes.astype(np.intp) + 1, minlength=len(column.cat.categories) + 1)[1:]


def text_bytes(column: pd.Series) -> int:
    """Roughly, of a Categorical with every row's text written out."""
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return 0
    return int(level_counts(column) @ column.cat.categories.astype("str").str.len())


def iso(moment: pd.Timestamp) -> str:
    return moment.isoformat().removesuffix("T00:00:00")


def inspection(table: Table) -> dict[str, Any]:
    """What `foldwise inspect` prints."""
    columns = []
    for each in profile(table):
        about: dict[str, Any] = {
            "name": each.name,
            "kind": each.kind,
            "missing": each.missing,
            "distinct": each.distinct,
        }
        if each.kind == "numeric":
            about |= {"mean": each.mean, "min": each.min, "max": each.max}
        elif each.kind == "datetime":
            about |= {"min": each.min and iso(each.min), "max": each.max and iso(each.max)}
        else:
            about["top"] = [list(pair) for pair in each.top]
        columns.append(about)
    return {"rows": table.rows, "notes": [note.text for note in table.notes], "columns": columns}

"""`columns.json`: the columns that a pickle needs, how the training file wrote them, and what they held."""

from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import JsonValue

from core.pipeline.target import Target
from core.table.notation.calendar import Calendar
from core.table.notation.spelling import Fractions, Repair, Spelling
from core.table.options import DateOrder, DecimalMark, Frozen, Kind
from core.table.table import Table, as_floats

MOST_LEVELS = 20_000
MOST_DESCRIBED = 500
"""How many columns have their levels and ranges recorded."""
BINS = 10
_OF_NUMBERS = ("decimal", "units", "durations", "hours", "rewrites", "fractions")


class ColumnSchema(Frozen):
    kind: Kind
    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None
    units: tuple[str, ...] | None = None
    """Those beside the numbers. Absent from the first bundles."""
    durations: bool | None = None
    hours: bool | None = None
    rewrites: tuple[Repair, ...] | None = None
    fractions: Fractions | None = None
    calendar: Calendar | None = None
    levels: tuple[str, ...] | None = None
    """The commonest first. There may have been more if it holds `MOST_LEVELS`."""
    edges: tuple[float, ...] | None = None
    """Between the tenths of a number, or of a date in days since 1970."""
    span: tuple[float, float] | None = None
    """A number's least and greatest value."""
    shares: tuple[float, ...] | None = None
    """Of the training rows in each bin of `binned`."""

    @classmethod
    def of(cls, spelling: Spelling) -> Self:
        return cls(
            kind=spelling.kind,
            decimal=spelling.decimal,
            date_order=spelling.date_order,
            units=spelling.units if spelling.kind == "numeric" else None,
            durations=spelling.durations or None,
            hours=spelling.hours or None,
            rewrites=spelling.rewrites or None,
            fractions=spelling.fractions,
            calendar=spelling.calendar if spelling.kind == "datetime" else None,
        )

    @property
    def spelling(self) -> Spelling:
        return Spelling(
            self.kind,
            decimal=self.decimal,
            date_order=self.date_order,
            units=self.units,
            durations=bool(self.durations),
            hours=bool(self.hours),
            rewrites=self.rewrites or (),
            fractions=self.fractions,
            calendar=self.calendar or Calendar(),
        )

    def could_count(self, counts: np.ndarray) -> bool:
        """Whether training may have had these counts of a duration's unit.

        The first bundles took a Parquet duration as such a count, and did not record the unit. Units are 1,000 apart.
        """
        if self.levels:
            return all(level.removeprefix("-").isdigit() for level in self.levels)
        if self.units is not None or self.span is None:
            return False
        trained = [abs(edge) for edge in self.edges or () if edge] or [abs(end) for end in self.span if end]
        sizes = np.abs(counts[np.isfinite(counts) & (counts != 0)])
        return not len(sizes) or (bool(trained) and 1 / 30 < np.median(sizes) / np.median(trained) < 30)

    def binned(self, column: pd.Series) -> np.ndarray:
        """The rows in each range or common level, then in other levels, and last the gaps."""
        if self.levels is not None:
            common = pd.Index(self.levels[:BINS], dtype=object)
            codes, last = common.get_indexer(column.astype(object)) % (len(common) + 1), len(common) + 1
        else:
            codes, last = np.searchsorted(self.edges or (), as_floats(column)), len(self.edges or ()) + 1
        return np.bincount(np.where(column.isna(), last, codes), minlength=last + 1)

    def describing(self, column: pd.Series) -> Self:
        if self.kind in ("text", "identifier"):
            return self
        if self.kind in ("numeric", "datetime"):
            known = (values := as_floats(column))[np.isfinite(values)]
            edges = np.quantile(known, np.arange(1, BINS) / BINS, method="lower") if len(known) else known
            span = (known.min(), known.max()) if len(known) and self.kind == "numeric" else None
            found = self.but(edges=np.unique(edges).tolist(), span=span)
        else:
            counts = column.value_counts()
            found = self.but(levels=counts.index[counts > 0][:MOST_LEVELS].tolist())
        return found.but(shares=(found.binned(column) / len(column)).round(6).tolist())

    @property
    def typical(self) -> float | pd.Timestamp | str | None:
        if self.shares and self.shares[-1] > 0.5:
            return None
        if self.edges and self.shares:
            known = np.cumsum(self.shares[:-1])  # the median is an edge, but equal edges are merged
            middle = self.edges[min(np.searchsorted(known, known[-1] / 2 - 1e-5), len(self.edges) - 1)]
            return date_of(middle) if self.kind == "datetime" else middle
        return self.levels[0] if self.levels else None


class TargetSchema(Frozen):
    name: str
    names: tuple[str, ...] = ()
    """The classes as the training file spelled them, in the model's order."""
    positive: int | None = None
    decimal: DecimalMark | None = None
    units: tuple[str, ...] | None = None
    durations: bool | None = None
    hours: bool | None = None
    rewrites: tuple[Repair, ...] | None = None
    fractions: Fractions | None = None

    @property
    def spelling(self) -> Spelling:
        return ColumnSchema(kind="numeric", **self.model_dump(include=set(_OF_NUMBERS))).spelling


class Check(Frozen):
    """Made-up rows and the pickle's answers to them, by column, to try it on under other library versions."""

    rows: dict[str, list[JsonValue]]
    answers: dict[str, list[JsonValue]]


class BundleSchema(Frozen):
    version: Literal[1] = 1
    columns: dict[str, ColumnSchema]
    target: TargetSchema | None = None
    outputs: tuple[str, ...] | None = None
    """The names of the columns that a pickle without a model makes."""
    answers: tuple[str, ...] | None = None
    """Those of them that hold segments, if it has no target. Scoring gives these alone."""
    encoding: str | None = None
    strays: dict[int, dict[str, str]] | None = None
    """The training file's own stray rows, as its `Origin` has them."""
    check: Check | None = None
    typical_rows: dict[str, list[float | str | None]] | None = None
    """By feature, the made-up rows that effects are measured from."""

    @classmethod
    def of(cls, table: Table, columns: list[str]) -> Self:
        described = {name: ColumnSchema.of(table.spellings[name]) for name in columns}
        return cls(columns=described, encoding=table.origin.encoding, strays=table.origin.stray_texts or None)

    def describing(self, table: Table, rows: np.ndarray, target: Target | None) -> Self:
        """With what these rows of the prepared table hold, except in columns that a step has overwritten."""
        now = {first: name for name, first in table.file_names.items()}
        names = [name for name in self.columns if name in now][:MOST_DESCRIBED]
        columns = self.columns | {
            name: self.columns[name].describing(table.frame[now[name]].iloc[rows]) for name in names
        }
        if target is None:
            return self.but(columns=columns)
        written = dict(ColumnSchema.of(table.spellings[target.name]))
        spelling = {key: written[key] for key in _OF_NUMBERS}
        name = table.file_names.get(target.name, target.name)
        about = TargetSchema(name=name, names=target.names, positive=target.positive, **spelling)
        return self.but(columns=columns, target=about)

    def with_typical_rows(self, rows: pd.DataFrame) -> Self:
        return self.but(typical_rows={name: list(map(_as_json, column)) for name, column in rows.items()})


def _as_json(value: object) -> float | str | None:
    return None if pd.isna(value) else value if isinstance(value, float) else str(value)


def date_of(days: float) -> pd.Timestamp:
    return pd.Timestamp(np.datetime64(round(days * 86_400), "s"))

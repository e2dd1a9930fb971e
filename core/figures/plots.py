"""Which charts suit one or two columns, and drawing the chosen one."""

from collections.abc import Collection
from dataclasses import dataclass

from core.explore.distribution import finite
from core.explore.levels import Levels, levels_of
from core.explore.scatter import Trend
from core.figures import by_level, one_column
from core.figures.mosaic import mosaic
from core.figures.style import Chart, nothing_to_draw
from core.figures.two_numbers import scatter
from core.phrases import quoted
from core.table.table import Table

NAMES = {
    "histogram": "Histogram",
    "density": "Density",
    "box": "Box",
    "violin": "Violin",
    "qq": "Q-Q",
    "bar": "Bar",
    "pie": "Pie",
    "time": "Over time",
    "mosaic": "Mosaic",
    "scatter": "Scatter",
}


@dataclass(frozen=True)
class Plot:
    kind: str
    column: str
    against: str | None = None
    as_levels: tuple[str, ...] = ()
    """Numeric columns whose values are classes."""
    bins: int | None = None
    log: bool = False
    log_rows: bool = False
    smoothing: float = 1.0
    shaded: bool = False
    trend: Trend = "lowess"


def offered(table: Table, column: str, against: str | None, as_levels: Collection[str] = ()) -> list[str]:
    """The best first."""
    numbers = _numbers(table, column, against, as_levels)
    if against is not None:
        by_levels = ["box", "violin", "density", "mosaic"]
        return [["mosaic"], by_levels, ["scatter", *by_levels]][len(numbers)]
    if numbers:
        return ["histogram", "density", "box", "qq", "bar", "pie"]
    return ["time", "bar"] if table.kinds[column] == "datetime" else ["bar", "pie"]


def draw(table: Table, plot: Plot) -> Chart:
    column = table.column(plot.column)
    if plot.kind == "bar":
        return one_column.bar(levels_of(column, most=25, ranges=10))
    if plot.kind == "pie":
        return one_column.pie(levels_of(column))
    if plot.kind == "time":
        return one_column.over_time(column) if column.count() else _empty(plot.column)
    if plot.kind == "mosaic" and plot.against is not None:
        return mosaic(_levels(table, plot.column, plot), _levels(table, plot.against, plot), plot.shaded)
    if plot.kind == "scatter" and plot.against is not None:
        return scatter(column, table.column(plot.against), plot.trend)

    number = _numbers(table, plot.column, plot.against, plot.as_levels)[0]
    other = plot.against if number == plot.column else plot.column
    column, levels = table.frame[number], None if other is None else _levels(table, other, plot)
    if not len(finite(column)):
        return _empty(number)
    if plot.kind == "histogram":
        return one_column.histogram(column, plot.bins, plot.log, plot.log_rows)
    if plot.kind == "qq":
        return one_column.qq(column)
    if plot.kind == "violin" and levels:
        return by_level.violins(column, levels, plot.smoothing)
    return by_level.boxes(column, levels) if plot.kind == "box" else by_level.densities(column, levels, plot.smoothing)


def _levels(table: Table, name: str, plot: Plot) -> Levels:
    """Numbers that stand for classes are folded as categories are, and not cut into ranges."""
    column = table.column(name)
    if name in plot.as_levels and column.dtype.kind == "f":
        column = column.astype("category").cat.rename_categories("{:.15g}".format)
    return levels_of(column)


def _numbers(table: Table, column: str, against: str | None, as_levels: Collection[str]) -> list[str]:
    return [
        name
        for name in (column, against)
        if name is not None and table.kinds[name] == "numeric" and name not in as_levels
    ]


def _empty(name: str) -> Chart:
    return nothing_to_draw(f"{quoted(name)} has no value in these rows.")

"""Which charts suit some columns, and drawing the chosen one."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.explore.drawable import Drawable, drawable
from core.explore.facets import MOST_GROUPS, SUMMARIES, Summary, facets_of
from core.explore.levels import MOST_LEVELS, Levels, levels_of
from core.explore.periods import Period
from core.explore.pivot import ShareOf
from core.explore.scatter import Trend
from core.figures import by_level, level_bars, one_column
from core.figures.mosaic import MOST_TILES, mosaic
from core.figures.over_time import MOST_LINES, over_time
from core.figures.panels import WIDTH
from core.figures.pivot_table import MOST_CELLS, MOST_COLUMNS, MOST_ROWS, pivot_table
from core.figures.scatter_plot import is_map, scatter
from core.figures.sentences import folding_sentence, off_the_log_sentence
from core.figures.style import Chart, nothing_to_draw
from core.phrases import counted, joined, listed, quoted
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
    "pivot": "Pivot",
}
SCALED = ("histogram", "density", "box", "violin", "qq", "scatter")
"""The kinds that place each value of a number along an axis."""
_MOST_BARS, _MOST_MARKS_OF_BARS = 25, 900
_FEW_VALUES = 5


@dataclass(frozen=True)
class Plot:
    """A chart ignores the options that it does not have."""

    kind: str
    column: str
    against: str | None = None
    as_levels: tuple[str, ...] = ()
    """Numeric columns whose values are classes."""
    bins: int | None = None
    log: bool = False
    """The number's axis, which in a scatter is x."""
    log_rows: bool = False
    """The axis of counts, shares or summaries."""
    smoothing: float = 1.0
    shaded: bool = False
    trend: Trend | None = None
    """By default LOWESS, but none on a map."""
    colour: str | None = None
    split: str | None = None
    log_against: bool = False
    """A scatter's y axis."""
    stacked: bool = True
    shares: bool = False
    share_of: ShareOf = "all"
    """In a pivot table."""
    value: str | None = None
    """The number that a pivot table sums up."""
    summary: Summary = "mean"
    period: Period | None = None
    width: int = WIDTH
    """About how many pixels its labels have."""


@dataclass(frozen=True)
class Roles:
    """What each column does in a chart."""

    numbers: tuple[str, ...] = ()
    levels: tuple[str, ...] = ()
    date: str | None = None
    colour: str | None = None
    takes_colour: bool = True
    """Whether `Plot.colour` counts. If not, the chart's own columns colour it."""


def offered(table: Table, column: str, against: str | None, as_levels: Collection[str] = ()) -> list[str]:
    """The best first."""
    numbers = _numbers(table, column, against, as_levels)
    time = ["time"] if [table.kinds[name] for name in (column, against) if name].count("datetime") == 1 else []
    if against is None:
        return ["histogram", "density", "box", "qq", "bar", "pie"] if numbers else [*time, "bar", *["pie"][len(time) :]]
    if not numbers:
        return ["mosaic", *time, "bar", "pivot"]
    return [*(["scatter"] if len(numbers) == 2 else time), "box", "violin", "density", "bar", "mosaic", "pivot"]


def roles_of(table: Table, plot: Plot) -> Roles:
    both = tuple(name for name in (plot.column, plot.against) if name is not None)
    numbers = _numbers(table, plot.column, plot.against, plot.as_levels)
    if plot.kind == "scatter":
        return Roles(both, colour=plot.colour)
    if plot.kind == "mosaic":
        return Roles(levels=both, colour=None if plot.colour in both else plot.colour)
    if plot.kind in ("pivot", "pie"):
        return Roles((plot.value,) if plot.value and plot.kind == "pivot" else (), both, takes_colour=False)
    date = next(name for name in both if table.kinds[name] == "datetime") if plot.kind == "time" else None
    number = () if plot.kind == "bar" and plot.against is None else tuple(numbers[:1])
    rest = tuple(name for name in both if name not in (*number, date))
    on_axis = 1 if plot.kind in ("box", "violin", "bar") else 0
    if rest[on_axis:]:
        return Roles(number, rest[:on_axis], date, rest[on_axis], takes_colour=False)
    if on_axis and not rest and plot.colour:
        return Roles(number, (plot.colour,))
    return Roles(number, rest, date, None if plot.colour in rest else plot.colour)


def usual_trend(plot: Plot) -> Trend:
    return "none" if is_map(plot.column, plot.against or "") else "lowess"


def can_stack(plot: Plot, roles: Roles) -> bool:
    """Whether the colours' heights add up to anything."""
    adds_up = plot.kind == "histogram" or (plot.kind == "bar" and (not roles.numbers or plot.summary == "sum"))
    return adds_up and roles.colour is not None


def draw(table: Table, plot: Plot) -> Chart:
    roles = roles_of(table, plot)
    axes = [name for name in (roles.date, *roles.numbers) if name]
    logs = zip(roles.numbers, (plot.log, plot.log_against), strict=False)
    logged = [name for name, log in logs if log and plot.kind in SCALED]
    used = {name: table.column(name) for name in (*axes, *roles.levels, roles.colour, plot.split) if name}
    rows = drawable(pd.DataFrame(used, copy=False), axes, logged)
    if len(rows.frame):
        chart = _drawn(rows, plot, roles)
        absent = f" Not shown: {counted(rows.absent, 'row')} without a value of {' or '.join(map(quoted, axes))}."
        left_out = (absent if rows.absent else "") + off_the_log_sentence(rows.not_positive, "row")
        chart = replace(chart, sentence=chart.sentence + left_out)
    elif rows.not_positive:
        chart = nothing_to_draw(f"No row is above zero in {listed(logged)}. Switch the log scale off.")
    else:
        chart = nothing_to_draw(f"No row here has a value of {listed(axes)}.")
    return replace(chart, title=_title(plot, roles))


def _drawn(rows: Drawable, plot: Plot, roles: Roles) -> Chart:
    frame, kind = rows.frame, plot.kind
    number = frame[roles.numbers[0]] if roles.numbers else None
    levels = _levels(frame, plot, roles)
    colour, split = (_classes(frame[name], plot) if name else None for name in (roles.colour, plot.split))
    shade = colour if kind == "scatter" and colour is not None and _is_continuous(colour) else None
    facets = facets_of(len(frame), colour if shade is None else None, split, rows.rules, _most_groups(kind, levels))
    shares, stacked = plot.shares and (number is None or kind == "histogram"), plot.stacked and can_stack(plot, roles)
    heights = {"shares": shares, "stacked": stacked}
    log_rows = plot.log_rows and not stacked

    if kind == "bar":
        chart = level_bars.bar(levels[0], facets, number, plot.summary, log=log_rows, **heights)
    elif kind == "pie":
        chart = level_bars.pie(levels[0], facets)
    elif kind == "mosaic":
        chart = mosaic(levels[0], levels[1], facets, plot.shaded, shares, plot.width)
    elif kind == "pivot":
        chart = pivot_table(levels[0], levels[1], facets, number, plot.summary, plot.share_of if shares else None)
    elif kind == "time":
        shares = shares and facets.colour is not None
        chart = over_time(frame[roles.date], facets, number, plot.summary, plot.period, shares=shares, log=log_rows)
    elif kind == "scatter":
        trend = plot.trend or usual_trend(plot)
        chart = scatter(number, frame[roles.numbers[1]], facets, shade, trend, plot.log, plot.log_against)
    elif kind == "histogram":
        chart = one_column.histogram(number, facets, plot.bins, log=plot.log, log_rows=log_rows, **heights)
    elif kind == "qq":
        chart = one_column.qq(number, facets, plot.log)
    elif kind == "density":
        chart = by_level.densities(number, facets, plot.log, plot.smoothing)
    else:
        smoothing = plot.smoothing if kind == "violin" else None
        chart = by_level.boxes(number, levels[0] if levels else None, facets, plot.log, smoothing, plot.width)
    return replace(chart, sentence=chart.sentence + folding_sentence(*levels, *reversed(facets.columns)))


def _levels(frame: pd.DataFrame, plot: Plot, roles: Roles) -> list[Levels]:
    """Bars and pivot tables have room for more of them, unless they are split."""
    roomy = {} if plot.split else {"bar": [_MOST_BARS], "pivot": [MOST_ROWS, MOST_COLUMNS]}
    limits = roomy.get(plot.kind, [MOST_LEVELS] * 2)
    return [
        levels_of(_classes(frame[name], plot), most, ranges=10 if plot.kind == "bar" else 5)
        for name, most in zip(roles.levels, limits, strict=False)
    ]


def _most_groups(kind: str, levels: list[Levels]) -> int:
    """How many colours times panels the chart has room for."""
    marks = {
        "box": by_level.MOST_BOXES,
        "violin": by_level.MOST_VIOLINS,
        "bar": _MOST_MARKS_OF_BARS,
        "mosaic": MOST_TILES,
        "pivot": MOST_CELLS,
        "time": MOST_LINES,
    }
    each = int(np.prod([len(own.used) for own in levels]))
    return min(marks[kind] // each, MOST_GROUPS) if kind in marks else MOST_GROUPS


def _classes(column: pd.Series, plot: Plot) -> pd.Series:
    """Numbers that stand for classes are folded as categories are, and not cut into ranges."""
    if column.name in plot.as_levels and column.dtype.kind == "f":
        return column.astype("category").cat.rename_categories(lambda value: str(float(value)).removesuffix(".0"))
    return column


def _is_continuous(column: pd.Series) -> bool:
    return column.dtype.kind == "f" and np.isfinite(pd.unique(column)).sum() > _FEW_VALUES


def _numbers(table: Table, column: str, against: str | None, as_levels: Collection[str]) -> list[str]:
    return [
        name
        for name in (column, against)
        if name is not None and table.kinds[name] == "numeric" and name not in as_levels
    ]


def _title(plot: Plot, roles: Roles) -> str:
    by = [*roles.levels, *filter(None, [roles.date])]
    if plot.kind == "scatter":
        title = f"{plot.against} against {plot.column}"
    elif plot.kind in SCALED:
        what = f"{roles.numbers[0]} against a normal distribution" if plot.kind == "qq" else roles.numbers[0]
        title = f"{what} by {by[0]}" if by else what if plot.kind == "qq" else f"Distribution of {what}"
    elif plot.kind == "mosaic":
        title = f"{plot.against} by {plot.column}"
    else:
        count = "Share of rows" if plot.kind == "pie" or (plot.shares and (roles.colour or not roles.date)) else "Rows"
        title = f"{f'{SUMMARIES[plot.summary]} of {roles.numbers[0]}' if roles.numbers else count} by {joined(by)}"
    title += f", coloured by {roles.colour}" if roles.colour else ""
    return title + (f", split by {plot.split}" if plot.split else "")

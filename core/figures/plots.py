"""Which charts suit some columns, and drawing the chosen one."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from core.explore.drawable import Drawable, drawable
from core.explore.facets import MOST_GROUPS, facets_of
from core.explore.level_order import by_name, by_value
from core.explore.levels import MOST_LEVELS, Levels, levels_of
from core.figures import by_level, level_bars, one_column
from core.figures.mosaic import MOST_HATCHED, MOST_TILES, mosaic
from core.figures.over_time import MOST_LINES, over_time
from core.figures.panels import WIDTH
from core.figures.pivot_table import MOST_CELLS, MOST_COLUMNS, MOST_ROWS, pivot_table
from core.figures.plot_roles import (
    SCALED,
    SORTED,
    Plot,
    Roles,
    can_stack,
    numbers_among,
    roles_of,
    title_of,
    usual_sort,
    usual_trend,
)
from core.figures.scatter_plot import scatter
from core.figures.sentences import folding_sentence, off_the_log_sentence
from core.figures.style import Chart, nothing_to_draw
from core.phrases import counted, listed, quoted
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
_MOST_BARS, _MOST_MARKS_OF_BARS = 25, 900
_MOST_CATEGORIES = 40
_FEW_VALUES = 5


def offered(table: Table, column: str, against: str | None, as_levels: Collection[str] = ()) -> list[str]:
    """The best first."""
    numbers = numbers_among(table, column, against, as_levels)
    time = ["time"] if [table.kinds[name] for name in (column, against) if name].count("datetime") == 1 else []
    if against is None:
        return ["histogram", "density", "box", "qq", "bar", "pie"] if numbers else [*time, "bar", *["pie"][len(time) :]]
    if not numbers:
        return ["mosaic", *time, "bar", "pivot"]
    return [*(["scatter"] if len(numbers) == 2 else time), "box", "violin", "density", "bar", "mosaic", "pivot"]


def draw(table: Table, plot: Plot) -> Chart:
    roles = roles_of(table, plot)
    axes = [name for name in (roles.date, *roles.numbers) if name]
    logs = zip(roles.numbers, (plot.log, plot.log_against), strict=False)
    logged = [name for name, log in logs if log and plot.kind in SCALED]
    used = {name: table.column(name) for name in (*axes, *roles.levels, roles.colour, plot.split) if name}
    rows = drawable(pd.DataFrame(used, copy=False), axes, logged)
    if len(rows.frame):
        chart = _drawn(rows, replace(plot, sort=plot.sort or usual_sort(table, roles)), roles)
        absent = f" Not shown: {counted(rows.absent, 'row')} without a value of {' or '.join(map(quoted, axes))}."
        left_out = (absent if rows.absent else "") + off_the_log_sentence(rows.not_positive, "row")
        chart = replace(chart, sentence=chart.sentence + left_out)
    elif rows.not_positive:
        chart = nothing_to_draw(f"No row is above zero in {listed(logged)}. Switch the log scale off.")
    else:
        chart = nothing_to_draw(f"No row here has a value of {listed(axes)}.")
    return replace(chart, title=title_of(plot, roles))


def _drawn(rows: Drawable, plot: Plot, roles: Roles) -> Chart:
    frame, kind = rows.frame, plot.kind
    number = frame[roles.numbers[0]] if roles.numbers else None
    levels = _levels(frame, plot, roles)
    colour, split = (_classes(frame[name], plot) if name else None for name in (roles.colour, plot.split))
    shade = colour if kind == "scatter" and colour is not None and _is_continuous(colour) else None
    room = _most_groups(kind, levels), MOST_HATCHED if kind == "mosaic" else MOST_LEVELS
    facets = facets_of(len(frame), colour if shade is None else None, split, rows.rules, *room)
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
    return replace(chart, sentence=chart.sentence + folding_sentence(levels, facets))


def _levels(frame: pd.DataFrame, plot: Plot, roles: Roles) -> list[Levels]:
    """A chart that is not split has room for more of them, and one that is not coloured either for more still."""
    roomy = {} if plot.split else {"bar": [_MOST_BARS], "pivot": [MOST_ROWS, MOST_COLUMNS]}
    limits = roomy.get(plot.kind, [MOST_LEVELS] * 2)
    columns, ranges = [_classes(frame[name], plot) for name in roles.levels], 10 if plot.kind == "bar" else 5
    if plot.kind not in SORTED or not columns:
        return [levels_of(column, most, ranges) for column, most in zip(columns, limits, strict=False)]
    wide = columns[0].dtype == "category" and not (plot.split or roles.colour) and plot.width >= WIDTH
    levels = levels_of(columns[0], _MOST_CATEGORIES if wide else limits[0], ranges)
    if plot.sort == "name":
        return [by_name(levels)]
    number = frame[roles.numbers[0]] if roles.numbers else None
    return [by_value(levels, number, plot.summary if plot.kind == "bar" else "median")]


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

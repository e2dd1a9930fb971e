"""The options of each kind of chart."""

from dataclasses import replace
from typing import Any

from core.explore.facets import SUMMARIES
from core.explore.opening import opening_value
from core.explore.scatter import Trend
from core.figures.plot_roles import SCALED, SORTED, Roles, can_stack, roles_of, usual_sort, usual_trend
from core.figures.plots import Plot
from core.table.table import Table
from ui.components.widgets import kept, pick, toggle
from ui.state.work import view

_TRENDS: dict[Trend, str] = {"lowess": "LOWESS", "linear": "Linear", "none": "No trend"}
_PERIODS = {"": "Automatic"} | {name: f"By {name}" for name in ("hour", "day", "week", "month", "year")}
_COUNTS = {"count": "Count", "all": "Share of all", "row": "Share of row", "column": "Share of column"}
_UNLABELLED: dict[str, Any] = {"label_visibility": "collapsed"}


def choices_for(plot: Plot) -> dict[str, object]:
    """The values that make the options show this plot."""
    cells = plot.summary if plot.value else plot.share_of if plot.shares else "count"
    logs = {f"plot:log:{name}": plot.log for name in (plot.column, plot.against) if name}
    logs |= {f"plot:log:{plot.against}": plot.log_against} if plot.kind == "scatter" else {}
    same = ("bins", "log_rows", "smoothing", "shaded", "stacked", "shares", "summary", "value")
    return {
        **{f"plot:{name}": getattr(plot, name) for name in same},
        **logs,
        f"plot:trend:{usual_trend(plot)}": plot.trend or usual_trend(plot),
        "plot:period": plot.period or "",
        "plot:cells": cells,
        **{f"plot:sort:{name}": plot.sort for name in (plot.column, plot.against, plot.colour) if name},
    }


def with_options(table: Table, plot: Plot, target: str | None) -> Plot:
    """Draws the options that this chart has, and returns the plot with their values."""
    roles = roles_of(table, plot)
    if plot.kind == "pivot":
        return _pivot(table, plot, target)
    if plot.kind == "scatter":
        return _scatter(plot)
    if plot.kind == "mosaic":
        plot = replace(plot, shares=toggle("Shares", "plot:shares", help="Writes shares on the tiles, and not counts."))
        why = "Blue tiles have more rows than independence would give, and orange ones fewer."
        return plot if roles.colour else replace(plot, shaded=toggle("Shade by residuals", "plot:shaded", help=why))
    if plot.kind == "histogram":
        bins = kept("plot:bins", None).optional_number("Bins", 1, 500, none="Bins", whole=True, width=70, **_UNLABELLED)
        plot = replace(plot, bins=bins)
    if plot.kind in ("density", "violin"):
        widths = {factor: f"Smoothing {factor:g}×" for factor in (0.25, 0.5, 1.0, 2.0, 4.0)}
        plot = replace(plot, smoothing=_one_of("Smoothing", widths, "plot:smoothing", 1.0, 170))
    if plot.kind == "time":
        plot = replace(plot, period=_one_of("Period", _PERIODS, "plot:period", "", 130) or None)
    if plot.kind in SORTED and roles.levels:
        value = "median" if plot.kind != "bar" else "value" if roles.numbers else "rows"
        orders = {"name": "Sort by name", "value": f"Sort by {value}"}
        sort = _one_of("Sort", orders, f"plot:sort:{roles.levels[0]}", usual_sort(table, roles), 155)
        plot = replace(plot, sort=sort)
    if plot.kind in SCALED:
        plot = replace(plot, log=toggle("Log scale", f"plot:log:{roles.numbers[0]}"))
    return _heights(plot, roles) if plot.kind in ("histogram", "bar", "time") else plot


def _heights(plot: Plot, roles: Roles) -> Plot:
    counts = plot.kind == "histogram" or not roles.numbers
    if not counts:
        plot = replace(plot, summary=_one_of("Summary", SUMMARIES, "plot:summary", "mean", 120))
    if counts and (roles.colour or (plot.split and plot.kind != "time")):
        plot = replace(plot, shares=toggle("Shares", "plot:shares"))
    if can_stack(plot, roles) and toggle("Stacked", "plot:stacked", True):
        return plot  # on a log axis, the parts of a stack would not be in proportion
    return replace(plot, stacked=False, log_rows=toggle("Log counts" if counts else "Log scale", "plot:log_rows"))


def _scatter(plot: Plot) -> Plot:
    usual = usual_trend(plot)
    trend = _one_of("Trend", _TRENDS, f"plot:trend:{usual}", usual, 130)
    log, log_against = toggle("Log x", f"plot:log:{plot.column}"), toggle("Log y", f"plot:log:{plot.against}")
    return replace(plot, trend=trend, log=log, log_against=log_against)


def _pivot(table: Table, plot: Plot, target: str | None) -> Plot:
    numbers = table.names("numeric")
    summaries = {key: f"{name} of" for key, name in SUMMARIES.items() if numbers}
    cells = _one_of("Cells", _COUNTS | summaries, "plot:cells", "count", 165)
    if cells in _COUNTS:
        return plot if cells == "count" else replace(plot, shares=True, share_of=cells)
    likeliest = view(
        opening_value, table, (target, kept("plot:colour", None).value, plot.column, plot.against, plot.split)
    )
    return replace(plot, summary=cells, value=pick("Value", numbers, "plot:value", likeliest, width=200, **_UNLABELLED))


def _one_of(label: str, options: dict[Any, str], key: str, default: Any, width: int) -> Any:
    """Its options say what it is, so it needs no label above it."""
    return pick(label, list(options), key, default, format_func=options.__getitem__, width=width, **_UNLABELLED)

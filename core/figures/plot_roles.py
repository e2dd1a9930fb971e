"""The choices that make a plot, and what each of its columns does in it."""

from collections.abc import Collection
from dataclasses import dataclass

from core.explore.facets import SUMMARIES, Summary
from core.explore.level_order import Sort, usual_order
from core.explore.periods import Period
from core.explore.pivot import ShareOf
from core.explore.scatter import Trend
from core.figures.panels import WIDTH
from core.figures.scatter_plot import is_map
from core.phrases import joined
from core.table.table import Table

SCALED = ("histogram", "density", "box", "violin", "qq", "scatter")
"""The kinds that place each value of a number along an axis."""
SORTED = ("box", "violin", "bar")
"""The kinds that line up a column's levels along an axis."""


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
    sort: Sort | None = None
    """By default, as suits the levels."""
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


def roles_of(table: Table, plot: Plot) -> Roles:
    both = tuple(name for name in (plot.column, plot.against) if name is not None)
    numbers = numbers_among(table, plot.column, plot.against, plot.as_levels)
    if plot.kind == "scatter":
        return Roles(both, colour=plot.colour)
    if plot.kind == "mosaic":
        return Roles(levels=both, colour=None if plot.colour in both else plot.colour)
    if plot.kind in ("pivot", "pie"):
        return Roles((plot.value,) if plot.value and plot.kind == "pivot" else (), both, takes_colour=False)
    date = next(name for name in both if table.kinds[name] == "datetime") if plot.kind == "time" else None
    number = () if plot.kind == "bar" and plot.against is None else tuple(numbers[:1])
    rest = tuple(name for name in both if name not in (*number, date))
    on_axis = 1 if plot.kind in SORTED else 0
    if rest[on_axis:]:
        return Roles(number, rest[:on_axis], date, rest[on_axis], takes_colour=False)
    if on_axis and not rest and plot.colour:
        return Roles(number, (plot.colour,))
    return Roles(number, rest, date, None if plot.colour in rest else plot.colour)


def usual_trend(plot: Plot) -> Trend:
    return "none" if is_map(plot.column, plot.against or "") else "lowess"


def usual_sort(table: Table, roles: Roles) -> Sort:
    return usual_order(table.column(roles.levels[0])) if roles.levels else "name"


def can_stack(plot: Plot, roles: Roles) -> bool:
    """Whether the colours' heights add up to anything."""
    adds_up = plot.kind == "histogram" or (plot.kind == "bar" and (not roles.numbers or plot.summary == "sum"))
    return adds_up and roles.colour is not None


def numbers_among(table: Table, column: str, against: str | None, as_levels: Collection[str]) -> list[str]:
    return [
        name
        for name in (column, against)
        if name is not None and table.kinds[name] == "numeric" and name not in as_levels
    ]


def title_of(plot: Plot, roles: Roles) -> str:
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
    title += f", {'hatched' if plot.kind == 'mosaic' else 'coloured'} by {roles.colour}" if roles.colour else ""
    return title + (f", split by {plot.split}" if plot.split else "")

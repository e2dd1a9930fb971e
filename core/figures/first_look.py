"""The small chart of each fact of the first look."""

from collections.abc import Collection

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from core.explore import distribution
from core.explore.association import measured
from core.explore.contingency import contingency
from core.explore.difference import difference
from core.explore.levels import Levels, levels_of
from core.explore.links import Measured
from core.explore.oddities import Fact
from core.explore.scatter import Pairs
from core.figures.lettering import text, texts, ticks
from core.figures.one_column import histogram_trace
from core.figures.palette import BLUE, ORANGE, RED, level_colours
from core.figures.shapes import bars
from core.figures.style import Chart, blank, small
from core.figures.two_numbers import grid_trace
from core.phrases import figure, percent
from core.table.table import Table

_TITLES = {
    "target": "{1} and {0}",
    "link": "{0} and {1}",
    "twins": "Near duplicates: {0} and {1}",
    "gaps": "The emptiest columns",
    "code": "A likely code in {0}",
    "far": "Far values in {0}",
    "skew": "A long tail in {0}",
    "dominant": "One value dominates {0}",
}
_HEIGHT, _MOST_BARS, _MOST_POINTS, _NAME = 130, 5, 1000, 18


def small_chart(table: Table, fact: Fact, as_levels: Collection[str]) -> Chart:
    """Of all the rows of the table that the fact was measured on."""
    first = table.frame[fact.columns[0]]
    if fact.kind == "gaps":
        drawn = _shares(1 - table.frame[list(fact.columns)].count() / table.rows, ORANGE)
    elif fact.kind == "dominant":
        counts = first.value_counts()
        shares = counts[counts > 0].head(_MOST_BARS) / counts.sum()
        drawn = _shares(shares.rename(figure) if first.dtype.kind == "f" else shares, BLUE)
    elif len(fact.columns) == 1:
        drawn = _histogram(first, fact.odd)
    else:
        drawn = _pair(table, fact.columns[0], fact.columns[1], as_levels)
    drawn.update_layout(height=_HEIGHT, margin={"l": 0, "r": 6, "t": 4, "b": 0}, dragmode=False)
    small_print = {"tickfont_size": 11, "title_font_size": 11, "title_standoff": 8, "fixedrange": True}
    drawn.update_xaxes(**small_print).update_yaxes(**small_print)
    return Chart(drawn, fact.sentence, title=_TITLES[fact.kind].format(*fact.columns))


def _shares(shares: pd.Series, colour: str) -> go.Figure:
    drawn = bars(list(shares.index), shares, "Share of the rows", colour=colour, labels=list(map(percent, shares)))
    drawn.update_traces(width=min(0.85, 0.3 * len(shares)), textfont_size=11, constraintext="none")
    drawn.update_xaxes(range=[0, 1], tickformat=".0%", dtick=0.5)
    return drawn.update_yaxes(**ticks(shares.index, _NAME, lines=1), autorange=False, range=[len(shares) - 0.5, -0.5])


def _histogram(column: pd.Series, odd: tuple[float, float] | None) -> go.Figure:
    """The odd values are marked, since the bar of a few rows is too low to see."""
    values = distribution.finite(column)
    is_odd = (odd[0] <= values) & (values <= odd[1]) if odd else np.zeros(len(values), dtype=bool)
    drawn = blank(str(column.name), "Rows").add_trace(histogram_trace(distribution.histogram(values[~is_odd], 30)))
    if odd:
        at, rows = np.unique(values[is_odd], return_counts=True)
        marker, hover = {"color": RED, "size": 9}, "%{x:,.5~g}: %{y:,} rows<extra></extra>"
        stems = {"array": rows * 0, "arrayminus": rows, "symmetric": False, "width": 0, "color": RED}
        drawn.add_scatter(x=at, y=rows, mode="markers", marker=marker, error_y=stems, hovertemplate=hover)
    return drawn


def _pair(table: Table, one: str, other: str, as_levels: Collection[str]) -> go.Figure:
    a, b = (_values(table, name, as_levels) for name in (one, other))
    axis = {name: "date" if table.kinds[name] == "datetime" else "linear" for name in (one, other)}
    if isinstance(a, Levels):
        if isinstance(b, Levels):
            return _stacked(table.frame[one], table.frame[other])
        return _means(b, other, a).update_xaxes(type=axis[other])
    if isinstance(b, Levels):
        return _means(a, one, b).update_xaxes(type=axis[one])
    return _cloud(Pairs.of(a, b), one, other).update_xaxes(type=axis[one]).update_yaxes(type=axis[other])


def _values(table: Table, name: str, as_levels: Collection[str]) -> Measured:
    """Dates in the milliseconds that Plotly's date axes take."""
    if table.kinds[name] != "datetime":
        return measured(table, name, as_levels)
    moments = table.frame[name].to_numpy().astype("M8[ms]")
    return np.where(np.isnat(moments), np.nan, moments.view("int64"))


def _cloud(pairs: Pairs, across: str, up: str) -> go.Figure:
    drawn = blank(across).update_yaxes(title=text(up, _NAME))
    if len(pairs.x) > _MOST_POINTS:
        return drawn.add_trace(grid_trace(pairs.grid(50, 25), False))
    marker = {"color": BLUE, "size": 4, "opacity": 0.6}
    return drawn.add_scatter(x=small(pairs.x), y=small(pairs.y), mode="markers", marker=marker, hoverinfo="x+y")


def _means(values: np.ndarray, name: str, levels: Levels) -> go.Figure:
    """Of many levels, those that account for most of the link."""
    found = difference(values, levels)
    weights = found.rows * (found.means - np.average(found.means, weights=found.rows)) ** 2
    means = pd.Series(found.means, found.names).iloc[np.argsort(-weights, kind="stable")[:_MOST_BARS]]
    means = means.sort_values(ascending=False)
    some = f", {len(means)} of {len(found.names):,} levels" if len(means) < len(found.names) else ""
    drawn = blank().update_xaxes(title=f"Mean {text(name, _NAME)}{some}", showgrid=True, zeroline=False)
    drawn.add_scatter(
        x=means.to_numpy(),
        y=np.arange(len(means)),
        mode="markers",
        marker={"color": BLUE, "size": 10},
        hovertext=texts(means.index),
        hovertemplate="%{hovertext}: %{x}<extra></extra>",
    )
    return drawn.update_yaxes(ticks(means.index, _NAME, lines=1), showgrid=True, range=[len(means) - 0.5, -0.5])


def _stacked(across: pd.Series, within: pd.Series) -> go.Figure:
    parts = levels_of(within, _MOST_BARS)
    found, palette = contingency(levels_of(across, _MOST_BARS), parts), level_colours(levels_of(within))
    shares, drawn = found.counts / found.counts.sum(axis=1, keepdims=True), blank(f"Share of {within.name}")
    for name, share in zip(found.within, shares.T, strict=True):
        drawn.add_bar(
            x=share,
            y=np.arange(len(share)),
            orientation="h",
            marker_color=(level_colours(parts) | palette)[name],
            text=[text(name, _NAME) if each > 0.15 else "" for each in share],
            textposition="inside",
            insidetextanchor="middle",
            textangle=0,
            hovertext=[f"{each} and {text(name)}" for each in texts(found.across)],
            hovertemplate="%{hovertext}: %{x:.1~%}<extra></extra>",
        )
    drawn.update_layout(barmode="stack").update_xaxes(tickformat=".0%", range=[0, 1])
    return drawn.update_yaxes(**ticks(found.across, _NAME, lines=1), autorange="reversed")

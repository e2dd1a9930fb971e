"""How one number is spread: histograms and Q-Q plots. Its values are all finite, and on a log scale positive."""

from itertools import pairwise

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from core.explore import distribution
from core.explore.distribution import QQ_POINTS, Histogram
from core.explore.drawable import scaled, unscaled
from core.explore.facets import Facets
from core.explore.row_rule import RowRule
from core.figures.palette import BLUE, GUIDE
from core.figures.panels import Panels, number_axis, sent
from core.figures.sentences import differences_sentence, spread_sentence
from core.figures.style import Chart, small

MOST_BARS = 2400
MOST_QQ_POINTS = 4000
_BIN = "%{customdata[0]:,.6~r} to %{customdata[1]:,.6~r}"


def histogram_trace(found: Histogram, colour: str = BLUE) -> go.Bar:
    bins = _bins(found.edges[:-1], found.edges[1:])
    return go.Bar(**bins, y=found.counts, marker_color=colour, hovertemplate=_BIN + ": %{y:,} rows<extra></extra>")


def _bins(starts: np.ndarray, ends: np.ndarray, log: bool = False) -> dict[str, np.ndarray]:
    """Even on a log axis, Plotly takes a bar's middle and width in the column's units."""
    low, high = scaled(starts, log), scaled(ends, log)
    left, right = unscaled(low + (high - low) * 0.02, log), unscaled(high - (high - low) * 0.02, log)
    return {"x": sent((left + right) / 2, log), "width": right - left, "customdata": np.column_stack([starts, ends])}


def histogram(
    column: pd.Series, facets: Facets, bins: int | None, *, log: bool, log_rows: bool, stacked: bool, shares: bool
) -> Chart:
    """Stacked colours share out a bin. Otherwise a share is of the rows of its colour and panel."""
    name, values, most = str(column.name), column.to_numpy(), MOST_BARS // len(facets.groups)
    edges = distribution.bin_edges(values, bins, log)
    if crowded := len(edges) - 1 > most:
        edges = distribution.bin_edges(values, most, log)
    counts = facets.counts(np.searchsorted(edges[1:-1], values, side="right"), len(edges) - 1)
    heights = facets.shares(counts, among_colours=stacked) if shares else counts
    rules = [
        RowRule(name, low=low, high=high, ends="both" if high == edges[-1] else "left")
        for low, high in pairwise(edges.tolist())
    ]
    panels = Panels(facets)
    # Where colours overlap, the smaller ones go in front.
    for group in sorted(facets.groups, key=lambda group: 0 if stacked else -counts[group.code].sum()):
        filled = np.flatnonzero(counts[group.code])
        bars = go.Bar(
            **_bins(edges[filled], edges[filled + 1], log),
            **panels.named(group),
            y=heights[group.code, filled],
            marker={"color": panels.colour(group), "opacity": 0.6 if facets.colour and not stacked else 1},
            hovertemplate=_BIN + (": %{y:.1%}" if shares else ": %{y:,} rows"),
        )
        panels.add(bars, group.panel, rules=[(*group.rules, rules[at]) for at in filled])
    measures = {"rows": counts, "share": heights} if shares else {"rows": counts}
    parts = [
        (group, {"from": edges[:-1], "to": edges[1:], **{key: each[group.code] for key, each in measures.items()}})
        for group in facets.groups
    ]
    whole = "the bin" if stacked else "the colour"
    title = f"Share of {whole if facets.colour else 'the rows'}" if shares else "Rows"
    y = number_axis(title, log_rows, tickformat="~%" if shares else None)
    drawn = panels.figure(number_axis(name, log), y, barmode="stack" if stacked else "overlay")
    sentence = spread_sentence(column) + differences_sentence(column, facets, log)
    sentence += f" So many colours and panels leave room for {most} bins." if crowded and bins else ""
    return panels.chart(drawn, sentence, facets.table(parts))


def qq(column: pd.Series, facets: Facets | None = None, log: bool = False) -> Chart:
    name, facets = str(column.name), facets or Facets(len(column))
    panels, parts = Panels(facets), []
    for group, values in facets.parts(column.to_numpy()).items():
        found = distribution.qq(values, min(QQ_POINTS, MOST_QQ_POINTS // len(facets.groups)), log)
        ends, colour = found.normal[[0, -1]], panels.colour(group)
        line = go.Scatter(
            x=ends,
            y=unscaled(found.intercept + found.slope * ends, log),
            mode="lines",
            line=GUIDE | ({"color": colour} if facets.colour else {}),
            hoverinfo="skip",
            **panels.named(group, legend=False),
        )
        points = go.Scatter(
            x=small(found.normal),
            y=sent(found.sample, log),
            mode="markers",
            marker={"color": colour, "size": 6},
            **panels.named(group),
        )
        rules = [(*group.rules, RowRule(name, low=value, high=value)) for value in found.sample.tolist()]
        panels.add(line, group.panel)
        panels.add(points, group.panel, rules=rules)
        parts.append((group, {"normal quantile": found.normal, "value": found.sample}))
    across = "Quantile of a normal distribution" if panels.across < 3 else "Normal quantile"
    sentence = (
        f"{'Log-normal' if log else 'Normal'} values would follow the dashed line, which runs through the quartiles. "
        f"{spread_sentence(column)}{differences_sentence(column, facets, log)}"
    )
    drawn = panels.figure(number_axis(across), number_axis(name, log))
    return panels.chart(drawn, sentence, facets.table(parts), (None, name))

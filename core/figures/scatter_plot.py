"""One number against another, coloured and split: points while they are few, and a grid when they are many."""

import math
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.colors import sample_colorscale

from core.explore.drawable import scaled, unscaled
from core.explore.facets import Facets, Group, unused
from core.explore.links import correlation
from core.explore.scatter import LOWESS_BINS, MOST_POINTS, Grid, Pairs, Trend
from core.explore.thinning import thinned
from core.figures.lettering import text
from core.figures.palette import GREY, RED, level_colours
from core.figures.panels import Panels, number_axis, sent
from core.figures.sentences import as_drawn, on_scale, range_sentence
from core.figures.style import Chart, small
from core.figures.two_numbers import count_scale, grid_numbers, powers_of
from core.phrases import counted, figure, p_value, quoted

_MOST_TREND_POINTS = 2400
_FEWEST_FOR_R = 10
_TAIL = 0.02
_SHADES = sample_colorscale("Viridis", list(np.linspace(0.12, 1, 9)))  # its darkest end is lost on a dark page
_Parts = list[tuple[Group, pd.DataFrame]]


@dataclass(frozen=True)
class _Axes:
    x: pd.Series
    y: pd.Series
    log_x: bool
    log_y: bool


def is_map(x: str, y: str) -> bool:
    """Whether the columns are named as longitude and latitude."""
    words = [set(re.findall("[A-Z]?[a-z]+|[A-Z]+", name)) for name in (x, y)]
    names = {"longitude", "lon", "long", "lng"}, {"latitude", "lat"}
    return all(known & {word.lower() for word in own} for known, own in zip(names, words, strict=True))


def scatter(
    x: pd.Series, y: pd.Series, facets: Facets, shade: pd.Series | None, trend: Trend, log_x: bool, log_y: bool
) -> Chart:
    """`shade` is a number that colours on a continuous scale."""
    axes, pairs = _Axes(x, y, log_x, log_y), Pairs(scaled(x.to_numpy(), log_x), scaled(y.to_numpy(), log_y))
    panels, many = Panels(facets, 420), len(x) > MOST_POINTS
    parts, scale = _grids(panels, axes, pairs, shade) if many else _points(panels, axes, shade)
    xs, ys = facets.parts(pairs.x), facets.parts(pairs.y)
    groups = {group: Pairs(xs[group], ys[group]) for group in facets.groups}
    for group, own in groups.items():
        if line := own.trend(trend, sliced=many):
            across, up = thinned(*line, _MOST_TREND_POINTS // len(groups))
            curve = go.Scatter(
                x=sent(unscaled(across, log_x), log_x),
                y=sent(unscaled(up, log_y), log_y),
                mode="lines",
                line={"color": panels.colour(group) if facets.colour else RED, "width": 2 if facets.columns else 3},
                hoverinfo="skip",
                **panels.named(group, legend=False),
            )
            panels.add(curve, group.panel)

    up_axis = number_axis(y.name, log_y)
    if mapped := is_map(str(x.name), str(y.name)) and not (log_x or log_y) and y.abs().max() < 85:
        up_axis |= {"scaleanchor": "x", "scaleratio": 1 / math.cos(math.radians(y.median()))}
    drawn = panels.figure(number_axis(x.name, log_x), up_axis, coloraxis=scale)
    within = [(group, own.correlation) for group, own in groups.items() if len(own.x) >= _FEWEST_FOR_R]
    sentence = _correlation_sentence(axes, pairs) + range_sentence("r", facets, within if facets.columns else [])
    if mapped:
        sentence = f"The map has {counted(len(x), 'row')}, and is to scale around its middle."
    sentence += _colour_sentence(facets, shade, scale, many)
    if shade is not None:
        sentence += _shade_sentence(axes, pairs, shade)
    if trend == "lowess" and pairs.steps:
        sentence += f" The trend joins the means at each of the few values of {quoted(x.name)}."
    elif trend == "lowess" and many:
        sentence += f" The trend follows the means of {LOWESS_BINS} equal slices of the rows."
    numbers = (facets.panels if many else facets).table(parts)
    return panels.chart(drawn, sentence, numbers, (str(x.name), str(y.name)))


def _points(panels: Panels, axes: _Axes, shade: pd.Series | None) -> tuple[_Parts, dict[str, Any]]:
    columns = {str(each.name): each.to_numpy() for each in (axes.x, axes.y, shade) if each is not None}
    shades, parts = None if shade is None else shade.to_numpy(), []

    def add(group: Group, rows: np.ndarray, colour: Any, hover: str = "", **more: Any) -> None:
        points = go.Scatter(
            x=sent(axes.x.to_numpy()[rows], axes.log_x),
            y=sent(axes.y.to_numpy()[rows], axes.log_y),
            mode="markers",
            marker={"color": colour, "size": 7 if len(axes.x) * panels.across < 2000 else 5, "opacity": 0.7} | more,
            hovertemplate="%{x:,.7~r}, %{y:,.7~r}" + hover,
            **panels.named(group),
        )
        panels.add(points, group.panel, rows=axes.x.index.to_numpy()[rows])

    for group, rows in panels.facets.parts(np.arange(len(axes.x))).items():
        parts.append((group, pd.DataFrame({name: values[rows] for name, values in columns.items()})))
        if shades is None:
            add(group, rows, panels.colour(group))
            continue
        known = np.isfinite(shades[rows])
        if not known.all():
            add(group, rows[~known], GREY)
        add(
            group,
            rows[known],
            small(shades[rows[known]]),
            ": %{marker.color:,.6~r}",
            coloraxis="coloraxis",
            opacity=0.85,
        )
    return parts, {} if shade is None else _shade_scale(shade.to_numpy(), str(shade.name))


def _grids(panels: Panels, axes: _Axes, pairs: Pairs, shade: pd.Series | None) -> tuple[_Parts, dict[str, Any]]:
    """A cell takes the colour of its count, of its mean of the shade, or of its commonest level."""
    facets, colour, finer = panels.facets, panels.facets.colour, min(1, 1.2 / math.sqrt(panels.count))
    cells, x_edges, y_edges = pairs.cells(int(90 * finer), int(60 * finer))
    edges, shape = (unscaled(x_edges, axes.log_x), unscaled(y_edges, axes.log_y)), (len(y_edges) - 1, len(x_edges) - 1)
    by_colour = facets.counts(cells, math.prod(shape)).reshape(*facets.shape, *shape)
    counts = by_colour.sum(axis=1)
    if shade is not None:
        known = np.where(np.isfinite(shade), shade, np.nan)
        z = facets.summaries(cells, math.prod(shape), known, "mean").reshape(counts.shape)
        scale, heading, hover = _shade_scale(z, f"Mean {shade.name}"), f"mean {shade.name}", ", mean %{z:,.6~r}"
    elif colour:
        z, palette = np.where(counts, by_colour.argmax(axis=1), np.nan), level_colours(colour)
        steps = [
            [(at + end) / len(colour.names), palette[name]] for at, name in enumerate(colour.names) for end in (0, 1)
        ]
        scale = {"colorscale": steps, "cmin": -0.5, "cmax": len(colour.names) - 0.5, "showscale": False}
        heading, hover = f"commonest {colour.column}", ""
        for group in {group.colour: group for group in facets.groups}.values():  # a heat map has no legend of its own
            key = {"color": panels.colour(group), "symbol": "square"}
            panels.add(go.Scatter(x=[None], y=[None], mode="markers", marker=key, **panels.named(group)), 0)
    else:
        z, scale, heading, hover = powers_of(counts), count_scale(counts), "", ""

    parts, place = [], {"x": sent(edges[0], axes.log_x), "y": sent(edges[1], axes.log_y), "hoverongaps": False}
    for panel in facets.panels.groups:
        rows, values = counts[panel.code], z[panel.code]
        if (unknown := (rows > 0) & np.isnan(values)).any():
            grey = {"colorscale": [[0, GREY], [1, GREY]], "showscale": False, "hoverinfo": "skip"}
            panels.add(go.Heatmap(z=np.where(unknown, 1, np.nan).astype(np.float32), **grey, **place), panel.panel)
        told = f"%{{x:,.5~r}}, %{{y:,.5~r}}: %{{customdata:,}} rows{hover}<extra></extra>"
        heat = go.Heatmap(z=small(values), customdata=rows, coloraxis="coloraxis", hovertemplate=told, **place)
        panels.add(heat, panel.panel)
        numbers, found = grid_numbers(Grid(*edges, rows), (str(axes.x.name), str(axes.y.name))), values[rows > 0]
        if heading:
            numbers[unused(heading, numbers)] = np.array(colour.names)[found.astype(int)] if colour else found
        parts.append((panel, numbers))
    return parts, scale


def _shade_scale(values: np.ndarray, title: str) -> dict[str, Any]:
    """Ends short of the extremes, which would leave all other values one colour."""
    known = values[np.isfinite(values)]
    low, high = np.quantile(known, [_TAIL, 1 - _TAIL])
    low, high = (low, high) if low < high else (known.min(), known.max())
    bar = {"title": {"text": text(title, 40), "side": "right"}, "thickness": 12}
    return {"colorscale": _SHADES, "cmin": float(low), "cmax": float(high), "colorbar": bar}


def _correlation_sentence(axes: _Axes, pairs: Pairs) -> str:
    r, rows = pairs.correlation, counted(len(pairs.x), "row")
    if np.isnan(r):
        return f"One of the two columns does not vary in the {rows} that have both."
    found = correlation(pairs)
    words = f"a {found.size} {'positive' if r > 0 else 'negative'} correlation"
    names = f"{on_scale(axes.x, axes.log_x)} and {on_scale(axes.y, axes.log_y)}"
    return (
        f"{names[0].upper()}{names[1:]} have {words if found.is_real else 'no correlation beyond chance'} "
        f"(r = {r:.3f}, {p_value(found.p)}, {rows})."
    )


def _shade_sentence(axes: _Axes, pairs: Pairs, shade: pd.Series) -> str:
    across, up = (Pairs.of(places, shade.to_numpy()).correlation for places in (pairs.x, pairs.y))
    if np.isnan(across + up):
        return ""
    x, y = on_scale(axes.x, axes.log_x), on_scale(axes.y, axes.log_y)
    return f" It has r = {across:.3f} with {x} and {up:.3f} with {y}."


def _colour_sentence(facets: Facets, shade: pd.Series | None, scale: dict[str, Any], many: bool) -> str:
    if shade is not None:
        what = f"each cell's mean of {quoted(shade.name)}" if many else quoted(shade.name)
        grey = "" if np.isfinite(shade).all() else ", and grey where it has no value"
        return (
            f" The colour is {what}, from purple at {figure(scale['cmin'])} or less to yellow at "
            f"{figure(scale['cmax'])} or more{grey}."
        )
    if not many:
        return ""
    if facets.colour:
        return f" Each cell has the colour of its commonest level of {as_drawn(facets.colour)}."
    return " Each cell counts the rows in it."

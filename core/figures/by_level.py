"""A number within each level of another column: boxes, violins and densities."""

from collections.abc import Mapping
from dataclasses import asdict

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from core.explore import distribution
from core.explore.difference import difference
from core.explore.distribution import Box, Density, finite
from core.explore.levels import Levels
from core.explore.links import eta
from core.explore.thinning import thinned
from core.figures.one_column import as_drawn, chance_sentence, folding_sentence, spread_sentence
from core.figures.style import BLUE, Chart, blank, faded, level_colours, small, text, ticks
from core.phrases import figure, p_value, percent, quoted


def box_traces(found: Box, position: int, name: str, colour: str, *, across: bool = False) -> list[go.Box | go.Scatter]:
    at, along = ("y", "x") if across else ("x", "y")
    whole = go.Box(
        **{at: [position]},
        q1=[found.q1],
        median=[found.median],
        q3=[found.q3],
        lowerfence=[found.low],
        upperfence=[found.high],
        orientation="h" if across else "v",
        name=text(name),
        line={"color": colour, "width": 2},
        fillcolor=faded(colour, 0.35),
        width=0.6,
        hoverinfo=along,
    )
    beyond = {at: np.full(len(found.drawn), position, dtype=np.int8), along: small(found.drawn)}
    marker = {"color": colour, "size": 5, "opacity": 0.7}
    return [whole, go.Scatter(**beyond, mode="markers", marker=marker, hoverinfo=along)] if found.outliers else [whole]


def density_trace(found: Density | None, values: np.ndarray, name: str, colour: str, top: float) -> go.Scatter:
    """A curve or, for values that do not vary, a line where they lie."""
    line = {"color": colour, "width": 2}
    if found is None:
        return go.Scatter(x=[values[0]] * 2, y=[0, top], mode="lines", line=line | {"dash": "dot"}, name=text(name))
    x, y = thinned(found.x, found.y)
    return go.Scatter(
        x=small(x), y=small(y), mode="lines", line=line, fill="tozeroy", fillcolor=faded(colour, 0.18), name=text(name)
    )


def boxes(column: pd.Series, levels: Levels | None) -> Chart:
    groups, palette = _groups(column, levels)
    drawn, rows = blank(levels.column if levels else None, str(column.name)), []
    for position, (name, values) in enumerate(groups.items()):
        if found := distribution.box(values):
            drawn.add_traces(box_traces(found, position, name, palette[name]))
            rows.append({"level": name, **{key: value for key, value in asdict(found).items() if key != "drawn"}})
    return Chart(_with_level_axis(drawn, groups), _sentence(column, levels), pd.DataFrame(rows))


def densities(column: pd.Series, levels: Levels | None, smoothing: float = 1.0) -> Chart:
    groups, palette = _groups(column, levels)
    curves = {name: distribution.density(values, smoothing) for name, values in groups.items() if len(values)}
    top = max((curve.y.max() for curve in curves.values() if curve), default=1.0)
    drawn = blank(str(column.name), "Density", legend=levels.column if levels else None)
    drawn.add_traces([density_trace(curve, groups[name], name, palette[name], top) for name, curve in curves.items()])
    return Chart(drawn, _sentence(column, levels), _curve_numbers(curves))


def violins(column: pd.Series, levels: Levels, smoothing: float = 1.0) -> Chart:
    groups, palette = _groups(column, levels)
    curves = {name: distribution.density(values, smoothing) for name, values in groups.items()}
    drawn = blank(levels.column, str(column.name))
    for position, (name, values) in enumerate(groups.items()):
        colour = palette[name]
        if curve := curves[name]:
            inside = (curve.x >= values.min()) & (curve.x <= values.max())
            y, half = thinned(curve.x[inside], curve.y[inside] / curve.y.max() * 0.44, most=200)
            drawn.add_scatter(
                x=small(np.concatenate([position - half, position + half[::-1]])),
                y=small(np.concatenate([y, y[::-1]])),
                mode="lines",
                fill="toself",
                fillcolor=faded(colour, 0.35),
                line={"color": colour, "width": 1.5},
                hoverinfo="skip",
            )
        if found := distribution.box(values):
            drawn.add_trace(box_traces(found, position, name, colour)[0].update(width=0.08 if curve else 0.5))
    return Chart(_with_level_axis(drawn, groups), _sentence(column, levels), _curve_numbers(curves))


def _groups(column: pd.Series, levels: Levels | None) -> tuple[dict[str, np.ndarray], dict[str, str]]:
    if levels is None:
        return {"all rows": finite(column)}, {"all rows": BLUE}
    parts = zip(levels.names, levels.split(column.to_numpy()), levels.counts, strict=True)
    return {name: values for name, values, rows in parts if rows}, level_colours(levels)


def _with_level_axis(drawn: go.Figure, groups: Mapping[str, np.ndarray]) -> go.Figure:
    axis = ticks(groups, 22)
    axis["ticktext"] = [
        f"{name}<br>n = {len(values):,}" for name, values in zip(axis["ticktext"], groups.values(), strict=True)
    ]
    return drawn.update_xaxes(**axis, range=[-0.6, len(groups) - 0.4])


def _curve_numbers(curves: Mapping[str, Density | None]) -> pd.DataFrame:
    points = [(name, *point) for name, c in curves.items() if c for point in zip(*thinned(c.x, c.y), strict=True)]
    return pd.DataFrame(points, columns=["level", "value", "density"])


def _sentence(column: pd.Series, levels: Levels | None) -> str:
    if levels is None:
        return spread_sentence(column)
    found = difference(column.to_numpy(), levels.unfolded)
    if np.isnan(found.eta_squared):
        return f"There is nothing to compare: {quoted(column.name)} or {quoted(levels.column)} does not vary here."
    low, high = int(found.means.argmin()), int(found.means.argmax())
    figures = [f"η² = {found.eta_squared:.3f}"]
    figures += [] if np.isnan(found.cohens_d) else [f"Cohen's d = {abs(found.cohens_d):.2f}"]
    figures += [] if np.isnan(found.anova_p) else [p_value(found.anova_p)]
    overall, shown = eta(found), ", ".join(figures)
    if not overall.is_real:
        return f"{as_drawn(levels)} and {quoted(column.name)} have {overall.words} ({shown}).{folding_sentence(levels)}"
    return (
        f"{as_drawn(levels)} accounts for {percent(found.eta_squared)} of the variance of {quoted(column.name)}: "
        f"{overall.words} ({shown}).{chance_sentence(overall)} The mean is highest for "
        f"{quoted(found.names[high])} ({figure(found.means[high])}) and lowest for {quoted(found.names[low])} "
        f"({figure(found.means[low])}).{folding_sentence(levels)}"
    )

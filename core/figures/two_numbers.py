"""Numbers against numbers: points while they are few, a grid of counts when they are many."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from core.explore import distribution
from core.explore.association import closest
from core.explore.levels import Levels, levels_of
from core.explore.links import Link, correlation
from core.explore.scatter import MOST_POINTS, Grid, Pairs
from core.figures.lettering import texts
from core.figures.one_column import histogram_trace
from core.figures.palette import BLUE, GREY, level_colours
from core.figures.style import Chart, small, styled
from core.phrases import joined, quoted
from core.table.table import Table

MATRIX_COLUMNS = 5
_COUNTS = [[0, "rgba(15,128,196,0.25)"], [0.6, "rgba(15,128,196,1)"], [1, "rgba(230,159,0,1)"]]


def powers_of(counts: np.ndarray) -> np.ndarray:
    """A grid is coloured by the log of the count, so that a lone row still shows."""
    return np.log10(np.where(counts > 0, counts, np.nan)).astype(np.float32)


def count_scale(counts: np.ndarray) -> dict[str, Any]:
    top = max(float(np.log10(counts.max())), 0.3)
    marks = np.arange(int(top) + 1)
    bar = {"title": "Rows", "thickness": 12, "tickvals": marks, "ticktext": [f"{10**n:,}" for n in marks]}
    return {"colorscale": _COUNTS, "cmin": 0, "cmax": top, "colorbar": bar}


def grid_trace(grid: Grid, scale: bool = True) -> go.Heatmap:
    return go.Heatmap(
        x=small(grid.x_edges),
        y=small(grid.y_edges),
        z=powers_of(grid.counts),
        zmin=0,
        colorscale=_COUNTS,
        showscale=scale,
        colorbar=count_scale(grid.counts)["colorbar"],
        customdata=grid.counts if scale else None,
        hovertemplate="%{x:,.5~r}, %{y:,.5~r}: %{customdata:,} rows<extra></extra>" if scale else None,
        hoverinfo=None if scale else "skip",
        hoverongaps=False,
    )


def point_traces(x: np.ndarray, y: np.ndarray, levels: Levels | None = None, size: int = 7) -> list[go.Scatter]:
    def points(rows: np.ndarray | slice, label: str, colour: str) -> go.Scatter:
        marker = {"color": colour, "size": size, "opacity": 0.7}
        return go.Scatter(
            x=small(x[rows]),
            y=small(y[rows]),
            mode="markers",
            marker=marker,
            name=label,
            legendgroup=label,
        )

    if levels is None:
        return [points(slice(None), "", BLUE)]
    palette, labels = level_colours(levels), texts(levels.names, 24, 2)
    return [points(levels.codes == code, labels[code], palette[levels.names[code]]) for code in levels.used]


def cloud(pairs: Pairs, drawn: go.Figure, names: tuple[str, str]) -> pd.DataFrame:
    """Adds the points or their grid to the figure, and returns the numbers drawn."""
    if len(pairs.x) <= MOST_POINTS:
        drawn.add_traces(point_traces(pairs.x, pairs.y))
        return pd.DataFrame(np.column_stack([pairs.x, pairs.y]), columns=list(names))
    grid = pairs.grid()
    drawn.add_trace(grid_trace(grid))
    return grid_numbers(grid, names)


def grid_numbers(grid: Grid, names: tuple[str, str]) -> pd.DataFrame:
    up, across = np.nonzero(grid.counts)
    cells = [grid.x_edges[across], grid.x_edges[across + 1], grid.y_edges[up], grid.y_edges[up + 1]]
    numbers = pd.DataFrame(
        np.column_stack(cells), columns=[f"{name} {end}" for name in names for end in ("from", "to")]
    )
    return numbers.assign(rows=grid.counts[up, across])


def scatter_matrix(table: Table, names: list[str], colour_by: str | None) -> Chart:
    """Histograms on the diagonal, and each pair below it."""
    frame, size = table.frame[names], len(names)
    levels = None if colour_by is None else levels_of(table.frame[colour_by])
    as_points = len(frame) * size * (size - 1) // 2 <= 7000
    drawn = make_subplots(size, size, shared_xaxes=True, horizontal_spacing=0.02, vertical_spacing=0.02)
    found: list[tuple[str, str, float]] = []
    links: dict[tuple[str, str], Link] = {}
    for row, col in product(range(size), repeat=2):
        x, y, place = frame.iloc[:, col], frame.iloc[:, row], {"rows": row + 1, "cols": col + 1}
        if row == col:
            drawn.add_traces(
                [histogram_trace(distribution.histogram(distribution.finite(x), 20), GREY).update(showlegend=False)],
                **place,
            )
        elif row > col and len((pairs := Pairs.of(x.to_numpy(), y.to_numpy())).x):
            traces = (
                point_traces(x.to_numpy(), y.to_numpy(), levels, 4)
                if as_points
                else [grid_trace(pairs.grid(40, 30), False)]
            )
            drawn.add_traces([trace.update(showlegend=as_points and not found) for trace in traces], **place)
            found.append((names[col], names[row], pairs.correlation))
            links[names[col], names[row]] = correlation(pairs)
        drawn.update_yaxes(showticklabels=col == 0 and row > 0, row=row + 1, col=col + 1)
    for at, label in enumerate(texts(names, 16, 2), 1):
        drawn.update_xaxes(title=label, row=size, col=at).update_yaxes(title=label, row=at, col=1)
    numbers = pd.DataFrame(found, columns=["one", "other", "correlation"]).dropna()
    sentence = "No two of these columns are correlated beyond chance."
    if pair := closest(links):
        r = numbers.set_index(["one", "other"])["correlation"][pair]
        sentence = f"The closest pair is {quoted(pair[0])} and {quoted(pair[1])} (r = {r:.3f})."
    legend = levels.column if levels and as_points else None
    return Chart(
        styled(drawn, 130 + 125 * size, legend),
        sentence + " Each cell counts the rows in it." * (not as_points),
        numbers,
        title=f"Pairs of {joined(names)}" + (f", coloured by {legend}" if legend else ""),
    )

"""Figures that many charts are made of."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from core.figures.lettering import grid_axes, rows_height, texts, ticks
from core.figures.palette import AMOUNT, BLUE, GUIDE, SIGNED, faded
from core.figures.style import blank, small


def bars(names: Sequence[object], values: Any, title: str, *, colour: Any = BLUE, labels: Any = None) -> go.Figure:
    """Horizontal bars, the first on top."""
    axis = ticks(names, 40)
    figure = blank(title, height=max(90 + rows_height(axis["ticktext"]), 170))
    figure.add_bar(
        x=np.asarray(values),
        y=np.arange(len(names)),
        orientation="h",
        marker_color=colour,
        text=labels,
        textposition=np.where(np.asarray(values) == 0, "outside", "auto"),  # or a bar of no length has no label
        textangle=0,
        cliponaxis=False,
        hovertext=texts(names, 80),
        hovertemplate="%{hovertext}: %{x:,.4~f}<extra></extra>",
    )
    return figure.update_yaxes(**axis, autorange="reversed")


def band(x: np.ndarray, low: np.ndarray, high: np.ndarray, colour: str) -> go.Scatter:
    shape = {
        "x": np.concatenate([x, x[::-1]]),
        "y": np.concatenate([high, low[::-1]]),
        "fillcolor": faded(colour, 0.15),
    }
    return go.Scatter(**shape, fill="toself", mode="none", showlegend=False, hoverinfo="skip")


def intervals(
    names: Sequence[object], values: Any, low: Any, high: Any, title: str, colours: Sequence[str]
) -> go.Figure:
    """A dot and its interval for each name, the first on top, around a line at zero."""
    axis = ticks(names, 48)
    figure = blank(title, height=max(110 + rows_height(axis["ticktext"], 30), 190))
    for row, (value, start, end, colour) in enumerate(zip(values, low, high, colours, strict=True)):
        figure.add_scatter(
            x=[start, end], y=[row, row], mode="lines", line={"color": colour, "width": 2.5}, hoverinfo="x"
        )
        figure.add_scatter(
            x=[value],
            y=[row],
            mode="markers",
            marker={"color": colour, "size": 11},
            hoverinfo="x+text",
            hovertext=axis["ticktext"][row],
        )
    figure.add_vline(0, line=GUIDE).update_xaxes(showgrid=True, zeroline=False)
    return figure.update_yaxes(**axis, range=[len(names) - 0.4, -0.6])


def heat_map(matrix: pd.DataFrame, title: str, *, signed: bool = False) -> go.Figure:
    """Values from 0, or from −1, to 1, written in their cells while there is room."""
    across, down, height = grid_axes(matrix.columns, matrix.index)
    figure = blank(height=max(height, 280))
    columns, rows = texts(matrix.columns, 32, 1), texts(matrix.index, 32, 1)
    figure.add_heatmap(
        z=small(matrix.to_numpy()),
        zmin=-1 if signed else 0,
        zmax=1,
        colorscale=SIGNED if signed else AMOUNT,
        colorbar={"title": title, "thickness": 12},
        texttemplate="%{z:.2f}" if max(matrix.shape) <= 16 else None,
        xgap=2,
        ygap=2,
        hoverongaps=False,
        text=[[f"{a} and {b}" for b in columns] for a in rows],
        hovertemplate="%{text}: %{z:.3f}<extra></extra>",
    )
    return figure.update_xaxes(**across).update_yaxes(**down, autorange="reversed")

"""What every chart shares: its wrapper, its colours, and keeping users' text as text."""

import html
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.colors import hex_to_rgb, sample_colorscale, unlabel_rgb

from core.explore.levels import MISSING, OTHER, Levels
from core.explore.marks import Marks
from core.phrases import shortened
from core.portable.ordering import natural_order

# Okabe and Ito's palette for colour blindness, then some of Paul Tol's. All hold up on white and on near-black.
PALETTE = (
    "#0f80c4", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00",
    "#c9bd2e", "#7c6fd6", "#44aa99", "#aa4499", "#8a8a2e", "#a0623a",
)  # fmt: skip
BLUE, ORANGE = PALETTE[:2]
RED, GREY = "#d55e00", "#8b929c"
# Opaque, because Plotly picks the colour of a cell's text as if the page behind it were white.
AMOUNT = [[0, "#dde9f2"], [1, "#0b62a0"]]
SIGNED = [[0, "#b84f00"], [0.5, "#dfe2e6"], [1, "#0b62a0"]]
GUIDE = {"color": GREY, "dash": "dash", "width": 1.5}


@dataclass(frozen=True)
class Chart:
    figure: go.Figure
    sentence: str
    """What it shows in this data, as plain text."""
    numbers: pd.DataFrame = field(default_factory=pd.DataFrame)
    title: str = field(default="", kw_only=True)
    """What it is of, as plain text."""
    marks: Marks | None = field(default=None, kw_only=True)


def text(value: object, most: int = 40) -> str:
    """Plotly reads some HTML, `$…$` and `%{…}` in labels; this keeps a user's text from being any of them."""
    safe = html.escape(shortened(" ".join(str(value).split()), most), quote=False)
    return safe.replace("$", "&#36;").replace("%{", "%&#123;")


def texts(values: Iterable[object], most: int = 40) -> list[str]:
    return [text(value, most) for value in values]


def ticks(names: Iterable[object], most: int = 28, at: Sequence[float] | np.ndarray | None = None) -> dict[str, Any]:
    """An axis with a name at 0, 1, 2… Unlike a category axis, it never merges names that look alike once cut."""
    labels = texts(names, most)
    positions = np.arange(len(labels)) if at is None else at
    return {"tickmode": "array", "tickvals": positions, "ticktext": labels, "showgrid": False, "zeroline": False}


def colours(names: Iterable[str]) -> dict[str, str]:
    """By natural order among all of a column's levels, so that a class has one colour on every page."""
    real = sorted((name for name in names if name not in (MISSING, OTHER)), key=natural_order)
    return {MISSING: GREY, OTHER: "#b5aa9a", **{name: PALETTE[i % len(PALETTE)] for i, name in enumerate(real)}}


def level_colours(levels: Levels) -> dict[str, str]:
    if not levels.ordered:
        return colours(levels.names)
    real = [name for name in levels.names if name != MISSING]
    shades = sample_colorscale("Viridis", list(np.linspace(0.2, 0.9, len(real)))) if real else []
    hexes = ["#{:02x}{:02x}{:02x}".format(*map(int, unlabel_rgb(shade))) for shade in shades]
    return {MISSING: GREY, **dict(zip(real, hexes, strict=True))}


def faded(colour: str, opacity: float) -> str:
    return "rgba({},{},{},{})".format(*hex_to_rgb(colour), opacity)


def small(values: Any) -> np.ndarray:
    """Half the bytes on the way to the browser, unless that would show."""
    exact = np.asarray(values, dtype=float)
    known = exact[np.isfinite(exact)]
    fine = len(known) and np.abs(known).max() < min(1e30, 1000 * np.ptp(known))
    return exact.astype(np.float32) if fine else exact


def blank(x: str | None = None, y: str | None = None, *, height: int = 400, legend: str | None = None) -> go.Figure:
    """An empty figure. The titles are plain text."""
    titles = {"xaxis": x and text(x, 60), "yaxis": y and text(y, 45)}
    axes = {
        name: {"automargin": True, "minorloglabels": "complete", "title": {"text": title}}
        for name, title in titles.items()
    }
    return go.Figure(layout=_layout(height, legend) | axes)


def styled(figure: go.Figure, height: int, legend: str | None = None) -> go.Figure:
    return figure.update_xaxes(automargin=True).update_yaxes(automargin=True).update_layout(_layout(height, legend))


def _layout(height: int, legend: str | None) -> dict[str, Any]:
    return {
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 34, "b": 10},
        "showlegend": legend is not None,
        "legend": {"itemsizing": "constant", "title": {"text": legend and text(legend, 24)}},
        "hoverlabel": {"namelength": -1},
    }


def bars(names: Sequence[object], values: Any, title: str, *, colour: Any = BLUE, labels: Any = None) -> go.Figure:
    """Horizontal bars, the first on top."""
    figure = blank(title, height=int(np.clip(90 + 26 * len(names), 170, 1200)))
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
    return figure.update_yaxes(**ticks(names), autorange="reversed")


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
    figure = blank(title, height=int(np.clip(110 + 30 * len(names), 190, 900)))
    for row, (name, value, start, end, colour) in enumerate(zip(names, values, low, high, colours, strict=True)):
        figure.add_scatter(
            x=[start, end], y=[row, row], mode="lines", line={"color": colour, "width": 2.5}, hoverinfo="x"
        )
        figure.add_scatter(
            x=[value],
            y=[row],
            mode="markers",
            marker={"color": colour, "size": 11},
            hoverinfo="x+text",
            hovertext=text(name),
        )
    figure.add_vline(0, line=GUIDE).update_xaxes(showgrid=True, zeroline=False)
    return figure.update_yaxes(**ticks(names, 42), range=[len(names) - 0.4, -0.6])


def heat_map(matrix: pd.DataFrame, title: str, *, signed: bool = False) -> go.Figure:
    """Values from 0, or from −1, to 1, written in their cells while there is room."""
    figure = blank(height=int(np.clip(170 + 30 * len(matrix), 280, 820)))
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
        text=[[f"{a} and {b}" for b in texts(matrix.columns, 20)] for a in texts(matrix.index, 20)],
        hovertemplate="%{text}: %{z:.3f}<extra></extra>",
    )
    return figure.update_xaxes(**ticks(matrix.columns, 20)).update_yaxes(**ticks(matrix.index), autorange="reversed")


def nothing_to_draw(why: str) -> Chart:
    figure = blank(height=140).update_xaxes(visible=False).update_yaxes(visible=False)
    return Chart(figure.add_annotation(text="Nothing to draw", showarrow=False, font={"color": GREY, "size": 16}), why)

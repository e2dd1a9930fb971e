"""What every chart shares: its wrapper, its colours, and keeping users' text as text."""

import html
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.colors import hex_to_rgb, sample_colorscale, unlabel_rgb

from core.explore.levels import MISSING, OTHER, Levels
from core.explore.marks import Marks
from core.figures.labels import fitted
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
MOST_LINES = 4
LINE = 16
"""The height of a label's line, in pixels."""


@dataclass(frozen=True)
class Chart:
    figure: go.Figure
    sentence: str
    """What it shows in this data, as plain text."""
    numbers: pd.DataFrame = field(default_factory=pd.DataFrame)
    title: str = field(default="", kw_only=True)
    """What it is of, as plain text."""
    marks: Marks | None = field(default=None, kw_only=True)

    def of(self, subject: str) -> "Chart":
        """With this after its title, such as the model's name."""
        return replace(self, title=f"{self.title}: {subject}")


def text(value: object, most: int = 40) -> str:
    """One line. Names that stand side by side go through `texts`, which keeps them apart."""
    return _escaped(shortened(" ".join(str(value).split()), most))


def texts(values: Iterable[object], most: int = 40, lines: int = MOST_LINES) -> list[str]:
    """Wrapped at `most` letters, and cut past `lines`. Names that differ get labels that differ."""
    names = list(map(str, values))
    labels = fitted(names, most, lines)
    return ["<br>".join(map(_escaped, labels[name])) for name in names]


def _escaped(line: str) -> str:
    """Plotly reads some HTML, `$…$` and `%{…}` in labels; this keeps a user's text from being any of them."""
    return html.escape(line, quote=False).replace("$", "&#36;").replace("%{", "%&#123;")


def ticks(
    names: Iterable[object], most: int = 28, at: Sequence[float] | np.ndarray | None = None, lines: int = MOST_LINES
) -> dict[str, Any]:
    """An axis with a name at 0, 1, 2… Unlike a category axis, it reads no name as a number or a date."""
    labels = texts(names, most, lines)
    positions = np.arange(len(labels)) if at is None else at
    axis = {"tickmode": "array", "tickvals": positions, "ticktext": labels, "showgrid": False, "zeroline": False}
    # On a slant, labels of several lines would print over each other.
    return axis | ({"autotickangles": [0, 90]} if lines_in(labels) > 1 else {})


def lines_in(labels: Iterable[str]) -> int:
    """Of the tallest."""
    return max((label.count("<br>") + 1 for label in labels), default=1)


def rows_height(labels: Sequence[str], row: int = 26) -> int:
    """The pixels that these take one below the other, with at least `row` for each."""
    return len(labels) * max(row, LINE * lines_in(labels) + 4)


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


def with_whole_legend(figure: go.Figure, *, below: bool = False) -> go.Figure:
    """Tall enough that its legend needs no scroll bar, which an image would not have."""
    names = [trace.name for trace in figure.data if trace.name and trace.showlegend is not False]
    if not below:
        needed = 110 + sum(LINE * lines_in([name]) + 5 for name in names)
        return figure.update_layout(
            height=max(figure.layout.height, needed), legend={"valign": "top", "tracegroupgap": 0}
        )
    abreast = 2 if max(map(len, names), default=0) <= 24 else 1
    height = figure.layout.height + rows_height(names[::abreast], 20)
    legend = {"orientation": "h", "yref": "container", "y": 0.01, "yanchor": "bottom", "maxheight": 1 - 260 / height}
    return figure.update_layout(legend=legend, height=height)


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


def grid_axes(columns: Collection[object], rows: Collection[object]) -> tuple[dict[str, Any], dict[str, Any], int]:
    """The two axes of a grid of cells, and its figure's height. The more names there are, the fewer lines each gets."""
    across = ticks(columns, 18 if len(columns) <= 8 else 28, lines=int(np.clip(28 // max(len(columns), 1), 1, 4)))
    down = ticks(rows, 28 if len(rows) <= 14 else 36, lines=int(np.clip(40 // max(len(rows), 1), 1, 4)))
    upright = max((len(line) for label in across["ticktext"] for line in label.split("<br>")), default=0)
    return across, down, 100 + 6 * min(upright, 28) + rows_height(down["ticktext"], 30 if len(rows) <= 20 else 20)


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


def nothing_to_draw(why: str) -> Chart:
    figure = blank(height=140).update_xaxes(visible=False).update_yaxes(visible=False)
    title = "Nothing to draw"
    return Chart(
        figure.add_annotation(text="Nothing to draw", showarrow=False, font={"color": GREY, "size": 16}),
        why,
        title=title,
    )

"""What every chart shares: its wrapper and its layout."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from core.explore.marks import Marks
from core.figures.lettering import LINE, lines_in, rows_height, text
from core.figures.palette import GREY

LEGEND_BELOW = {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom"}


@dataclass(frozen=True)
class Chart:
    figure: go.Figure
    sentence: str
    """What it shows in this data, as plain text."""
    numbers: pd.DataFrame = field(default_factory=pd.DataFrame)
    title: str = field(kw_only=True)
    """What it is of, as plain text."""
    marks: Marks | None = field(default=None, kw_only=True)

    def of(self, subject: str) -> "Chart":
        """With this after its title, such as the model's name."""
        return replace(self, title=f"{self.title}: {subject}")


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


def nothing_to_draw(why: str) -> Chart:
    figure = blank(height=140).update_xaxes(visible=False).update_yaxes(visible=False)
    title = "Nothing to draw"
    return Chart(
        figure.add_annotation(text=title, showarrow=False, font={"color": GREY, "size": 16}),
        why,
        title=title,
    )

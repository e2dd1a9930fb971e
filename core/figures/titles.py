"""A chart's title in its picture, and the look of a picture that leaves the app."""

import json
from typing import Any

import plotly.graph_objects as go

from core.figures.lettering import lines_in, texts

_LINE = 20
"""In pixels. ui/components/pictures.js wraps a title anew to the width that the browser gives it."""
_AXIS = {"gridcolor": "#e6eaee", "zerolinecolor": "#d0d7de", "ticks": "", "automargin": True, "title": {"standoff": 10}}
ON_PAPER: dict[str, Any] = {
    "paper_bgcolor": "white",
    "plot_bgcolor": "white",
    "font": {"family": "Arial, Helvetica, sans-serif", "size": 12, "color": "#1c2128"},
    "margin": {"pad": 4},
    "xaxis": _AXIS | {"showgrid": False, "zeroline": False},
    "yaxis": _AXIS,
    "legend": {"valign": "top"},
}
"""A template's layout. Its font needs no download, so text is as wide in the file as when it was laid out."""


class Overlaid(go.Figure):
    """Only for sending: a figure with some keys of its layout replaced. A copy would validate every trace anew."""

    def __init__(self, figure: go.Figure, layout: dict[str, Any]) -> None:
        super().__init__()
        self._under, self._over = figure, layout

    def to_dict(self) -> dict[str, Any]:
        found = self._under.to_dict()
        return found | {"layout": found["layout"] | self._over}


def title_layout(figure: go.Figure, title: str, width: int = 80) -> dict[str, Any]:
    """The keys of its layout that make it taller by a title. `width` is in letters."""
    if not (title and figure.data):
        return {"height": figure.layout.height}
    (label,) = texts([title], width, lines=6)
    margin = figure.layout.margin.t or 0
    top = max(margin, 16) + _LINE * lines_in([label]) - 4
    place = {"xref": "container", "x": 0, "xanchor": "left", "yref": "container", "y": 1, "yanchor": "top"}
    return {
        "title": {"text": label, "font": {"size": 15}, "pad": {"t": 20 if "<br>" in label else 9, "l": 4}, **place},
        "margin": figure.layout.margin.to_plotly_json() | {"t": top},
        "height": (figure.layout.height or 400) + top - margin,
    }


def thawed(stored: str) -> go.Figure:
    """A pin's figure."""
    return go.Figure(json.loads(stored))

"""A pin's figure, as Plotly's JSON. It may come from anyone's project file, so only its picture is let through.

Plotly can also fetch images and maps, follow links, and rewrite a figure at a click.
"""

import json
import re
from typing import Any

import plotly.graph_objects as go

from core.phrases import in_bytes

MOST_BYTES = 300 * 1024
_MOST_PARTS, _MOST_HEIGHT = 1000, 5000
_TRACES = re.compile(r"bar|box|contour|heatmap|histogram|pie|scatter(3d|gl)?|splom|violin")
_LAYOUT = re.compile(
    r"([xy]axis|scene|coloraxis|legend)\d*|(bar|box|violin)(mode|norm|gap|groupgap)"
    r"|annotations|shapes|grid|margin|font|plot_bgcolor|showlegend|uniformtext"
)
_UNSEEN = ("customdata", "hovertext", "hovertemplate", "ids", "meta")
"""What a point tells on hover, such as the rest of its row, is no part of the picture."""
_MARKUP = re.compile(r"<(?!br>|/?(?:b|i|sub|sup)>)")


def harmless(stored: str) -> str:
    """Raises `ValueError` if it is no figure, or too large a one."""
    try:
        figure = _picture(json.loads(stored))
        kept = json.dumps(figure, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
        if len(kept.encode()) > MOST_BYTES:
            raise ValueError(f"its picture takes more than {in_bytes(MOST_BYTES)}")
        go.Figure(figure)
    except (AttributeError, LookupError, OverflowError, RecursionError, TypeError) as error:
        raise ValueError("its picture is not valid") from error
    return kept


def _picture(figure: dict[str, Any]) -> dict[str, Any]:
    traces, given = figure["data"], figure["layout"]
    layout = {name: value for name, value in given.items() if _LAYOUT.fullmatch(name)}
    layout["height"] = min(max(int(given.get("height", 400)), 100), _MOST_HEIGHT)
    if len(traces) + len(layout) + len(layout.get("annotations", ())) + len(layout.get("shapes", ())) > _MOST_PARTS:
        raise ValueError(f"its picture has more than {_MOST_PARTS:,} parts")
    return _as_text({"data": list(map(_seen, traces)), "layout": layout})


def _seen(trace: dict[str, Any]) -> dict[str, Any]:
    if not _TRACES.fullmatch(trace["type"]):
        raise ValueError("its picture is of an unknown kind")
    on_hover_only = trace["type"].startswith("scatter") and "text" not in trace.get("mode", "")
    unseen = (*_UNSEEN, "text") if on_hover_only else _UNSEEN
    return {name: value for name, value in trace.items() if name not in unseen}


def _as_text(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _as_text(each) for name, each in value.items()}
    if isinstance(value, list):
        return list(map(_as_text, value))
    return _MARKUP.sub("&lt;", value) if isinstance(value, str) else value

"""What Plotly reports of a selection."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from core.explore.picking import Gesture, Region, Side


def gesture_of(selection: Mapping[str, Any], figure: go.Figure) -> Gesture:
    """A lasso over dates comes without its corners, and so selects only the marks inside it."""
    points = sorted({(each["curve_number"], each["point_index"]) for each in selection["points"]})
    regions = [
        Region(shape["xref"], _side(shape, "x", figure), _side(shape, "y", figure))
        for shape in (*selection["box"], *selection["lasso"])
        if shape["x"] and None not in (*shape["x"], *shape["y"])
    ]
    return Gesture(tuple(points), tuple(regions))


def _side(shape: Mapping[str, Any], way: str, figure: go.Figure) -> Side:
    corners = shape[way]
    if isinstance(corners[0], str):
        corners = [pd.Timestamp(each).to_datetime64().astype("M8[us]").astype(np.int64) for each in corners]
    return Side(tuple(map(float, corners)), figure.layout[f"{way}axis{shape[f'{way}ref'][1:]}"].type == "log")

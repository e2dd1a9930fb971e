"""Pictures of a join's matches, and of one row's window of history."""

import numpy as np
import pandas as pd

from core.figures.lettering import text, ticks
from core.figures.palette import BLUE, GREY, ORANGE, PALETTE, faded
from core.figures.style import Chart, blank
from core.phrases import counted, figure, listed, percent, quoted
from core.pipeline.row_window import COUNTED, LATER, NOT_YET, PASSED_OVER, TOO_OLD, RowWindow
from core.steps._keys import shown
from core.steps._matches import Matches
from core.steps.history import GIVES

_MOST_POINTS, _MOST_LEVELS = 600, 12
_MARKS = {
    COUNTED: (BLUE, "circle"),
    TOO_OLD: (GREY, "circle-open"),
    PASSED_OVER: (GREY, "x-thin-open"),
    NOT_YET: (ORANGE, "diamond-open"),
    LATER: (faded(GREY, 0.5), "square-open"),
}
_LEGEND_ABOVE = {"orientation": "h", "y": 1, "yanchor": "bottom", "traceorder": "normal"}


def matches(found: Matches) -> Chart:
    counts = {
        "Matched": (found.matched, BLUE),
        "No match": (found.rows - found.matched - found.without_key, ORANGE),
        "No key": (found.without_key, GREY),
    }
    drawn = blank("Rows", height=170, legend="")
    for name, (count, colour) in counts.items():
        if count:
            drawn.add_bar(
                x=[count],
                y=[0],
                orientation="h",
                name=f"{name}: {count:,} ({percent(count / found.rows)})",
                marker_color=colour,
            )
    drawn.update_layout(barmode="stack", legend=_LEGEND_ABOVE).update_yaxes(visible=False)
    numbers = pd.DataFrame([(name, count) for name, (count, _) in counts.items()], columns=["outcome", "rows"])
    return Chart(drawn, found.sentence(), numbers, title=f"Rows with a match in {found.table}")


def window(found: RowWindow) -> Chart:
    how, events = found.how, found.events
    start = found.start if found.start is not None else min([found.end, *events["time"].head(1)])
    length = found.time - start
    margin = length / 2 if length else pd.Timedelta(days=3) if how.ticks is None else 3
    near = events[events["time"].between(start - margin, found.time + margin)]
    drawn_events = near.iloc[:: len(near) // _MOST_POINTS + 1]
    heights, axis = _heights(drawn_events["value"])
    drawn = blank(how.other_time, how.column, height=340 if how.column else 240, legend="")
    for status, (colour, symbol) in _MARKS.items():
        if (these := (drawn_events["status"] == status).to_numpy()).any():
            marker = {"color": colour, "symbol": symbol, "size": 10 if len(near) < 100 else 6, "line": {"width": 1.5}}
            drawn.add_scatter(
                x=drawn_events["time"][these], y=heights[these], mode="markers", marker=marker, name=status
            )
    for left, right, colour in ((start, found.end, BLUE), (found.end, found.time, ORANGE)):
        if left != right:
            drawn.add_vrect(x0=left, x1=right, fillcolor=faded(colour, 0.12), line_width=0, layer="below")
    line = {"color": PALETTE[2], "width": 2.5}
    drawn.add_shape(type="line", x0=found.time, x1=found.time, y0=0, y1=1, yref="paper", line=line)
    drawn.add_scatter(x=[None], y=[None], mode="lines", line=line, name=text(f"Row {found.number:,}"))
    drawn.update_xaxes(range=[start - margin, found.time + margin], type="date" if how.ticks is None else "linear")
    drawn.update_yaxes(**axis).update_layout(legend=_LEGEND_ABOVE)
    some = f" One row in {len(near) // _MOST_POINTS + 1} is drawn." if len(near) >= _MOST_POINTS else ""
    return Chart(drawn, _sentence(found) + some, near, title=f"What row {found.number:,} looks back on")


def _heights(values: pd.Series) -> tuple[np.ndarray, dict[str, object]]:
    """A gap is drawn at the foot."""
    if values.dtype.kind == "f" and values.count():
        return values.fillna(values.min()).to_numpy(), {}
    if values.dtype.kind in "fM" or values.nunique() > _MOST_LEVELS or not values.count():
        return np.zeros(len(values)), {"visible": False}
    codes, levels = pd.factorize(values, sort=True)
    return codes, ticks(levels, lines=1) | {"range": [codes.min() - 0.6, codes.max() + 0.6]}


def _sentence(found: RowWindow) -> str:
    how, counts = found.how, found.events["status"].value_counts()
    whose = f" of {listed(found.key)}" if found.key else ""
    since = "before" if found.start is None else f"from {shown(found.start)} to just before"
    value = (
        "missing"
        if pd.isna(found.figure)
        else figure(found.figure)
        if isinstance(found.figure, float)
        else quoted(found.figure)
    )
    waiting = (
        f" {counted(counts[NOT_YET], 'later one is', 'later ones are')} not yet known." if NOT_YET in counts else ""
    )
    return (
        f"Row {found.number:,} is at {shown(found.time)}. It counts {counted(counts.get(COUNTED, 0), 'row')}{whose} "
        f"{since} {shown(found.end)}.{waiting} {GIVES[how.gives]}: {value}."
    )

"""A step's columns before and after it."""

from collections.abc import Mapping

import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from core.figures.by_level import box_traces
from core.figures.lettering import rows_height, ticks
from core.figures.one_column import histogram_trace
from core.figures.palette import BLUE, GREY, RED
from core.figures.shapes import bars
from core.figures.style import Chart, small, styled
from core.phrases import counted, joined, quoted
from core.pipeline.preview import Preview, Shape


def one_column(preview: Preview, name: str) -> Chart:
    change = preview.changes[name]
    after = change.after or Shape(0, counts=change.made)
    gone = "After: each one's mean" if change.made else "After: dropped"
    title = _title("After", after) if change.after else gone
    # The second panel's names stand between the two.
    longest, heights = max(map(len, after.counts or ()), default=0), [220, 220]
    between = 0.08 if not longest else 0.2 if longest <= 16 else 0.32
    drawn = make_subplots(1, 2, subplot_titles=[_title("Before", change.before), title], horizontal_spacing=between)
    for col, (shape, colour) in enumerate(((change.before, GREY), (after, BLUE)), 1):
        if shape.histogram:
            drawn.add_trace(histogram_trace(shape.histogram, colour), 1, col)
        elif shape.counts:
            names = [each.removeprefix(f"{name}=") if shape is after and change.made else each for each in shape.counts]
            drawn.add_traces(bars(names, list(shape.counts.values()), "", colour=colour).data, 1, col)
            axis = ticks(names, 26, lines=5)
            drawn.update_yaxes(**axis, autorange="reversed", row=1, col=col)
            heights[col - 1] = max(220, 30 + rows_height(axis["ticktext"], 18))
    for col, height in enumerate(heights, 1):  # a long list of names does not stretch the panel beside it
        drawn.update_yaxes(domain=[1 - height / max(heights), 1], row=1, col=col)
    drawn.update_yaxes(title="Rows" if change.before.histogram else None, row=1, col=1)
    drawn.update_xaxes(title=None if change.before.histogram else "Rows", row=1, col=1)
    altered = f"It changes {counted(change.altered, 'value')} of {quoted(name)}. " * bool(change.altered)
    return Chart(
        _sized(drawn, 80 + max(heights)), altered + preview.sentence, preview.learned, title=f"{name} before and after"
    )


def all_columns(preview: Preview) -> Chart:
    """A box for each numeric column, all on one axis, which is what scaling changes."""
    pairs = {name: (c.before.box, c.after.box) for name, c in preview.changes.items() if c.after}
    drawn = make_subplots(1, 2, subplot_titles=["Before", "After"], shared_yaxes=True, horizontal_spacing=0.04)
    rows = []
    for position, (name, boxes) in enumerate(pairs.items()):
        for col, (found, colour) in enumerate(zip(boxes, (GREY, BLUE), strict=True), 1):
            if found:
                drawn.add_traces(box_traces(found, position, name, colour, across=True), 1, col)
                rows.append(
                    (name, ("before", "after")[col - 1], found.low, found.q1, found.median, found.q3, found.high)
                )
    axis = ticks(pairs, 32)
    drawn.update_yaxes(**axis, autorange="reversed").update_xaxes(showgrid=True)
    numbers = pd.DataFrame(rows, columns=["column", "when", "low", "q1", "median", "q3", "high"])
    title = f"{joined(pairs, 3)} before and after"
    return Chart(
        _sized(drawn, max(260, 90 + rows_height(axis["ticktext"], 28))),
        _spreads_sentence(numbers) or preview.sentence,
        numbers,
        title=title,
    )


def _spreads_sentence(numbers: pd.DataFrame) -> str | None:
    spreads = (numbers["q3"] - numbers["q1"])[lambda each: each > 0].groupby(numbers["when"])
    if len(spreads) < 2 or spreads.size().min() < 2:
        return None
    ratio = spreads.max() / spreads.min()
    return (
        f"In the training rows, the widest box is {ratio['before']:,.1f} times the narrowest before, "
        f"and {ratio['after']:,.1f} times after."
    )


def _title(when: str, shape: Shape) -> str:
    return f"{when} ({counted(shape.missing, 'gap')})" if shape.missing else when


def _sized(drawn: go.Figure, height: int) -> go.Figure:
    return styled(drawn, height).update_annotations(font_size=14).update_layout(margin_t=56)


def scalers(shapes: Mapping[str, Shape | None], column: str) -> Chart:
    titles = [name if shape else f"{name}: not for these values" for name, shape in shapes.items()]
    drawn = make_subplots(3, 3, subplot_titles=titles, vertical_spacing=0.14, horizontal_spacing=0.06)
    rows = []
    for position, (name, shape) in enumerate(shapes.items()):
        if shape and shape.histogram and (box := shape.box):
            row, col = position // 3 + 1, position % 3 + 1
            drawn.add_trace(histogram_trace(shape.histogram, BLUE if position else GREY), row, col)
            # A lone outlier's bar is too low to see, so each is marked below the axis.
            marker = {"color": RED, "symbol": "line-ns-open", "size": 10}
            drawn.add_scatter(
                x=small(box.drawn),
                y=[0] * len(box.drawn),
                mode="markers",
                marker=marker,
                hoverinfo="x",
                row=row,
                col=col,
            )
            rows.append((name, min([box.low, *box.drawn]), box.q1, box.median, box.q3, max([box.high, *box.drawn])))
    sentence = (
        f"{quoted(column)} in the training rows, with outliers marked in red. Standard, min-max, max-abs and robust "
        "scaling change only the axis; the others change the shape."
    )
    numbers = pd.DataFrame(rows, columns=["scaler", "min", "q1", "median", "q3", "max"])
    title = f"{column} under each scaler"
    return Chart(_sized(drawn.update_yaxes(title="Rows", col=1), 560), sentence, numbers, title=title)

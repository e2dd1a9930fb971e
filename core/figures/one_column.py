"""Charts of one column."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from core.explore import distribution
from core.explore.distribution import Histogram, finite
from core.explore.levels import MISSING, OTHER, Levels
from core.explore.links import Link
from core.figures.style import BLUE, GUIDE, Chart, bars, blank, level_colours, small, texts
from core.phrases import counted, figure, percent, quoted


def spread_sentence(column: pd.Series) -> str:
    values = finite(column)
    low, q1, median, q3, high = np.quantile(values, [0, 0.25, 0.5, 0.75, 1])
    absent = f" Not shown: {counted(len(column) - len(values), 'row')} without a finite value." * (
        len(values) < len(column)
    )
    if low == high:
        return f"{quoted(column.name)} is {figure(low)} in {counted(len(values), 'row')}.{absent}"
    lean = (values.mean() - median) / values.std()
    tail = ", and has a long upper tail" if lean > 0.2 else ", and has a long lower tail" if lean < -0.2 else ""
    return (
        f"{quoted(column.name)} runs from {figure(low)} to {figure(high)}{tail}. Half of the values lie between "
        f"{figure(q1)} and {figure(q3)}, around a median of {figure(median)}.{absent}"
    )


def histogram_trace(found: Histogram, colour: str = BLUE, log: bool = False) -> go.Bar:
    edges = np.log10(found.edges) if log else found.edges
    return go.Bar(
        x=small((edges[:-1] + edges[1:]) / 2),
        y=found.counts,
        width=np.diff(edges) * 0.96,
        marker_color=colour,
        customdata=np.column_stack([found.edges[:-1], found.edges[1:]]),
        hovertemplate="%{customdata[0]:,.5~g} to %{customdata[1]:,.5~g}: %{y:,} rows<extra></extra>",
    )


def histogram(column: pd.Series, bins: int | None, log: bool, log_rows: bool) -> Chart:
    found = distribution.histogram(finite(column), bins, log)
    drawn = blank(str(column.name), "Rows").add_trace(histogram_trace(found, log=log))
    if log:
        low, high = np.log10(found.edges[[0, -1]])
        steps = (1,) if high - low > 4 else (1, 2, 5) if high - low > 1 else range(1, 10)
        marks = [step * 10.0**power for power in range(int(np.floor(low)), int(high) + 2) for step in steps]
        drawn.update_xaxes(tickvals=np.log10(marks), ticktext=[figure(mark) for mark in marks])
    numbers = pd.DataFrame({"from": found.edges[:-1], "to": found.edges[1:], "rows": found.counts})
    drawn.update_yaxes(type="log" if log_rows else "linear")
    return Chart(drawn, spread_sentence(column), numbers)


def qq(column: pd.Series) -> Chart:
    found = distribution.qq(finite(column))
    ends = found.normal[[0, -1]]
    drawn = blank("Quantile of a normal distribution", str(column.name))
    drawn.add_scatter(x=ends, y=found.intercept + found.slope * ends, mode="lines", line=GUIDE, hoverinfo="skip")
    drawn.add_scatter(x=found.normal, y=small(found.sample), mode="markers", marker={"color": BLUE, "size": 6}, name="")
    sentence = (
        f"Normal values would follow the dashed line, which runs through the quartiles. {spread_sentence(column)}"
    )
    return Chart(drawn, sentence, pd.DataFrame({"normal quantile": found.normal, "value": found.sample}))


def over_time(column: pd.Series) -> Chart:
    counts, period = distribution.counts_over_time(column)
    drawn = blank(str(column.name), f"Rows a {period}".replace("a hour", "an hour"))
    drawn.add_bar(x=counts.index, y=counts.to_numpy(), marker={"color": BLUE, "line_width": 0}, name="")
    spelled = {"hour": "%Y-%m-%d %H:00", "day": "%Y-%m-%d", "month": "%Y-%m", "year": "%Y"}[period]
    sentence = (
        f"{quoted(column.name)} runs from {column.min():%Y-%m-%d} to {column.max():%Y-%m-%d}. The busiest {period} is "
        f"{counts.idxmax():{spelled}}, with {counted(int(counts.max()), 'row')}."
    )
    return Chart(drawn.update_layout(bargap=0.05), sentence, counts.rename_axis(period).reset_index(name="rows"))


def level_table(levels: Levels) -> pd.DataFrame:
    counts = levels.counts
    return pd.DataFrame({"level": levels.names, "rows": counts, "share": counts / counts.sum()})[counts > 0]


def bar(levels: Levels) -> Chart:
    numbers = level_table(levels)
    palette = level_colours(levels)
    colour = [palette[name] if len(numbers) <= 13 or name in (MISSING, OTHER) else BLUE for name in numbers["level"]]
    labels = [f"{rows:,} ({percent(share)})" for rows, share in zip(numbers["rows"], numbers["share"], strict=True)]
    drawn = bars(list(numbers["level"]), numbers["rows"], "Rows", colour=colour, labels=labels)
    return Chart(drawn, _shares_sentence(levels, numbers), numbers)


def pie(levels: Levels) -> Chart:
    numbers, palette = level_table(levels), level_colours(levels)
    drawn = blank(legend=levels.column).add_pie(
        # Slices with equal labels would merge, and two long names may be equal once cut.
        labels=[label + "\u200b" * i for i, label in enumerate(texts(numbers["level"]))],
        values=numbers["rows"].to_numpy(),
        marker_colors=[palette[name] for name in numbers["level"]],
        sort=False,
        direction="clockwise",
        textposition="inside",
    )
    return Chart(drawn, _shares_sentence(levels, numbers), numbers)


def folding_sentence(*folded: Levels) -> str:
    return "".join(
        f" The chart draws {counted(levels.folded, 'rarer level')} of {quoted(levels.column)} as {OTHER}."
        for levels in folded
        if levels.folded
    )


def as_drawn(levels: Levels) -> str:
    """The column's name, and that it is cut up if it is, since a statistic is then of the pieces."""
    pieces = sum(name != MISSING for name in levels.names)
    return f"{quoted(levels.column)} in {counted(pieces, 'range')}" if levels.ordered else quoted(levels.column)


def chance_sentence(found: Link) -> str:
    if found.by_chance < found.strength / 2 or found.measure == "|r|":
        return ""
    return f" With so many levels for the rows, chance alone gives {found.measure} = {found.by_chance:.2f}."


def _shares_sentence(levels: Levels, numbers: pd.DataFrame) -> str:
    named = numbers[numbers["level"] != OTHER]
    top = named.loc[named["rows"].idxmax()]
    return (
        f"The commonest level of {quoted(levels.column)} is {quoted(top['level'])}, with {percent(top['share'])} of "
        f"the rows.{folding_sentence(levels)}"
    )

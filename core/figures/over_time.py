"""Lines over time: the rows in each period, their shares, or a summary of a number."""

from datetime import datetime

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from core.explore.facets import SUMMARIES, Facets, Summary
from core.explore.periods import Period, periods_of
from core.explore.row_rule import rule_of
from core.figures.panels import Panels, number_axis, sent
from core.figures.sentences import off_the_log_sentence, whose
from core.figures.style import Chart
from core.phrases import counted, figure, quoted

MOST_POINTS = 6000
MOST_LINES = 36
_SPELLED: dict[Period, str] = {"hour": "%Y-%m-%d %H:00", "day": "%a %Y-%m-%d", "week": "%Y-%m-%d", "month": "%Y-%m"}


def over_time(
    dates: pd.Series,
    facets: Facets,
    number: pd.Series | None,
    summary: Summary,
    wanted: Period | None,
    *,
    shares: bool,
    log: bool,
) -> Chart:
    """A period without rows has a count and a sum of zero, and is a gap in any other line."""
    periods, period = periods_of(dates, wanted, MOST_POINTS // len(facets.groups))
    size, each = len(periods.names), "an hour" if period == "hour" else f"a {period}"
    counts = facets.counts(periods.codes, size)
    if number is not None:
        heading, title = str(summary), f"{SUMMARIES[summary]} of {number.name}"
        values = facets.summaries(periods.codes, size, number.to_numpy(), summary)
        values = np.where(counts, values, 0) if summary == "sum" else values
    elif shares:
        heading, title, values = "share", f"Share of the {period}'s rows", facets.shares(counts)
    else:
        heading, title, values = "rows", f"Rows {each}", counts

    rules = [rule_of(periods, code) for code in range(size)]
    panels, parts = Panels(facets, least_width=260), []
    shown = "%{y:.1%}, " if shares else "" if number is None else "%{y:,.7~r}, "
    for group in facets.groups:
        line = go.Scatter(
            x=periods.names,  # as text, since Plotly would read numbers in the browser's time zone
            y=sent(np.where(values[group.code] > 0, values[group.code], np.nan) if log else values[group.code], log),
            customdata=counts[group.code],
            mode="lines+markers",
            line={"color": panels.colour(group), "width": 1.8},
            marker_size=6 if size * panels.across <= 60 else 3,
            hovertemplate=f"%{{x|{_SPELLED.get(period, '%Y')}}}: {shown}%{{customdata:,}} rows",
            **panels.named(group),
        )
        panels.add(line, group.panel, rules=[(*group.rules, rule) for rule in rules])
        parts.append((group, {period: periods.names, "rows": counts[group.code], heading: values[group.code]}))
    from_zero = "tozero" if number is None or summary == "sum" else None
    drawn = panels.figure(
        {"title": f"{dates.name}, by {period}", "type": "date"},
        number_axis(title, log, rangemode=from_zero, tickformat="~%" if shares else None),
    )

    lines = [group.code for group in facets.groups]
    peaks = np.where(counts > 0, counts if number is None else values, -np.inf)[lines]
    line, at = np.unravel_index(peaks.argmax(), peaks.shape)
    when = f"that of {periods.names[at]}" if period == "week" else periods.names[at]
    when += f" ({whose(facets.groups[line])})" if facets.columns else ""
    sentence = f"{quoted(dates.name)} runs from {_day(dates.min())} to {_day(dates.max())}. "
    if number is None:
        sentence += f"The busiest {period} is {when}, with {counted(int(peaks[line, at]), 'row')}."
    else:
        what = f"{SUMMARIES[summary].lower()} of {quoted(number.name)}"
        sentence += f"The {period} with the highest {what} is {when}, at {figure(peaks[line, at])}."
        sentence += f" A gap is {each} without rows." if np.isnan(values[lines]).any() else ""
    sentence += (
        f" There are too many {wanted}s to draw, so each point is {each}." if wanted not in (None, period) else ""
    )
    sentence += off_the_log_sentence(int((values[lines] <= 0).sum()) if log else 0, "point")
    return panels.chart(drawn, sentence, facets.table(parts))


def _day(moment: datetime) -> str:
    return moment.date().isoformat()

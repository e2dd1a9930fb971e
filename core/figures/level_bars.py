"""A column's levels as bars or slices: their rows, their shares, or a summary of a number in each."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from core.explore.facets import SUMMARIES, Facets, Summary
from core.explore.levels import MISSING, OTHER, Levels
from core.figures.lettering import rows_height, text, texts, ticks
from core.figures.palette import BLUE, level_colours
from core.figures.panels import Panels, level_rules, number_axis
from core.figures.sentences import differences_sentence, link_sentence, off_the_log_sentence, whose
from core.figures.style import Chart
from core.phrases import figure, percent, quoted

_MOST_LABELLED, _MOST_WRAPPED = 150, 26


def bar(
    levels: Levels,
    facets: Facets,
    number: pd.Series | None,
    summary: Summary,
    *,
    stacked: bool,
    shares: bool,
    log: bool,
) -> Chart:
    """Colours share out their level. Without them, a share is of the panel's rows."""
    names, rules = np.array(levels.used_names, dtype=object), level_rules(levels)
    counts = facets.counts(levels.codes, len(levels.names))[:, levels.used]
    portions = facets.shares(counts)
    if number is None:
        heading, values = "share", portions
        lengths, title = (portions, "Share of the rows") if shares else (counts, "Rows")
    else:
        heading, title = summary, f"{SUMMARIES[summary]} of {number.name}"
        lengths = values = facets.summaries(levels.codes, len(levels.names), number.to_numpy(), summary)[:, levels.used]

    slots = [0] if stacked or not facets.colour else facets.colour.used
    lines = 1 if len(names) > _MOST_WRAPPED else 2 if facets.split else 3
    axis, thickness = ticks(names, 34, lines=lines), 0.8 / len(slots)
    height = rows_height(axis["ticktext"], int(np.clip(13 * len(slots) + 8, 20 if facets.split else 26, 90)))
    panels, parts = (
        Panels(facets, max(90 + height, 240 if facets.columns else 170), least_width=260, least_height=height),
        [],
    )
    short = 0.7 * np.nanmax(np.abs(lengths)) if facets.columns else 0  # a bar that has its label beside it
    for group in facets.groups:
        at = np.flatnonzero(counts[group.code])
        rows, length, value = (each[group.code, at] for each in (counts, lengths, values))
        if number is not None:
            labels = list(map(figure, length))
        elif facets.colour:
            labels = [percent(each) if shares else f"{each:,}" for each in length]
        else:
            labels = [f"{count:,} ({percent(share)})" for count, share in zip(rows, value, strict=True)]
        bars = go.Bar(
            x=length,
            y=at,
            orientation="h",
            width=thickness,
            offset=(slots.index(group.colour) if len(slots) > 1 else 0) * thickness - 0.4,
            marker_color=panels.colour(group) if facets.colour else _own_colours(levels, names[at]),
            text=labels if np.count_nonzero(counts) <= _MOST_LABELLED else None,
            textposition="inside" if stacked else np.where(np.abs(length) <= short, "outside", "auto"),
            constraintext="none" if facets.columns and not stacked else "both",
            textfont_size=11 if facets.columns else None,
            textangle=0,
            cliponaxis=False,
            customdata=np.column_stack([rows, value]),
            hovertemplate=f"%{{y}}: %{{customdata[1]:{'.1%' if number is None else ',.9~r'}}}, "
            "%{customdata[0]:,} rows",
            **panels.named(group),
        )
        panels.add(bars, group.panel, rules=[(*group.rules, rules[each]) for each in at])
        parts.append((group, {"level": names[at], "rows": rows, heading: value}))
    drawn = panels.figure(
        number_axis(title, log, tickformat="~%" if shares else None),
        axis | {"range": [len(names) - 0.5, -0.5]},
        barmode="relative" if stacked else "overlay",
        uniformtext={"minsize": 10, "mode": "hide"} if stacked else None,
    )
    if number is None:
        sentence = _shares_sentence(levels, facets)
    else:
        marks = [
            (value[summary][at], whose(group, name)) for group, value in parts for at, name in enumerate(value["level"])
        ]
        (low, lowest), (high, highest) = min(marks), max(marks)
        sentence = (
            f"The {SUMMARIES[summary].lower()} of {quoted(number.name)} runs from {figure(low)} ({lowest}) to "
            f"{figure(high)} ({highest}).{differences_sentence(number, Facets(facets.rows, levels))}"
        )
    hidden = np.count_nonzero((counts > 0) & (lengths <= 0)) if log else 0
    return panels.chart(drawn, sentence + off_the_log_sentence(int(hidden), "bar"), facets.table(parts))


def _own_colours(levels: Levels, names: np.ndarray) -> list[str]:
    palette = level_colours(levels)
    return [palette[name] if len(levels.used) <= 13 or name in (MISSING, OTHER) else BLUE for name in names]


def pie(levels: Levels, facets: Facets | None = None) -> Chart:
    """It has no marks, as Streamlit reports no click on a slice."""
    facets = facets or Facets(len(levels.codes))
    names, palette = np.array(levels.used_names, dtype=object), level_colours(levels)
    labels = texts(names, 24, 2)
    counts, panels, parts = facets.counts(levels.codes, len(levels.names))[:, levels.used], Panels(facets), []
    for group in facets.groups:
        at = np.flatnonzero(counts[group.code])
        rows = counts[group.code, at]
        slices = go.Pie(
            labels=[labels[each] for each in at],
            values=rows,
            marker_colors=[palette[name] for name in names[at]],
            sort=False,
            direction="clockwise",
            textposition="inside",
            name="",
        )
        panels.add(slices, group.panel)
        parts.append((group, {"level": names[at], "rows": rows, "share": rows / rows.sum()}))
    drawn = panels.figure(showlegend=True, legend_title_text=text(levels.column, 24))
    drawn.update_layout(height=max(drawn.layout.height, 110 + rows_height(labels, 20)))
    return Chart(drawn, _shares_sentence(levels, facets), facets.table(parts), title="")


def _shares_sentence(levels: Levels, facets: Facets) -> str:
    top = max(levels.used, key=lambda code: (levels.names[code] != OTHER, levels.counts[code]))
    return (
        f"The commonest level of {quoted(levels.column)} is {quoted(levels.names[top])}, with "
        f"{percent(levels.counts[top] / facets.rows)} of the rows."
    ) + "".join(link_sentence(levels, other) for other in reversed(facets.columns))

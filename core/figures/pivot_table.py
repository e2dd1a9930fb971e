"""A pivot table as a heat map, with its margins beside and below it."""

from itertools import product

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from core.explore.facets import SUMMARIES, Facets, Summary, unused
from core.explore.levels import Levels
from core.explore.pivot import ALL, ShareOf, as_shares, pivot
from core.figures.lettering import LINE, grid_axes, lines_in, rows_height
from core.figures.panels import CLEAR, Panels, label_length, level_places, level_rules
from core.figures.sentences import link_sentence, whose
from core.figures.style import Chart, small
from core.phrases import figure, percent, quoted

MOST_ROWS, MOST_COLUMNS, MOST_CELLS = 40, 16, 1400
# All pale, so that dark figures can be read on every cell.
_AMOUNT, _SIGNED = [[0, "#eef5fb"], [1, "#4da3e0"]], [[0, "#ee9a57"], [0.5, "#f6f7f8"], [1, "#4da3e0"]]
_MARGIN = [[0, "#dfe2e6"], [1, "#dfe2e6"]]
_CELL_WIDTH, _LETTER_WIDTH = 58, 6
_GRID_WIDTH = 760
"""About how many pixels the cells and the names of their rows have."""


def pivot_table(
    down: Levels, across: Levels, facets: Facets, number: pd.Series | None, summary: Summary, share_of: ShareOf | None
) -> Chart:
    found = pivot(down, across, facets, None if number is None else number.to_numpy(), summary)
    found = as_shares(found, share_of) if share_of else found
    spelled = percent if share_of else figure if number is not None else "{:,.0f}".format
    counted = number is None and not share_of
    rows, columns = [*down.used_names, ALL], [*across.used_names, ALL]
    rules = list(product(*([*((rule,) for rule in level_rules(levels)), ()] for levels in (down, across))))
    x, y, height = grid_axes(columns, rows)
    least = {"least_width": _CELL_WIDTH * len(columns), "least_height": rows_height(y["ticktext"], 22)}
    longest = max(map(label_length, x["ticktext"]))
    below = LINE * lines_in(x["ticktext"]) if longest <= _CELL_WIDTH else min(longest, 200)
    panels = Panels(facets, max(height, 320), gap=below + 6, **least)
    inner = np.pad(np.ones((len(rows) - 1, len(columns) - 1), dtype=bool), (0, 1))
    up, along = np.indices(inner.shape).reshape(2, -1)
    letters = (_GRID_WIDTH - max(map(label_length, y["ticktext"]))) / panels.across / len(columns) / _LETTER_WIDTH
    fits = max(len(spelled(value)) for value in found.values[found.rows > 0]) <= letters
    in_cell = spelled if fits else _brief_share if share_of else _brief
    parts, cells = [], []
    for group in facets.groups:
        values, counts = found.values[group.code], found.rows[group.code]
        for part, paint in ((inner, {"coloraxis": "coloraxis"}), (~inner, {"colorscale": _MARGIN, "showscale": False})):
            z = np.where(part & (counts > 0), values, np.nan)
            labels = [["" if np.isnan(value) else in_cell(value) for value in row] for row in z]
            # Given no size, Plotly shrinks the figures until they fit.
            written = {"text": labels, "texttemplate": "%{text}", "textfont": {"color": "#1c2430"}}
            panels.add(go.Heatmap(z=small(z), xgap=2, ygap=2, hoverinfo="skip", **paint, **written), group.panel)
        # A heat map cannot be clicked, but the point nearest to a click can.
        points = go.Scatter(
            x=along,
            y=up,
            mode="markers",
            marker_color=CLEAR,
            customdata=counts.ravel(),
            hovertext=[" " if counted or np.isnan(value) else f" {spelled(value)}, " for value in values.ravel()],
            hovertemplate="%{y} and %{x}:%{hovertext}%{customdata:,} rows<extra></extra>",
        )
        panels.add(points, group.panel, rules=[(*group.rules, *row, *column) for row, column in rules])
        table = pd.DataFrame(counts if counted else values, columns=_distinct(columns))
        table.insert(0, unused(down.column, table), rows)
        parts.append((group, table))
        cells += [(values[i, j], whose(group, rows[i], columns[j])) for i, j in np.argwhere(inner & (counts > 0))]

    (low, lowest), (high, highest) = min(cells), max(cells)
    if number is not None:
        title, what = SUMMARIES[summary], f"{SUMMARIES[summary].lower()} of {quoted(number.name)}"
    elif share_of:
        title, what = "Share", "share of all rows" if share_of == "all" else f"share of its {share_of}"
    else:
        title, what = "Rows", "count"
    scale = {"colorscale": _SIGNED, "cmid": 0} if low < 0 < high else {"colorscale": _AMOUNT}
    bar = {"title": title, "thickness": 12, "tickformat": "~%" if share_of else None, "lenmode": "pixels", "len": 220}
    drawn = panels.figure(
        x | {"title": across.column, "range": [-0.5, len(columns) - 0.5]},
        y | {"title": down.column, "range": [len(rows) - 0.5, -0.5]},
        coloraxis=scale | {"colorbar": bar | {"y": 1, "yanchor": "top"}},
        hoverdistance=-1,
    )
    sentence = f"Among cells with rows, the {what} runs from {spelled(low)} ({lowest}) to {spelled(high)} ({highest})."
    sentence += link_sentence(down, across) if number is None else ""
    return panels.chart(drawn, sentence, facets.table(parts), (level_places(across), level_places(down)))


def _brief(value: float) -> str:
    """Three significant digits, with the letters that the colour bar has for thousands, millions and more."""
    value = float(f"{value:.3g}")
    for power, letter in ((12, "T"), (9, "B"), (6, "M"), (3, "k")):
        if 10**power <= abs(value) < 1e15:
            return f"{value / 10**power:.3g}{letter}"
    return f"{value:.3g}"


def _brief_share(share: float) -> str:
    return percent(share).replace("under ", "<").replace("over ", ">")


def _distinct(headings: list[str]) -> list[str]:
    """A level may itself be called `ALL`."""
    return [*(unused(name, [ALL]) for name in headings[:-1]), ALL]

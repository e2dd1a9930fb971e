"""Charts of many columns at once."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from core.explore.association import association_matrix, closest, inflation_factors, pair_links
from core.explore.links import Link
from core.figures import plots
from core.figures.lettering import rows_height, ticks
from core.figures.palette import BLUE, GREY, GUIDE, RED
from core.figures.sentences import chance_sentence
from core.figures.shapes import bars, heat_map
from core.figures.style import Chart, blank, nothing_to_draw, small
from core.phrases import counted, figure, joined, listed, quoted
from core.table.table import Table

MOST_BARS = 25
MOST_IN_HEAT_MAP = 30
_INFLATED = 10


def ranking(strengths: pd.DataFrame, target: str) -> Chart:
    top = strengths.dropna(subset="strength").head(MOST_BARS)
    if top.empty:
        return nothing_to_draw("No other column varies.")
    labels = [
        f"{measure} = {value:.2f}" + ("" if real else ", within chance")
        for measure, value, real in zip(top["measure"], top["strength"], top["beyond chance"], strict=True)
    ]
    colour = [BLUE if real else GREY for real in top["beyond chance"]]
    drawn = bars(list(top["column"]), top["strength"], "Strength, from 0 to 1", colour=colour, labels=labels)
    first = top.iloc[0]
    best = Link(first["measure"], first["strength"], first["corrected p"], first["strength by chance"])
    sentence = (
        f"{quoted(first['column'])} has the closest link to {quoted(target)}, a {best.size} one.{chance_sentence(best)}"
        if best.is_real
        else f"No column alone has a link to {quoted(target)} beyond chance."
    )
    cut = f" The chart shows the first {MOST_BARS} of {len(strengths):,}." if len(strengths) > MOST_BARS else ""
    title = f"Strength of each column's link to {target}"
    return Chart(drawn.update_xaxes(range=[0, 1]), sentence + cut, strengths, title=title)


def thumbnail(table: Table, column: str, target: str, as_levels: tuple[str, ...]) -> Chart:
    """The best chart of a column against the target, at the size of a small multiple."""
    kind = plots.offered(table, column, target, as_levels)[0]
    chart = plots.draw(table, plots.Plot(kind, column, target, as_levels, trend="linear", width=200))
    chart.figure.update_layout(height=250, showlegend=False, margin={"t": 6}, font_size=11, yaxis_title=None)
    chart.figure.update_coloraxes(showscale=False)
    chart.figure.update_traces(marker_size=4, selector={"mode": "markers"})
    if kind == "mosaic":  # without a legend, each tile says what it is
        chart.figure.for_each_trace(lambda bar: bar.update(text=[bar.name if label else "" for label in bar.text]))
    return chart


def associations(table: Table, columns: Sequence[str], as_levels: Collection[str]) -> Chart:
    links = pair_links(table, columns, as_levels)
    matrix, sentence = association_matrix(links, columns), "No two of these columns have a link beyond chance."
    if pair := closest(links):
        sentence = f"The closest pair beyond chance is {listed(pair)} ({links[pair].strength:.2f})."
    sentence += (
        " Two numbers are measured by the size of r, a number and a category by η, and two categories by Cramér's V."
    )
    numbers = matrix.reset_index(names="column", allow_duplicates=True)
    return Chart(heat_map(matrix, "Strength"), sentence, numbers, title=f"Associations among {joined(columns, 2)}")


def inflation(table: Table, columns: Sequence[str]) -> Chart:
    factors, rows = inflation_factors(table, columns)
    top = factors.head(MOST_BARS)
    ceiling = max(top[np.isfinite(top)].max() if np.isfinite(top).any() else 0, _INFLATED) * 2
    labels = ["exact copy or sum" if np.isinf(value) else figure(value) for value in top]
    colour = [RED if value > _INFLATED else BLUE for value in top]
    drawn = bars(list(top.index), top.clip(upper=ceiling), "Variance inflation factor", colour=colour, labels=labels)
    drawn.add_vline(_INFLATED, line=GUIDE).update_xaxes(type="log" if ceiling > 100 else "linear")
    high = list(factors.index[factors > _INFLATED])
    sentence = (
        f"The other columns nearly determine {listed(high)} (over {_INFLATED}), so a linear model's coefficients "
        "for them will be unsteady."
        if high
        else f"No factor is over {_INFLATED}, so no column is nearly determined by the others."
    )
    numbers = factors.rename_axis("column").reset_index(name="variance inflation factor")
    title = f"Variance inflation of {joined(columns, 2)}"
    return Chart(drawn, f"{sentence} From the {counted(rows, 'row')} complete in these columns.", numbers, title=title)


def groups(summary: pd.DataFrame, by: str, what: str | None, overall: Link | None = None) -> Chart:
    """`what` names the rate or mean, if the summary has one, and `overall` tells whether it differs."""
    top = summary.head(MOST_BARS)
    size = f"{quoted(by)} has {counted(len(summary), 'level')}"
    size += f"; the chart shows the first {MOST_BARS}, and the table all." if len(summary) > MOST_BARS else "."
    if what is None:
        return Chart(bars(list(top["level"]), top["rows"], "Rows"), size, summary, title=f"Rows by {by}")
    estimate = top.iloc[:, 2]
    axis = ticks(top["level"], 34)
    drawn = blank(f"{what}, with its 95% interval", height=max(110 + rows_height(axis["ticktext"], 24), 200))
    drawn.add_scatter(
        x=small(estimate),
        y=np.arange(len(top)),
        mode="markers",
        marker={"color": BLUE, "size": 9},
        error_x={"array": small(top["95% to"] - estimate), "arrayminus": small(estimate - top["95% from"]), "width": 3},
        customdata=top["rows"].to_numpy(),
        hovertemplate="%{x:,.5~r} in %{customdata:,} rows<extra></extra>",
    )
    drawn.update_yaxes(**axis, autorange="reversed").update_xaxes(showgrid=True)
    if summary.columns[2] == "rate":
        drawn.update_xaxes(tickformat=".0%")
    if overall and summary["95% from"].count() > 1:
        best = summary.loc[summary["95% from"].idxmax()]
        size += (
            f" Allowing for its size, {quoted(best['level'])} is the highest ({figure(best.iloc[2])})."
            if overall.is_real
            else " They differ by no more than chance."
        )
    return Chart(drawn, size, summary, title=f"{what} by {by}")

"""What a projection's axes hold, what they are made of, and what is lost without the rest."""

import numpy as np
import pandas as pd
from plotly.subplots import make_subplots

from core.figures.lettering import ticks
from core.figures.palette import BLUE, ORANGE, SIGNED
from core.figures.shapes import heat_map
from core.figures.style import Chart, blank, small, styled
from core.phrases import WHOLE_NAME, counted, figure, joined, listed, percent, quoted
from core.projection.space import Rebuilt


def explained(shares: np.ndarray, of: str) -> Chart:
    count, cumulative = np.arange(1, len(shares) + 1), np.cumsum(shares)
    drawn = blank("Axis", f"Share of {of}", legend="")
    drawn.add_bar(x=count, y=shares, marker_color=BLUE, name="Each")
    drawn.add_scatter(x=count, y=cumulative, mode="lines+markers", line_color=ORANGE, name="Cumulative")
    drawn.update_yaxes(range=[0, 1.03], tickformat=".0%").update_xaxes(dtick=1 if len(count) <= 15 else None)
    first = min(2, len(shares))
    held = percent(min(cumulative[first - 1].round(9), 1))
    sentence = f"The first {'two axes hold' if first == 2 else 'axis holds'} {held} of {of}."
    if cumulative[-1] >= 0.95 > cumulative[first - 1]:
        sentence += f" It takes {int(np.searchsorted(cumulative, 0.95)) + 1} to hold 95%."
    numbers = pd.DataFrame({"axis": count, "share": shares, "cumulative": cumulative})
    return Chart(drawn, sentence, numbers, title=f"Share of {of} on each axis")


def singular_values(values: np.ndarray) -> Chart:
    count = np.arange(1, len(values) + 1)
    drawn = blank("Axis", "Singular value").add_bar(x=count, y=values, marker_color=BLUE, name="")
    sentence = (
        f"The largest singular value is {figure(values[0])}. Without centring, the first axis often follows the mean."
    )
    numbers = pd.DataFrame({"axis": count, "singular value": values})
    title = "Singular value of each axis"
    return Chart(drawn.update_xaxes(dtick=1 if len(count) <= 15 else None), sentence, numbers, title=title)


def weights(table: pd.DataFrame, title: str) -> Chart:
    top = table.loc[table.iloc[:, :2].abs().max(axis=1).nlargest(16).index].iloc[:, :6]
    reach = float(top.abs().to_numpy().max()) or 1
    drawn = heat_map(top, title, signed=True).update_traces(zmin=-reach, zmax=reach)
    weightiest = listed(table.iloc[:, 0].abs().nlargest(3).index, longest=WHOLE_NAME)
    sentence = f"{quoted(table.columns[0])} is mostly made of {weightiest}."
    cut = f" The chart shows the 16 weightiest of {len(table):,} columns." * (len(table) > 16)
    heading = f"{title} of {joined(top.columns, 3)}"
    return Chart(drawn, sentence + cut, table.reset_index(names="column", allow_duplicates=True), title=heading)


def reconstruction(found: Rebuilt) -> Chart:
    rank = counted(found.rank, "axis", "axes")
    titles = ["The rows as they are", f"Rebuilt from {rank}"]
    drawn = make_subplots(1, 2, subplot_titles=titles, shared_yaxes=True, horizontal_spacing=0.04)
    for col, frame in enumerate((found.original, found.rebuilt), 1):
        drawn.add_heatmap(
            z=small(frame), coloraxis="coloraxis", hovertemplate="%{z:,.5~r}<extra></extra>", row=1, col=col
        )
    drawn.update_xaxes(
        **ticks(found.original.columns, 24, lines=2 if found.original.shape[1] <= 8 else 1)
    ).update_yaxes(autorange="reversed", showticklabels=False)
    drawn.update_layout(coloraxis={"colorscale": SIGNED, "cmid": 0, "colorbar": {"thickness": 12}})
    sentence = (
        f"The first {counted(len(found.original), 'row')}. Over {counted(found.rows, 'training row')}, the root mean "
        f"squared error of a rebuilt value is {figure(round(found.error, 12))}."
    )
    title = f"The rows, and as rebuilt from {rank}"
    return Chart(
        styled(drawn, 460).update_annotations(font_size=14).update_layout(margin_t=56),
        sentence,
        found.rebuilt,
        title=title,
    )

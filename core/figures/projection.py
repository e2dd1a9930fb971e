"""Charts of projections."""

from dataclasses import replace

import numpy as np
import pandas as pd

from core.explore.difference import difference
from core.explore.levels import Levels, levels_of
from core.figures.style import BLUE, ORANGE, Chart, blank
from core.figures.two_numbers import point_traces
from core.phrases import counted, percent, quoted
from core.projection.space import Projection
from core.table.table import Table


def points(projection: Projection, table: Table, colour_by: str | None) -> Chart:
    coordinates, levels = projection.coordinates, None
    if colour_by is not None:
        levels = levels_of(table.column(colour_by))
        levels = replace(levels, codes=levels.codes[projection.rows])
    titles = list(coordinates.columns[:2])
    if projection.shares is not None:
        titles = [f"{name} ({percent(share)})" for name, share in zip(titles, projection.shares, strict=False)]
    x = coordinates.iloc[:, 0].to_numpy()
    flat = len(titles) == 1
    y = np.random.default_rng(0).uniform(size=len(x)) if flat else coordinates.iloc[:, 1].to_numpy()
    drawn = blank(titles[0], "Spread at random, to show each row" if flat else titles[1], height=460, legend=colour_by)
    drawn.add_traces(point_traces(x, y, levels, 7 if len(x) < 1000 else 5))
    drawn.update_yaxes(showticklabels=not flat, showgrid=False, zeroline=False).update_xaxes(zeroline=False)
    numbers = coordinates.set_axis(table.frame.index[projection.rows] + 1).reset_index(names="row")
    return Chart(drawn, _sentence(projection, levels), numbers)


def _sentence(projection: Projection, levels: Levels | None) -> str:
    drawn = len(projection.rows)
    parts = [
        f"Each point is one of the {counted(drawn, 'training row')}."
        if drawn == projection.of_rows
        else f"The points are a sample of {drawn:,} of the {projection.of_rows:,} training rows."
    ]
    if levels:
        axes = projection.coordinates.iloc[:, :2]
        explained = np.array([difference(axes[name].to_numpy(), levels).eta_squared for name in axes])
        if not np.isnan(explained).any():
            share = float(np.average(explained, weights=axes.var()))
            parts.append(f"{quoted(levels.column)} accounts for {percent(share)} of the spread in this picture.")
    return " ".join(parts)


def explained_variance(projection: Projection, of: str = "the variance") -> Chart:
    assert projection.shares is not None
    shares = projection.shares
    count, cumulative = np.arange(1, len(shares) + 1), np.cumsum(shares)
    drawn = blank("Axis", f"Share of {of}", height=460, legend="")
    drawn.add_bar(x=count, y=shares, marker_color=BLUE, name="Each")
    drawn.add_scatter(x=count, y=cumulative, mode="lines+markers", line_color=ORANGE, name="Cumulative")
    drawn.update_yaxes(range=[0, 1.03], tickformat=".0%").update_xaxes(dtick=1 if len(count) <= 15 else None)
    drawn.update_layout(legend={"orientation": "h", "y": 1.08})
    first = min(2, len(shares))
    held = percent(min(cumulative[first - 1].round(9), 1))
    sentence = f"The first {'two axes hold' if first == 2 else 'axis holds'} {held} of {of}."
    if cumulative[-1] >= 0.95 > cumulative[first - 1]:
        sentence += f" It takes {int(np.searchsorted(cumulative, 0.95)) + 1} to hold 95%."
    return Chart(drawn, sentence, pd.DataFrame({"axis": count, "share": shares, "cumulative": cumulative}))

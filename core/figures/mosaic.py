"""A mosaic: each tile's width, height and so area are in proportion to its rows."""

import numpy as np

from core.explore.contingency import Contingency, contingency
from core.explore.levels import OTHER, Levels
from core.explore.links import chi_squared
from core.figures.one_column import as_drawn, chance_sentence, folding_sentence
from core.figures.style import SIGNED, Chart, blank, level_colours, text, texts, ticks
from core.phrases import p_value, quoted

_SHADED_UP_TO = 6
_STANDS_OUT = 1.96


def mosaic(across: Levels, within: Levels, shaded: bool = False) -> Chart:
    found = contingency(across, within)
    tiles, palette = found.tiles(), level_colours(within)
    drawn = blank(across.column, height=440, legend=None if shaded else within.column)
    for name in found.within:
        row = tiles[tiles["within"] == name]
        roomy = (row["width"] > 0.05) & (row["height"] > 0.06)
        labels = [f"{text(name, 16)}<br>{n:,}" if shaded else f"{n:,}" for n in row["rows"]]
        shading = {"color": row["residual"], "coloraxis": "coloraxis"} if shaded else {"color": palette[name]}
        drawn.add_bar(
            x=(row["left"] + row["width"] / 2).to_numpy(),
            width=row["width"].to_numpy(),
            base=row["bottom"].to_numpy(),
            y=row["height"].to_numpy(),
            name=text(name, 28),
            marker={**shading, "line": {"color": "rgba(255,255,255,0.85)", "width": 1.5}},
            text=np.where(roomy, labels, "").tolist(),
            textposition="inside",
            insidetextanchor="middle",
            textangle=0,
            hovertext=[f"{each} and {text(name)}" for each in texts(row["across"])],
            customdata=row[["rows", "height", "residual"]].to_numpy(),
            hovertemplate="%{hovertext}<br>%{customdata[0]:,} rows, %{customdata[1]:.1%} of this column"
            "<br>standardised residual %{customdata[2]:.1f}<extra></extra>",
        )
    columns = tiles.drop_duplicates("across")
    named = columns[columns["width"] > 0.015]  # narrower ones would print over each other, and have their hover
    drawn.update_xaxes(**ticks(named["across"], 20, (named["left"] + named["width"] / 2).to_numpy()), range=[0, 1])
    drawn.update_yaxes(title=f"Share of {text(within.column, 30)}", range=[0, 1], tickformat=".0%", showgrid=False)
    scale = {"colorscale": SIGNED, "cmin": -_SHADED_UP_TO, "cmax": _SHADED_UP_TO}
    drawn.update_layout(
        barmode="overlay",
        legend_traceorder="reversed",
        coloraxis={**scale, "colorbar": {"title": "Residual", "thickness": 12}},
    )
    numbers = tiles.rename(columns={"height": "share of its level", "residual": "standardised residual"})
    return Chart(drawn, _sentence(found, across, within), numbers.drop(columns=["left", "width", "bottom"]))


def _sentence(found: Contingency, across: Levels, within: Levels) -> str:
    test = chi_squared(across, within)
    if not test.freedom:
        return f"There is nothing to compare: {quoted(across.column)} or {quoted(within.column)} has one level here."
    named = np.outer(*(np.not_equal(names, OTHER) for names in (found.across, found.within)))
    i, j = np.unravel_index(np.where(named, found.residuals, -np.inf).argmax(), named.shape)
    excess = (
        f" {quoted(found.across[i])} with {quoted(found.within[j])} stands out as commoner than chance would make it."
        if found.residuals[i, j] > _STANDS_OUT
        else ""
    )
    sparse = " Some pairs of levels expect very few rows, and p allows for that." if test.is_sparse else ""
    more = chance_sentence(test.link) + excess if test.link.is_real else ""
    return (
        f"{as_drawn(across)} and {as_drawn(within)} have {test.link.words} (Cramér's V = {test.link.strength:.3f}, "
        f"χ² = {test.value:,.1f} on {test.freedom:,} degrees of freedom, {p_value(test.link.p)})."
        f"{more}{sparse}{folding_sentence(across, within)}"
    )

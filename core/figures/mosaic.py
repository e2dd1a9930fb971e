"""A mosaic: each tile's width, height and so area are in proportion to its rows."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from core.explore.contingency import Contingency, contingency, subdivided
from core.explore.facets import Facets
from core.explore.levels import OTHER, Levels
from core.explore.links import chi_squared
from core.explore.row_rule import rule_of
from core.figures.panels import CLEAR, WIDTH, Panels
from core.figures.sentences import as_drawn, chance_sentence, link_sentence, range_sentence
from core.figures.style import LINE, SIGNED, Chart, level_colours, lines_in, text, texts, ticks
from core.phrases import p_value, percent, quoted

MOST_TILES = 700
_SHADED_UP_TO = 6
_STANDS_OUT = 1.96
_HOVER_LETTERS = 7000
_EDGE = "rgba(255,255,255,0.85)"


def mosaic(
    across: Levels,
    within: Levels,
    facets: Facets | None = None,
    shaded: bool = False,
    shares: bool = False,
    width: int = WIDTH,
) -> Chart:
    """A colour divides each tile once more, from left to right. Residuals are those within a panel."""
    facets = facets or Facets(len(across.codes))
    shape = len(across.names), len(within.names)
    counts = facets.counts(across.codes * shape[1] + within.codes, shape[0] * shape[1]).reshape(*facets.shape, *shape)
    labels = dict(zip(across.names, ticks(across.names, 20, lines=2)["ticktext"], strict=True))
    below = min(7 * max(len(line) for label in labels.values() for line in label.split("<br>")), 150) + 10
    panels = Panels(facets, 440, least_width=260 if len(across.used) < 6 else 400, least_height=200, gap=below)
    room = int(np.clip(_HOVER_LETTERS // np.count_nonzero(counts), 10, 40))
    hovers = [dict(zip(levels.names, texts(levels.names, room, 1), strict=True)) for levels in (across, within)]
    rules = [{name: rule_of(each, code) for code, name in enumerate(each.names)} for each in (across, within)]
    names, palette = dict(zip(within.names, texts(within.names, 24, 2), strict=True)), level_colours(within)
    parts, axes, strengths, in_legend = [], {}, [], set()

    def add(tiles: pd.DataFrame, group: Any, whole: str, named: bool = False, **paint: Any) -> None:
        pairs = list(zip(tiles["across"], tiles["within"], strict=True))
        amounts = map(percent, tiles["share"]) if shares else map("{:,}".format, tiles["rows"])
        written = [f"{names[pair[1]]}<br>{n}" if named else n for pair, n in zip(pairs, amounts, strict=True)]
        residual = "" if facets.colour else "<br>standardised residual %{customdata[2]:.1f}<extra></extra>"
        bars = _tiles(
            tiles,
            written,
            panels.across,
            insidetextanchor="middle",
            hovertext=[f"{hovers[0][one]} and {hovers[1][other]}" for one, other in pairs],
            customdata=tiles[["rows", "share", "residual"]].to_numpy(np.float32),
            hovertemplate="%{hovertext}<br>%{customdata[0]:,} rows, %{customdata[1]:.1%} of this " + whole + residual,
            **paint,
        )
        panels.add(bars, group.panel, rules=[(*group.rules, rules[0][one], rules[1][other]) for one, other in pairs])

    for panel in facets.panels.groups:
        found = Contingency.of(across, within, counts[panel.code].sum(axis=0))
        every = found.tiles().assign(share=lambda tiles: tiles["height"])
        tiles = every[every["rows"] > 0]
        axes[f"xaxis{panel.panel + 1}"] = _spaced_ticks(every.drop_duplicates("across"), labels, width / panels.across)
        strengths.append((panel, found.strength))
        if facets.colour:
            cells = tiles["across"].map(across.names.index), tiles["within"].map(within.names.index)
            pieces = subdivided(tiles, counts[panel.code][:, cells[0], cells[1]])
            for group in (each for each in facets.groups if each.panel == panel.panel):
                own = pieces[group.colour]
                add(own, group, "tile", marker={"color": panels.colour(group), "line_width": 0}, **panels.named(group))
                numbers = own[["across", "within", "rows", "share"]]
                parts.append((group, numbers.rename(columns={"share": "share of its tile"})))
            frame = {"marker": {"color": CLEAR, "line": {"color": _EDGE, "width": 3}}, "textfont_color": "white"}
            written = [names[name] for name in tiles["within"]]
            panels.add(_tiles(tiles, written, panels.across, hoverinfo="skip", showlegend=False, **frame), panel.panel)
            continue
        edge = {"line": {"color": _EDGE, "width": 1.5}}
        for code, name in enumerate(within.names):
            if len(row := tiles[tiles["within"] == name]):
                fill = {"color": row["residual"], "coloraxis": "coloraxis"} if shaded else {"color": palette[name]}
                entry = {"legendgroup": str(code), "legendrank": code + 1, "showlegend": code not in in_legend}
                add(row, panel, "column", shaded, marker=fill | edge, name=names[name], **entry)
                in_legend.add(code)
        headings = {"height": "share of its level", "residual": "standardised residual"}
        parts.append((panel, every.drop(columns=["left", "width", "bottom", "share"]).rename(columns=headings)))

    scale = {"colorscale": SIGNED, "cmin": -_SHADED_UP_TO, "cmax": _SHADED_UP_TO}
    drawn = panels.figure(
        {"title": across.column, "range": [0, 1], "autotickangles": [0, 90]},
        {"title": f"Share of {within.column}", "range": [0, 1], "tickformat": ".0%", "showgrid": False},
        barmode="overlay",
        uniformtext={"minsize": 10, "mode": "hide"},
        coloraxis={**scale, "colorbar": {"title": "Residual", "thickness": 12}},
    ).update_layout(axes)
    sentence = _sentence(across, within) + range_sentence("V", facets.panels, strengths)
    if facets.colour:
        sentence += link_sentence(across, facets.colour) + link_sentence(within, facets.colour)
    else:
        drawn.update_layout(showlegend=not shaded, legend={"title": text(within.column, 24), "traceorder": "reversed"})
    return panels.chart(drawn, sentence, facets.table(parts))


def _tiles(tiles: pd.DataFrame, labels: list[str], panels_across: int, **more: Any) -> go.Bar:
    roomy = (tiles["width"] > 0.04 * panels_across) & (tiles["height"] > 0.06)
    return go.Bar(
        x=(tiles["left"] + tiles["width"] / 2).to_numpy(),
        width=tiles["width"].to_numpy(),
        base=tiles["bottom"].round(5).tolist(),
        y=tiles["height"].to_numpy(),
        text=np.where(roomy, labels, "").tolist(),
        textposition="inside",
        textangle=0,
        **more,
    )


def _spaced_ticks(columns: pd.DataFrame, labels: dict[str, str], pixels: float) -> dict[str, Any]:
    """Names the widest columns first, and none whose name would touch another's even if both stood upright."""
    kept: dict[float, str] = {}
    for column in columns.sort_values("width", ascending=False, kind="stable").itertuples():
        middle, label = column.left + column.width / 2, labels[column.across]
        if all(abs(middle - at) * pixels >= LINE * lines_in([label, other]) for at, other in kept.items()):
            kept[middle] = label
    places = sorted(kept)
    return ticks([], at=places) | {"ticktext": [kept[at] for at in places]}


def _sentence(across: Levels, within: Levels) -> str:
    found, test = contingency(across, within), chi_squared(across, within)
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
        f"χ² = {test.value:,.1f} on {test.freedom:,} degrees of freedom, {p_value(test.link.p)}).{more}{sparse}"
    )

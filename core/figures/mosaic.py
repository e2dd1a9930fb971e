"""A mosaic: each tile's width, height and so area are in proportion to its rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from core.explore.contingency import Contingency, contingency, subdivided
from core.explore.facets import Facets, Group
from core.explore.levels import OTHER, Levels
from core.explore.links import chi_squared
from core.explore.row_rule import RowRule, rule_of
from core.figures.lettering import LINE, lines_in, text, texts, ticks
from core.figures.palette import SIGNED, level_colours
from core.figures.panels import CLEAR, WIDTH, Panels, arranged, label_length
from core.figures.sentences import as_drawn, chance_sentence, link_sentence, range_sentence
from core.figures.style import Chart, with_whole_legend
from core.phrases import p_value, percent, quoted

MOST_TILES = 600
_SHADED_UP_TO = 6
_STANDS_OUT = 1.96
_HOVER_LETTERS = 7000
_EDGE, _KEY = "rgba(255,255,255,0.85)", "#5b6470"
_HATCHES = ("", "/", ".", "x", "\\", "-", "|", "+")
MOST_HATCHED = len(_HATCHES) - 1
"""One is kept for gaps."""
_Hatches = dict[int, dict[str, Any]]
_Parts = list[tuple[Group, pd.DataFrame]]


@dataclass(frozen=True)
class _Tiler:
    """Draws tiles into the panels."""

    panels: Panels
    across: Levels
    within: Levels
    shares: bool
    hover_letters: int

    @cached_property
    def labels(self) -> dict[str, str]:
        return dict(zip(self.within.names, texts(self.within.names, 24, 2), strict=True))

    @cached_property
    def _known(self) -> list[dict[str, tuple[str, RowRule]]]:
        """For each of the two columns, each level's short label and its rule."""
        return [
            {name: (labels[code], rule_of(levels, code)) for code, name in enumerate(levels.names)}
            for levels in (self.across, self.within)
            if (labels := texts(levels.names, self.hover_letters, 1))
        ]

    def by_level(self, tiles: pd.DataFrame, panel: Group, shaded: bool) -> None:
        palette, labels = level_colours(self.within), self.labels
        for code, name in enumerate(self.within.names):
            if len(row := tiles[tiles["within"] == name]):
                fill = {"color": row["residual"], "coloraxis": "coloraxis"} if shaded else {"color": palette[name]}
                marker = fill | {"line": {"color": _EDGE, "width": 1.5}}
                hover = "column<br>standardised residual %{customdata[2]:.1f}<extra></extra>"
                entry = self.panels.entry(code, labels[name])
                self._add(row, panel, f"{labels[name]}<br>" if shaded else "", hover, marker=marker, **entry)

    def by_colour(self, tiles: pd.DataFrame, panel: Group, counts: np.ndarray, hatches: _Hatches) -> _Parts:
        """Each tile keeps its level's hue, is cut into pieces hatched by the third column, and is then framed."""
        cells = tiles["across"].map(self.across.names.index), tiles["within"].map(self.within.names.index)
        pieces, panels = subdivided(tiles, counts[:, cells[0], cells[1]]), self.panels
        own = [(group, pieces[group.colour]) for group in panels.facets.groups if group.panel == panel.panel]
        palette = level_colours(self.within)
        for group, piece in own:
            hues, edge = piece["within"].map(palette).tolist(), {"color": _EDGE, "width": 0.5}
            marker = {"color": hues, "pattern": hatches[group.colour], "line": edge}
            self._add(piece, group, "", "tile", marker=marker, **panels.named(group, legend=False))
        frame = {"color": CLEAR, "line": {"color": _EDGE, "width": 2.5}}
        panels.add(self._bars(tiles, [""] * len(tiles), hoverinfo="skip", showlegend=False, marker=frame), panel.panel)
        kept = ["across", "within", "rows", "share"]
        return [(group, piece[kept].rename(columns={"share": "share of its tile"})) for group, piece in own]

    def add_keys(self, third: Levels, hatches: _Hatches) -> None:
        """A legend in two parts: the hues, from the top down as in the tiles, and the hatchings."""
        palette, names = level_colours(self.within), texts(third.names, 24, 2)
        hues = [(self.labels[name], {"color": palette[name]}) for name in reversed(self.within.used_names)]
        hatched = [(names[code], {"color": _KEY, "pattern": hatches[code] | {"fgopacity": 1}}) for code in third.used]
        for part, levels, keys in (("hues", self.within, hues), ("hatchings", third, hatched)):
            heading = {"legendgroup": part, "legendgrouptitle_text": text(levels.column, 24)}
            for label, marker in keys:
                self.panels.add(go.Bar(x=[None], y=[None], name=label, marker=marker, **heading), 0)

    def _add(self, tiles: pd.DataFrame, group: Group, above: str, hover: str, **more: Any) -> None:
        pairs = [(self._known[0][a], self._known[1][b]) for a, b in zip(tiles["across"], tiles["within"], strict=True)]
        amounts = map(percent, tiles["share"]) if self.shares else map("{:,}".format, tiles["rows"])
        bars = self._bars(
            tiles,
            [above + amount for amount in amounts],
            insidetextanchor="middle",
            hovertext=[f"{one[0]} and {other[0]}" for one, other in pairs],
            customdata=tiles[["rows", "share", "residual"]].to_numpy(),
            hovertemplate="%{hovertext}<br>%{customdata[0]:,} rows, %{customdata[1]:.1%} of this " + hover,
            **more,
        )
        self.panels.add(bars, group.panel, rules=[(*group.rules, one[1], other[1]) for one, other in pairs])

    def _bars(self, tiles: pd.DataFrame, labels: list[str], **more: Any) -> go.Bar:
        roomy = (tiles["width"] > 0.04 * self.panels.across) & (tiles["height"] > 0.06)
        return go.Bar(
            x=(tiles["left"] + tiles["width"] / 2).to_numpy(np.float32),
            width=tiles["width"].to_numpy(),
            base=tiles["bottom"].round(5).tolist(),
            y=tiles["height"].to_numpy(),
            text=np.where(roomy, labels, "").tolist(),
            textposition="inside",
            textangle=0,
            **more,
        )


def mosaic(
    across: Levels,
    within: Levels,
    facets: Facets | None = None,
    shaded: bool = False,
    shares: bool = False,
    width: int = WIDTH,
) -> Chart:
    """The facets' colour divides each tile once more, from left to right. Residuals are those within a panel."""
    facets, shape = facets or Facets(len(across.codes)), (len(across.names), len(within.names))
    counts = facets.counts(across.codes * shape[1] + within.codes, shape[0] * shape[1]).reshape(*facets.shape, *shape)
    found = {panel: Contingency.of(across, within, counts[panel.code].sum(axis=0)) for panel in facets.panels.groups}
    every = {panel: table.tiles() for panel, table in found.items()}
    least_width = 260 if len(across.used) < 8 else 400
    axes, below = _column_axes(list(every.values()), across, width / arranged(len(found), least_width)[1])
    panels = Panels(facets, 420, least_width=least_width, least_height=180, gap=below)
    hover_letters = int(np.clip(_HOVER_LETTERS // np.count_nonzero(counts), 8, 40))
    tiler, parts = _Tiler(panels, across, within, shares, hover_letters), []
    hatches = _hatches(facets.colour) if facets.colour else {}
    for panel, tiles in every.items():
        filled = tiles[tiles["rows"] > 0].assign(share=lambda own: own["height"])
        if facets.colour:
            parts += tiler.by_colour(filled, panel, counts[panel.code], hatches)
        else:
            tiler.by_level(filled, panel, shaded)
            headings = {"height": "share of its level", "residual": "standardised residual"}
            parts.append((panel, tiles.drop(columns=["left", "width", "bottom"]).rename(columns=headings)))
    if facets.colour:
        tiler.add_keys(facets.colour, hatches)
    scale = {"colorscale": SIGNED, "cmin": -_SHADED_UP_TO, "cmax": _SHADED_UP_TO}
    drawn = panels.figure(
        {"title": across.column, "range": [0, 1]},
        {"title": f"Share of {within.column}", "range": [0, 1], "tickformat": ".0%", "showgrid": False},
        barmode="overlay",
        uniformtext={"minsize": 10, "mode": "hide"},
        coloraxis={**scale, "colorbar": {"title": "Residual", "thickness": 12}},
    ).update_layout(axes)
    strengths = [(panel, table.strength) for panel, table in found.items()]
    sentence = _sentence(across, within) + range_sentence("V", facets.panels, strengths)
    if facets.colour:
        sentence += link_sentence(across, facets.colour) + link_sentence(within, facets.colour)
        drawn.update_layout(legend={"title_text": "", "itemclick": False, "itemdoubleclick": False})
        # A legend ends above the names of the columns.
        with_whole_legend(drawn.update_layout(height=drawn.layout.height - below)).layout.height += below
    else:
        drawn.update_layout(showlegend=not shaded, legend={"title": text(within.column, 24), "traceorder": "reversed"})
    return panels.chart(drawn, sentence, facets.table(parts))


def _hatches(levels: Levels) -> _Hatches:
    """By a level's code. The commonest is left plain."""
    codes = sorted(levels.used, key=lambda code: -levels.counts[code])
    return {
        code: {"shape": shape, "fillmode": "overlay", "fgopacity": 0.55, "size": 7, "solidity": 0.2}
        for code, shape in zip(codes, _HATCHES, strict=False)
    }


def _column_axes(panels: list[pd.DataFrame], across: Levels, pixels: float) -> tuple[dict[str, Any], int]:
    """Each panel's names of its columns, and the height that they take.

    The widest columns are named first, and none whose name would touch another's even if both stood upright.
    """
    labels = dict(zip(across.names, texts(across.names, 18 if pixels > 250 else 14, 2), strict=True))
    length = {label: label_length(label) for label in labels.values()}
    axes, level = {}, True
    for number, tiles in enumerate(panels, 1):
        kept: dict[float, str] = {}
        for column in tiles.drop_duplicates("across").sort_values("width", ascending=False, kind="stable").itertuples():
            middle, label = column.left + column.width / 2, labels[column.across]
            if all(abs(middle - at) * pixels >= LINE * lines_in([label, other]) for at, other in kept.items()):
                kept[middle] = label
                level &= length[label] <= column.width * pixels + 10
        axes[f"xaxis{number}"] = ticks([], at=sorted(kept)) | {"ticktext": [kept[at] for at in sorted(kept)]}
    # Plotly turns labels that touch, but does not see those of the next panel.
    turning = {"autotickangles": [0, 90]} if level or len(panels) == 1 else {"tickangle": 90}
    below = LINE * lines_in(labels.values()) if level else min(max(length.values()), 140)
    return {name: axis | turning for name, axis in axes.items()}, below + 10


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
    p = p_value(test.link.p)
    sparse = f"). Some pairs of levels expect too few rows for χ²'s usual p; corrected for that, {p}."
    more = chance_sentence(test.link) + excess if test.link.is_real else ""
    return (
        f"{as_drawn(across)} and {as_drawn(within)} have {test.link.words} (Cramér's V = {test.link.strength:.3f}, "
        f"χ² = {test.value:,.1f} on {test.freedom:,} degrees of freedom{sparse if test.is_sparse else f', {p}).'}{more}"
    )

"""Small multiples on shared axes with one legend, and the rows that each mark in them stands for."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from core.explore.facets import Facets, Group
from core.explore.levels import MISSING, OTHER, Levels
from core.explore.marks import Axis, Marks, Plane
from core.explore.row_rule import RowRule, Rules, rule_of
from core.figures.labels import columns
from core.figures.lettering import LINE, lines_in, text, texts
from core.figures.palette import BLUE, level_colours
from core.figures.style import Chart, blank, small, with_whole_legend

WIDTH = 820
"""About how many pixels the panels have between them, on a laptop."""
CLEAR = "rgba(0,0,0,0)"
_TINT = "rgba(139,146,156,0.07)"
_MOST_ACROSS = 4
_LEAST_HEIGHT = 150


def number_axis(title: object, log: bool = False, tickformat: str | None = None, **more: Any) -> dict[str, Any]:
    """With room for more ticks, a log axis would label every digit, and without a format it would use two sizes."""
    scale = {"type": "log", "nticks": 4, "tickformat": tickformat or ",.12~g"}
    scale = scale if log else {"type": "linear", "tickformat": tickformat}
    return {"title": title, "hoverformat": ",.7~r", **scale, **more}


def sent(values: Any, log: bool = False) -> np.ndarray:
    """Half the bytes would not hold the smallest values that a log axis shows."""
    return np.asarray(values, dtype=float) if log else small(values)


def label_length(label: str) -> int:
    """About how many pixels its longest line takes."""
    return 7 * max(map(columns, label.split("<br>")))


def level_rules(levels: Levels) -> list[RowRule]:
    """Of the levels that have rows."""
    return [rule_of(levels, code) for code in levels.used]


def level_places(levels: Levels) -> dict[float, Rules]:
    """They stand at 0, 1, 2…"""
    return {at: (rule,) for at, rule in enumerate(level_rules(levels))}


def arranged(panels: int, least_width: int) -> tuple[int, int]:
    """How many rows and columns of them there are. Four make a square."""
    most = 2 if panels == 4 and least_width < WIDTH / 2 else int(np.clip(WIDTH // max(least_width, 1), 1, _MOST_ACROSS))
    down = math.ceil(panels / most)
    return down, math.ceil(panels / down)


class Panels:
    def __init__(
        self, facets: Facets, height: int = 400, *, least_width: int = 0, least_height: int = 0, gap: int = 0
    ) -> None:
        """`height` is that of a single panel, and `gap` the room for ticks under every row of panels."""
        self.facets, self.count = facets, len(facets.panels.groups)
        self.down, self.across = arranged(self.count, least_width)
        self._titles = texts(_headings(facets.split), 100 // self.across, 2) if facets.split else []
        self._own_ticks, self._gap = gap > 0, gap + LINE * (lines_in(self._titles) + 1)
        self._height = max(height, self.down * (max(least_height, _LEAST_HEIGHT) + self._gap) + 50)
        self._height = height if self.count == 1 else self._height
        self._names = texts(facets.colour.names, 24, 2) if facets.colour else [""]
        self._palette = level_colours(facets.colour) if facets.colour else {}
        self._in_legend: set[int] = set()
        self._traces: list[Any] = []
        self._rules: dict[int, Sequence[Rules]] = {}
        self._rows: dict[int, np.ndarray] = {}

    def colour(self, group: Group) -> str:
        return self._palette[group.levels[-1]] if self.facets.colour else BLUE

    def named(self, group: Group, legend: bool = True) -> dict[str, Any]:
        """Ties a trace to its colour's entry in the legend, which the first such trace makes."""
        if not self.facets.colour:
            return {"name": "", "showlegend": False}
        return self.entry(group.colour, self._names[group.colour], legend)

    def entry(self, code: int, label: str, legend: bool = True) -> dict[str, Any]:
        first = legend and code not in self._in_legend
        self._in_legend |= {code} if first else set()
        return {"name": label, "legendgroup": str(code), "legendrank": code + 1, "showlegend": first}

    def add(
        self, trace: Any, panel: int, *, rules: Sequence[Rules] | None = None, rows: np.ndarray | None = None
    ) -> None:
        if rules is not None:
            self._rules[len(self._traces)] = rules
        if rows is not None:
            self._rows[len(self._traces)] = rows
        if trace.type == "pie":
            trace.domain = dict(zip("xy", self._domain(panel), strict=True))
        elif panel:
            trace.xaxis, trace.yaxis = f"x{panel + 1}", f"y{panel + 1}"
        self._traces.append(trace)

    def figure(self, x: dict[str, Any] | None = None, y: dict[str, Any] | None = None, **layout: Any) -> go.Figure:
        """The axes' titles are plain text."""
        colour = self.facets.colour
        drawn = blank(height=self._height, legend=colour.column if colour else None).add_traces(self._traces)
        for panel in range(self.count if x is not None and y is not None else 0):
            axes = self._axes(panel, x or {}, y or {})
            if not panel:
                layout |= axes
            for name in axes if panel else ():  # to set a new axis takes a third of the time that updating it does
                drawn.layout[name] = axes[name]
        titles = [self._title(panel, title) for panel, title in enumerate(self._titles)]
        if titles:
            margin = {"t": 34 + LINE * lines_in(self._titles), "pad": 2}
            layout |= {"annotations": titles, "margin": margin, "plot_bgcolor": _TINT}
        return drawn.update_layout(legend_tracegroupgap=0, **layout)

    def chart(
        self, drawn: go.Figure, sentence: str, numbers: pd.DataFrame, plane: tuple[Axis, Axis] | None = None
    ) -> Chart:
        """`plots.draw` gives it its title."""
        planes = {
            f"x{_suffix(group.panel)}": Plane(*plane, group.rules) for group in self.facets.panels.groups if plane
        }
        if planes and not self._rules:  # while a drag selects, Streamlit reports no click
            drawn.update_layout(dragmode="select")
        drawn = with_whole_legend(drawn) if drawn.layout.showlegend else drawn
        if self.count > 1:
            drawn.layout.margin.update(self._margins(drawn))
        return Chart(drawn, sentence, numbers, title="", marks=Marks(self._rules, self._rows, planes))

    def _margins(self, drawn: go.Figure) -> dict[str, int]:
        """About what the labels need. Plotly would widen the margins itself, but by drawing every panel twice."""
        names = [drawn.layout.legend.title.text, *(trace.name for trace in drawn.data)]
        beside = drawn.layout.showlegend and drawn.layout.legend.orientation != "h"
        right = 75 + max((label_length(name) for name in names if name), default=0) if beside else 10
        return {"l": 84, "r": right, "b": 68 + self._gap * self._own_ticks}

    def _domain(self, panel: int) -> tuple[list[float], list[float]]:
        row, column = divmod(panel, self.across)
        beside, between = 0.03, self._gap / (self._height - 90)
        wide, high = (1 + beside) / self.across, (1 + between) / self.down
        x, y = [column * wide, (column + 1) * wide - beside], [1 - (row + 1) * high + between, 1 - row * high]
        return np.clip(x, 0, 1).round(4).tolist(), np.clip(y, 0, 1).round(4).tolist()

    def _axes(self, panel: int, x: dict[str, Any], y: dict[str, Any]) -> dict[str, Any]:
        lowest, leftmost = panel + self.across >= self.count, panel % self.across == 0
        room = {"x": 60 if self.across < 3 else 30, "y": 45 if self.down == 1 else 26}
        axes = {}
        for letter, other, given, outer, domain in zip(
            "xy", "yx", (x, y), (lowest, leftmost), self._domain(panel), strict=True
        ):
            title = text(given["title"], room[letter]) if outer and given.get("title") else None
            axis = {"automargin": True, **given, "title": {"text": title}}
            if self.count > 1:
                own = letter == "x" and self._own_ticks
                axis |= {"domain": domain, "anchor": other + _suffix(panel), "showticklabels": outer or own}
                axis |= {"matches": letter, "scaleanchor": None} if panel and not own else {}
            axes[f"{letter}axis{_suffix(panel)}"] = axis
        return axes

    def _title(self, panel: int, title: str) -> dict[str, Any]:
        x, y = self._domain(panel)
        place = {"xref": "paper", "yref": "paper", "xanchor": "center", "yanchor": "bottom", "yshift": 2}
        return {"text": title, "x": sum(x) / 2, "y": y[1], "showarrow": False, "font": {"size": 13}, **place}


def _headings(split: Levels) -> list[str]:
    """A number or a code alone would not say what it is of."""
    names = set(split.used_names) - {MISSING, OTHER}
    bare = len(split.column) <= 20 and (bool(split.spans) or max(map(len, names), default=0) <= 5)
    return [f"{split.column}: {name}" if bare else name for name in split.used_names]


def _suffix(panel: int) -> str:
    return str(panel + 1) if panel else ""

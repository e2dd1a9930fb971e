"""A number within each level of another column: boxes, violins and densities. Its values can all be drawn."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from core.explore import distribution
from core.explore.distribution import MOST_OUTLIERS_DRAWN, Box
from core.explore.drawable import scaled, unscaled
from core.explore.facets import MOST_GROUPS, Facets, Group, grouped
from core.explore.levels import MOST_LEVELS, Levels
from core.explore.row_rule import RowRule, Rules, rule_of
from core.explore.thinning import MOST_POINTS, thinned
from core.figures.lettering import LINE, lines_in, text, ticks
from core.figures.palette import faded, level_colours
from core.figures.panels import CLEAR, WIDTH, Panels, label_length, level_places, number_axis, sent
from core.figures.sentences import difference_sentence, differences_sentence, spread_sentence
from core.figures.style import Chart, small

MOST_BOXES, MOST_VIOLINS = 240, 120
_MOST_OUTLIERS, _MOST_CURVE_POINTS = 2400, 6400
_LEVEL_WIDTH = 0.88
_HOVER = (
    "%{customdata[0]:,} rows<br>median %{customdata[1]:,.6~r}<br>quartiles %{customdata[2]:,.6~r} and "
    "%{customdata[3]:,.6~r}"
)


@dataclass(frozen=True)
class _Slot:
    """The place of one box or violin."""

    group: Group
    level: str
    position: float
    colour: str
    values: np.ndarray
    rules: Rules


def box_traces(found: Box, position: int, name: str, colour: str, *, across: bool = False) -> list[go.Box | go.Scatter]:
    whole = _boxes([found], [position], colour, across, name=text(name), width=0.6, hoverinfo="x" if across else "y")
    return [whole, _outliers([found], [position], colour, across)] if found.outliers else [whole]


def _boxes(found: Sequence[Box], positions: Sequence[float], colour: str, across: bool = False, **more: Any) -> go.Box:
    parts = {"q1": "q1", "median": "median", "q3": "q3", "lowerfence": "low", "upperfence": "high"}
    return go.Box(
        {"y" if across else "x": positions}
        | {key: [getattr(box, part) for box in found] for key, part in parts.items()},
        orientation="h" if across else "v",
        line={"color": colour, "width": 2 if len(found) < 8 else 1.2},
        fillcolor=faded(colour, 0.35),
        **more,
    )


def _outliers(
    found: Sequence[Box], positions: Sequence[float], colour: str, across: bool = False, **more: Any
) -> go.Scatter:
    at, along = ("y", "x") if across else ("x", "y")
    places = np.repeat(positions, [len(box.drawn) for box in found]).astype(np.float32)
    beyond = {at: places, along: np.concatenate([box.drawn for box in found])}
    return go.Scatter(
        beyond, mode="markers", marker={"color": colour, "size": 5, "opacity": 0.7}, hoverinfo=along, **more
    )


def boxes(
    column: pd.Series,
    levels: Levels | None,
    facets: Facets | None = None,
    log: bool = False,
    smoothing: float | None = None,
    width: int = WIDTH,
) -> Chart:
    """With `smoothing`, each box is drawn inside its violin."""
    name, facets = str(column.name), facets or Facets(len(column))
    axis, tones = _level_axis(levels, facets, width), len(facets.colour.used) if facets.colour else 1
    labels = axis["ticktext"]
    upright = max(map(label_length, labels)) if len(labels) > MOST_LEVELS + 1 else 0
    panels = Panels(facets, 400 + upright, least_width=len(labels) * max(LINE * lines_in(labels) + 4, 12 * tones))
    slots, room, parts = _slots(column.to_numpy(), levels, panels), _LEVEL_WIDTH / tones, []
    for (group, colour), run in groupby(slots, lambda slot: (slot.group, slot.colour)):
        own = list(run)
        most = min(MOST_OUTLIERS_DRAWN, _MOST_OUTLIERS // len(slots))
        found = [box for slot in own if (box := distribution.box(slot.values, log, most))]
        positions, tied = [slot.position for slot in own], panels.named(group, legend=False)
        if smoothing:
            outline, curves = _violins(own, room, smoothing, log, min(200, _MOST_CURVE_POINTS // 2 // len(slots)))
            panels.add(outline.update(tied), group.panel)
            parts += [(group, curve) for curve in curves]
        else:
            rows = [{"level": slot.level, **asdict(box)} for slot, box in zip(own, found, strict=True)]
            parts.append((group, pd.DataFrame(rows).drop(columns="drawn")))
        thin = smoothing and any(box.low < box.high or box.outliers for box in found)
        legend = panels.named(group) if facets.colour else {"name": text(own[0].level) if len(own) == 1 else ""}
        drawn = _boxes(found, positions, colour, width=room * (0.1 if thin else 0.7), hoverinfo="skip", **legend)
        panels.add(drawn, group.panel)
        panels.add(_covers(found, positions, room * 0.7).update(tied), group.panel, rules=[slot.rules for slot in own])
        if not smoothing and any(box.outliers for box in found):
            rules = [
                (*slot.rules, RowRule(name, low=value, high=value))
                for slot, box in zip(own, found, strict=True)
                for value in box.drawn.tolist()
            ]
            panels.add(_outliers(found, positions, colour, **tied), group.panel, rules=rules)
    sentence = difference_sentence(column, levels, log) if levels else spread_sentence(column)
    return panels.chart(
        panels.figure(axis, number_axis(name, log), barmode="overlay"),
        sentence + differences_sentence(column, facets, log),
        facets.table(parts),
        (_places(levels, facets.colour) if levels else None, name),
    )


def _level_axis(levels: Levels | None, facets: Facets, width: int) -> dict[str, Any]:
    names, counts = (levels.used_names, levels.counts[levels.used]) if levels else (["all rows"], [facets.rows])
    axis = ticks(names, 22, lines=int(np.clip(width // len(names) // LINE - 1, 1, 2 if facets.split else 3)))
    if not facets.columns and len(names) * LINE * (lines_in(axis["ticktext"]) + 1) <= width == WIDTH:
        axis["ticktext"] = [f"{name}<br>n = {rows:,}" for name, rows in zip(axis["ticktext"], counts, strict=True)]
    # On a slant, Plotly would hide the last names where they pass the chart's edge.
    return axis | {"autotickangles": [0, 90], "title": levels and levels.column, "range": [-0.6, len(names) - 0.4]}


def _slots(values: np.ndarray, levels: Levels | None, panels: Panels) -> list[_Slot]:
    """Colours stand side by side within a level. Without them, each level has its own while there are few boxes."""
    facets, size = panels.facets, len(levels.names) if levels else 1
    pieces = dict(enumerate(grouped(values, facets.codes * size + (levels.codes if levels else 0))))
    shifts, used = _shifts(facets.colour), levels.used if levels else [0]
    few = len(used) <= MOST_LEVELS + 1 and len(used) * panels.count <= MOST_GROUPS / 2
    own = level_colours(levels) if levels and few and not facets.colour else {}
    slots = []
    for group in facets.groups:
        for position, code in enumerate(used):
            if len(piece := pieces.get(group.code * size + code, values[:0])):
                level, rules = (levels.names[code], (rule_of(levels, code),)) if levels else ("all rows", ())
                colour = own.get(level) or panels.colour(group)
                slots.append(
                    _Slot(group, level, round(position + shifts[group.colour], 3), colour, piece, group.rules + rules)
                )
    return slots


def _shifts(colour: Levels | None) -> dict[int, float]:
    """How far from the middle of its level each colour stands."""
    codes = colour.used if colour else [0]
    return {code: (at - (len(codes) - 1) / 2) * _LEVEL_WIDTH / len(codes) for at, code in enumerate(codes)}


def _places(levels: Levels, colour: Levels | None) -> dict[float, Rules]:
    tones = {shift: (rule_of(colour, code),) if colour else () for code, shift in _shifts(colour).items()}
    return {at + shift: level + tone for at, level in level_places(levels).items() for shift, tone in tones.items()}


def _covers(found: Sequence[Box], positions: Sequence[float], width: float) -> go.Bar:
    """A box cannot be clicked, but a clear bar over it can."""
    return go.Bar(
        x=positions,
        base=[box.low for box in found],
        y=[box.high - box.low for box in found],
        width=width,
        marker={"color": CLEAR, "line_width": 0},
        customdata=np.array([[box.rows, box.median, box.q1, box.q3] for box in found]),
        hovertemplate=_HOVER,
    )


def _violins(
    slots: Sequence[_Slot], room: float, smoothing: float, log: bool, points: int
) -> tuple[go.Scatter, list[dict[str, Any]]]:
    """Their outlines as one trace, and the numbers of each."""
    x, y, curves = list[float](), list[float](), []
    for slot in slots:
        places = scaled(slot.values, log)
        if curve := distribution.density(places, smoothing):
            inside = (curve.x >= places.min()) & (curve.x <= places.max())
            along, density = thinned(curve.x[inside], curve.y[inside], points)
            half, values = density / curve.y.max() * room / 2, unscaled(along, log)
            x += [*(slot.position - half), *(slot.position + half[::-1]), np.nan]
            y += [*values, *values[::-1], np.nan]
            curves.append({"level": slot.level, "value": values, "density": density})
    paint = {"fillcolor": faded(slots[0].colour, 0.35), "line": {"color": slots[0].colour, "width": 1.5}}
    return go.Scatter(x=small(x), y=sent(y, log), mode="lines", fill="toself", hoverinfo="skip", **paint), curves


def densities(column: pd.Series, facets: Facets, log: bool = False, smoothing: float = 1.0) -> Chart:
    """A curve for each group or, for values that do not vary, a line where they lie."""
    groups = facets.parts(scaled(column.to_numpy(), log))
    curves = {group: distribution.density(places, smoothing) for group, places in groups.items()}
    top = max((curve.y.max() for curve in curves.values() if curve), default=1.0)
    panels, parts = Panels(facets), []
    for group, curve in curves.items():
        line: dict[str, Any] = {"color": panels.colour(group), "width": 2}
        if curve:
            places, y = thinned(curve.x, curve.y, min(MOST_POINTS, _MOST_CURVE_POINTS // len(curves)))
            paint = {"line": line, "fill": "tozeroy", "fillcolor": faded(line["color"], 0.18)}
            parts.append((group, {"value": unscaled(places, log), "density": y}))
        else:
            places, y, paint = groups[group][[0, 0]], np.array([0, top]), {"line": line | {"dash": "dot"}}
        x = sent(unscaled(places, log), log)
        panels.add(go.Scatter(x=x, y=small(y), mode="lines", **paint, **panels.named(group)), group.panel)
    drawn = panels.figure(number_axis(column.name, log), number_axis("Density of the log" if log else "Density"))
    sentence = difference_sentence(column, facets.colour, log) if facets.colour else spread_sentence(column)
    sentence += differences_sentence(column, facets.panels, log)
    return panels.chart(drawn, sentence, facets.table(parts), (str(column.name), None))

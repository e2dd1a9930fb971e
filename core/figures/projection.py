"""A projection's points, with what can be laid over them."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.io.json import to_json_plotly
from scipy.optimize import isotonic_regression

from core.explore.levels import Levels, levels_of
from core.explore.marks import Marks
from core.figures.lettering import lines_in, text, texts
from core.figures.palette import BLUE, GREY, colours, level_colours
from core.figures.style import Chart, blank, small, with_whole_legend
from core.phrases import counted, figure, joined, percent
from core.projection.regions import Regions
from core.projection.space import Points, Projection
from core.table.table import Table

_ON_HOVER, _ARROWS = 6, 8
_HOVER_BYTES = 120_000
"""For the training points. The more there are, the fewer of its row's values each can show."""
_PIXELS_UP = 270
"""The least that the points take, from the lowest to the highest."""


@dataclass(frozen=True)
class Look:
    axes: tuple[str, ...]
    """One, two or three."""
    colour_by: str | None = None
    held_out: bool = False
    biplot: bool = False
    regions: bool = False
    name_classes: bool = False


def points(projection: Projection, table: Table, look: Look) -> Chart:
    levels = None if look.colour_by is None else levels_of(table.column(look.colour_by))
    shares = dict(
        zip(projection.training.coordinates, [] if projection.shares is None else projection.shares, strict=False)
    )
    titles = [f"{name} ({percent(shares[name])})" if name in shares else name for name in look.axes]
    drawn = blank(titles[0], [*titles, "Spread at random, to show each row"][1], height=420, legend=look.colour_by)
    shown = [projection.training, *([projection.held_out] if look.held_out and projection.held_out else [])]
    told = _on_hover(table, projection.training.rows, look.colour_by)
    traces = [
        each for at, part in enumerate(shown) for each in _traces(part, table, levels, look, told, held_out=at > 0)
    ]
    drawn.add_traces([trace for trace, _ in traces])
    drawn.update_yaxes(showticklabels=len(titles) > 1, showgrid=False, zeroline=False).update_xaxes(zeroline=False)
    places = projection.training.coordinates[list(look.axes)]
    if len(titles) == 3:
        scene = {f"{axis}axis_title": text(title) for axis, title in zip("xyz", titles, strict=True)}
        drawn.update_layout(scene_camera_eye=dict.fromkeys("xyz", 1.55))  # from nearer, the axes are cut off
        drawn.update_layout(scene=scene, height=560, xaxis_visible=False, yaxis_visible=False)
    else:
        drawn.update_layout(dragmode="lasso")
    if len(titles) == 2:
        span = float(np.ptp(places.iloc[:, 1]))
        if look.name_classes and levels:
            middles, labels = (
                places.groupby(levels.codes[projection.training.rows]).median(),
                texts(levels.names, 26, 1),
            )
            _name(drawn, middles.to_numpy(), [labels[code] for code in middles.index], span, 13)
        if look.biplot and projection.weights is not None:
            _arrows(drawn, projection.weights[list(look.axes)], float(places.abs().quantile(0.98).min()), span)
    numbers = [
        each.coordinates.set_axis(table.frame.index[each.rows] + 1)
        .reset_index(names="row", allow_duplicates=True)
        .assign(set=name)
        for each, name in zip(shown, ("training", "held out"), strict=False)
    ]
    rows = {at: table.frame.index[each].to_numpy() for at, (_, each) in enumerate(traces)}
    marks = Marks(rows=rows) if len(titles) < 3 else None
    title = f"The rows on {joined(look.axes)}" + (f", by {look.colour_by}" if look.colour_by else "")
    return Chart(with_whole_legend(drawn), _sentence(projection, look), pd.concat(numbers), title=title, marks=marks)


def _traces(
    of: Points, table: Table, levels: Levels | None, look: Look, told: list[str], *, held_out: bool
) -> list[tuple[go.Scatter | go.Scatter3d, np.ndarray]]:
    """Each with the rows of its points."""
    places = of.coordinates[list(look.axes)].to_numpy()
    if len(look.axes) == 1:
        places = np.column_stack([places, np.random.default_rng(0).uniform(size=len(places))])
    levels = levels or Levels("", ("",), np.zeros(table.rows, dtype=int))
    palette, codes, hover = level_colours(levels), levels.codes[of.rows], _hover(table, of.rows, told)
    lines = ["Row %{customdata[0]}", *(f"{text(name, 20)}: %{{customdata[{at}]}}" for at, name in enumerate(told, 1))]
    solid = len(look.axes) == 3
    size = 3 if solid else 7 if len(places) < 1000 else 5
    marker = (
        {"symbol": "diamond-open", "size": size + 3, "line_width": 2} if held_out else {"size": size, "opacity": 0.75}
    )
    return [
        (
            (go.Scatter3d if solid else go.Scatter)(
                **{axis: small(values) for axis, values in zip("xyz", places[codes == code].T, strict=False)},
                mode="markers",
                marker=marker | {"color": palette[name] if name else BLUE},
                name=label,
                legendgroup=str(code),
                showlegend=not held_out,
                customdata=hover[codes == code],
                hovertemplate="<br>".join(lines) + "<extra></extra>",
            ),
            of.rows[codes == code],
        )
        for code, (name, label) in enumerate(zip(levels.names, texts(levels.names, 26, 3), strict=True))
        if np.any(codes == code)
    ]


def _on_hover(table: Table, rows: np.ndarray, first: str | None) -> list[str]:
    names = sorted(table.kinds, key=lambda name: (name != first, table.kinds[name] == "identifier"))[:_ON_HOVER]
    sizes = np.cumsum([len(to_json_plotly(values.tolist())) for values in _hover(table, rows, names).T])
    return [name for name, size in zip(names, sizes[1:], strict=True) if size <= _HOVER_BYTES]


def _hover(table: Table, rows: np.ndarray, names: list[str]) -> np.ndarray:
    """Each row's number, and its values as text."""
    part = table.frame[names].iloc[rows]
    cells = [(part.index + 1).tolist()]
    for _, column in part.items():
        values = column.map(figure) if column.dtype.kind == "f" else column
        codes, distinct = pd.factorize(values.where(column.notna()))
        cells.append(np.array([*(text(value, 20) for value in distinct), "–"], object)[codes].tolist())
    return np.array(cells, dtype=object).T


def _name(drawn: go.Figure, places: np.ndarray, labels: list[str], span: float, size: int) -> None:
    """Each label gets a height of its own, as near its place as can be, so that none overlap at any width."""
    order = np.argsort(places[:, 1])
    heights = np.array([1.3 * size * lines_in([labels[at]]) + 4 for at in order]) * span / _PIXELS_UP
    stacked = np.cumsum(heights) - heights / 2
    for at, y in zip(order, isotonic_regression(places[order, 1] - stacked).x + stacked, strict=True):
        x, own = places[at]
        drawn.add_shape(type="line", x0=x, x1=x, y0=own, y1=y, line={"color": GREY, "width": 1})
        font = {"color": "#1a1a1a", "size": size}
        drawn.add_annotation(x=x, y=y, text=labels[at], showarrow=False, font=font, bgcolor="rgba(255,255,255,0.8)")


def _arrows(drawn: go.Figure, weights: pd.DataFrame, reach: float, span: float) -> None:
    lengths = np.hypot(*weights.to_numpy().T)
    tips = (weights * reach / (lengths.max() or 1)).iloc[np.argsort(-lengths)[:_ARROWS]]
    for x, y in tips.to_numpy():
        drawn.add_annotation(x=x, y=y, ax=0, ay=0, axref="x", ayref="y", text="", arrowhead=2, arrowcolor=GREY)
    _name(drawn, tips.to_numpy() * 1.12, texts(tips.index, 40, 2), span, 11)


def _sentence(projection: Projection, look: Look) -> str:
    drawn = len(projection.training.rows)
    sentence = (
        f"Each point is one of the {counted(drawn, 'training row')}."
        if drawn == projection.of_rows
        else f"The points are a sample of {drawn:,} of the {projection.of_rows:,} training rows."
    )
    sentence += " Diamonds are held-out rows." * bool(look.held_out and projection.held_out)
    if trust := projection.trust.get(axes := len(look.axes)):
        which = {1: "first axis", 2: "first two axes", 3: "first three axes"}[axes]
        sentence += f" Trustworthiness of the {which}: {trust:.3f}, where 1 means that neighbours here are true ones."
    return sentence


def with_regions(chart: Chart, regions: Regions, classes: tuple[str, ...], held_out: bool) -> Chart:
    palette = colours(classes)
    scale = [[(i + edge) / len(classes), palette[name]] for i, name in enumerate(classes) for edge in (0, 1)]
    ground = go.Heatmap(
        x=regions.x,
        y=regions.y,
        z=regions.predicted.astype(np.int16),
        zmin=-0.5,
        zmax=len(classes) - 0.5,
        colorscale=scale,
        opacity=0.2,
        showscale=False,
        hoverinfo="skip",
    )
    wrong = counted(regions.errors[0], "training point") + f" and {regions.errors[1]:,} held out" * held_out
    sentence = (
        f"{chart.sentence} The shading is the recipe's model, refitted on these two axes alone; it misses {wrong}."
    )
    return replace(chart, figure=go.Figure(chart.figure).add_trace(ground), sentence=sentence)

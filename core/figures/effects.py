"""Charts of the columns' effects: on one row's answer, and over many rows."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from core.explain.explainer import Effects
from core.explain.reasons import reasons, signed, written
from core.figures.lettering import rows_height, text, ticks
from core.figures.palette import BLUE, GREY, GUIDE, ORANGE, RED
from core.figures.style import Chart, blank, small
from core.phrases import WHOLE_NAME, counted, figure, joined, listed, quoted

MOST_COLUMNS, MOST_POINTS = 10, 500
_LOW_TO_HIGH = [[0, BLUE], [0.5, "#b9a6c9"], [1, ORANGE]]


def waterfall(found: Effects, row: str) -> Chart:
    """Of the first row, which `row` names."""
    effects = found.effects.iloc[0].sort_values(key=np.abs, ascending=False, kind="stable")
    values = [written(found.values[name].iloc[0]) for name in effects.index]
    shown = len(effects) if len(effects) <= MOST_COLUMNS + 1 else MOST_COLUMNS
    names = [f"{name} = {value}" for name, value in zip(effects.index[:shown], values, strict=False)]
    steps = effects.to_numpy()[:shown]
    if shown < len(effects):
        names, steps = [*names, f"{len(effects) - shown:,} other columns"], np.r_[steps, effects.iloc[shown:].sum()]
    base, answer, what = found.base[0], found.answers[0], _what(found, found.of[0])
    ends = base + np.r_[0, np.cumsum(steps)]

    axis = ticks(["Typical rows", *names, "This row"], 32, lines=2)
    drawn = blank(what[0].upper() + what[1:], height=90 + rows_height(axis["ticktext"], 27))
    joints = (np.arange(len(ends))[:, None] + [0, 1, np.nan]).ravel()
    drawn.add_scatter(x=ends.repeat(3), y=joints, mode="lines", line={"color": GREY, "width": 1}, hoverinfo="skip")
    drawn.add_bar(
        x=steps,
        base=ends[:-1],
        y=np.arange(len(steps)) + 1,
        orientation="h",
        marker_color=[BLUE if step > 0 else RED for step in steps],
        text=[signed(step) if step else "0" for step in steps],
        textposition="outside",
        cliponaxis=False,
        hoverinfo="skip",
    )
    drawn.add_scatter(
        x=[base, answer],
        y=[0, len(ends)],
        mode="markers+text",
        marker={"color": GREY, "size": 11, "symbol": "diamond"},
        text=[f"<b>{figure(value)}</b>" for value in (base, answer)],
        textposition="middle right",
        cliponaxis=False,
        hoverinfo="skip",
    )
    room = 0.25 * np.ptp(ends) or 1
    drawn.update_xaxes(range=[ends.min() - room, ends.max() + room], showgrid=True, zeroline=False)
    drawn.update_yaxes(**axis, range=[len(ends) + 0.6, -0.6])

    sentence = f"The {_what(found, quoted(found.of[0]))} is {figure(answer)}, against {figure(base)} for typical rows."
    if len(why := reasons(found.taking([0]), 3).iloc[0].dropna()):
        sentence += f" The main reasons: {joined(quoted(each, WHOLE_NAME) for each in why)}."
    numbers = pd.DataFrame({"column": ["(base)", *effects.index], "value": ["", *values], "effect": [base, *effects]})
    return Chart(drawn, sentence, numbers, title=f"What moves the answer for {row}")


def summary(found: Effects, rows: str = "row") -> Chart:
    """A point for each row and column. All are of one class, if any. `rows` is what one row is called."""
    sizes = found.effects.abs().mean().sort_values(ascending=False, kind="stable")
    top, some = (
        sizes.index[: MOST_COLUMNS + 2],
        found.taking(np.arange(len(found.base))[:: -(-len(found.base) // MOST_POINTS)]),
    )
    what = _what(found, found.of[0])
    axis = ticks(top, 32, lines=2)
    drawn = blank(f"Effect on the {what}", height=max(100 + rows_height(axis["ticktext"], 36), 260))
    jitter = np.random.default_rng(0).uniform(-0.3, 0.3, len(some.base))
    for place, name in enumerate(top):
        values = some.values[name]
        ordered = values.notna().to_numpy() & (values.dtype.kind in "fM")
        shades = {"color": small(values[ordered].rank(pct=True)), "coloraxis": "coloraxis"}
        for chosen, marker in ((ordered, shades), (~ordered, {"color": GREY})):
            if chosen.any():
                drawn.add_scatter(
                    x=small(some.effects[name][chosen]),
                    y=small(place + jitter[chosen]),
                    mode="markers",
                    marker=marker | {"size": 6, "opacity": 0.75},
                    hovertext=[text(written(value)) for value in values[chosen]],
                    hovertemplate="%{hovertext}: %{x:+,.3~r}<extra></extra>",
                )
        if values.dtype.kind not in "fM":
            _name_the_outer_levels(drawn, values, some.effects[name], place)
    bar = {"title": "Value", "tickvals": [0.05, 0.95], "ticktext": ["low", "high"], "thickness": 10, "len": 0.7}
    drawn.update_layout(coloraxis={"colorscale": _LOW_TO_HIGH, "cmin": 0, "cmax": 1, "colorbar": bar})
    drawn.add_vline(0, line=GUIDE).update_xaxes(zeroline=False, showgrid=True)
    drawn.update_yaxes(**axis, range=[len(top) - 0.4, -0.6])

    moving = sizes.index[sizes > 0][:3]
    sentence = f"No column moves the answer for these {counted(len(found.base), rows)}."
    if len(moving):
        sentence = (
            f"Over {counted(len(found.base), rows)}, the answer is moved most by {listed(moving)}: the first by "
            f"{signed(sizes.iloc[0])[1:]} on average. A point is a row; a grey one has a category or a gap."
        )
    if len(top) < len(sizes):
        sentence += f" These are the {len(top)} columns that move it most, of {len(sizes):,}."
    numbers = pd.DataFrame({"column": sizes.index, "mean size of effect": sizes.array})
    return Chart(drawn, sentence, numbers, title=f"Effect of each column on the {what}")


def _name_the_outer_levels(drawn: go.Figure, levels: pd.Series, effects: pd.Series, place: int) -> None:
    """The level that lowers the answer most on average, and the one that raises it most."""
    means = effects.groupby(levels.map(written).to_numpy()).mean()
    for level, x, side in ((means.idxmin(), effects.min(), -1), (means.idxmax(), effects.max(), 1)):
        if side * means[level] > 0:
            anchor = {"xanchor": "left" if side > 0 else "right", "xshift": 6 * side}
            drawn.add_annotation(x=x, y=place, text=text(level, 18), showarrow=False, font={"size": 11}, **anchor)


def _what(found: Effects, whose: str) -> str:
    return f"predicted {whose}" if found.measure == "prediction" else f"{found.measure} of {whose}"

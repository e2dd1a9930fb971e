"""The autopilot's charts: its scores over time, and what they cost."""

from collections.abc import Sequence
from typing import Literal

import pandas as pd
import plotly.graph_objects as go

from core.autopilot.leaderboard import Entry
from core.autopilot.outcome import Found
from core.evaluation.evaluate import shown
from core.figures.lettering import texts
from core.figures.palette import BLUE, GREY, GUIDE, ORANGE, faded
from core.figures.style import LEGEND_BELOW, Chart, blank
from core.phrases import in_bytes


def over_time(listed: Sequence[Entry], label: str, baseline: float, seconds: float) -> Chart:
    """`seconds` is where the axis ends."""
    done = sorted((each for each in listed if not each.problem), key=lambda each: each.trial)
    table = pd.DataFrame(
        [(each.trial, each.model, each.seconds, each.score, each.blend_score) for each in done],
        columns=["trial", "model", "seconds", "score", "best blend so far"],
    )
    drawn = blank("Seconds", label, height=340, legend="").update_layout(legend=LEGEND_BELOW)
    _add_models(drawn, done, list(table["seconds"]))
    drawn.add_scatter(
        x=table["seconds"],
        y=table["best blend so far"],
        mode="lines",
        line={"color": BLUE, "shape": "hv", "width": 2.5},
        name="Best blend so far",
    )
    axis = _axis_for_the_baseline(drawn, baseline, [*table["score"], *table["best blend so far"]])
    drawn.add_scatter(x=[0, seconds], y=[baseline] * 2, mode="lines", line=GUIDE, name="Baseline", yaxis=axis)
    sentence = f"The scores as they were found, with no allowance for the choice. The baseline is {shown(baseline)}"
    sentence += "." if axis == "y" else ", beyond a break in the axis."
    return Chart(drawn, sentence, table, title=f"{label} against the time spent")


def _axis_for_the_baseline(drawn: go.Figure, baseline: float, scores: Sequence[float]) -> str:
    """A baseline far from the scores would flatten them, so there the axis is broken."""
    low, high = min(scores, default=baseline), max(scores, default=baseline)
    if not 0 < high - low < max(low - baseline, baseline - high):
        drawn.update_yaxes(showticklabels=bool(scores))
        return "y"
    main, own = ([0, 0.85], [0.9, 1]) if baseline > high else ([0.15, 1], [0, 0.1])
    drawn.update_layout(
        xaxis={"anchor": "y" if baseline > high else "y2"},
        yaxis={"domain": main},
        yaxis2={"domain": own, "anchor": "x", "tickvals": [baseline], "ticktext": [shown(baseline)], "zeroline": False},
    )
    return "y2"


def against_cost(found: Found, what: Literal["time", "size"]) -> Chart:
    """Each model, and the two that are offered."""
    done, timed = [each for each in found.entries if not each.problem], what == "time"
    costs = [1000 * each.predict_seconds if timed else each.bytes / 1024 for each in done]
    axis = "Milliseconds to predict 1,000 rows" if timed else "Size of the pickle, in kB"
    drawn = (
        blank(axis, found.label, height=340, legend="")
        .update_xaxes(type="log", dtick="D2")
        .update_layout(legend=LEGEND_BELOW)
    )
    _add_models(drawn, done, costs)
    offered = {"The best": (found.best, BLUE, "star")}
    if found.simple.recipe != found.best.recipe:
        offered["The simplest" if found.simple_will_do else "The best single"] = found.simple, ORANGE, "diamond"
    said = []
    for name, (pick, colour, symbol) in offered.items():
        cost = 1000 * pick.cost.predict_seconds if timed else pick.cost.size / 1024
        marker = {"color": colour, "size": 15, "symbol": symbol}
        drawn.add_scatter(x=[cost], y=[pick.naive], mode="markers", marker=marker, name=name, hovertext=[pick.label])
        said.append(f"{name} takes {f'{cost:,.0f} ms' if timed else in_bytes(pick.cost.size)}.")
    table = pd.DataFrame({"model": [each.model for each in done], axis: costs, "score": [each.score for each in done]})
    return Chart(drawn, " ".join(said), table, title=f"{found.label} against {'prediction time' if timed else 'size'}")


def _add_models(drawn: go.Figure, done: Sequence[Entry], x: Sequence[float]) -> None:
    hover = texts((f"{each.trial}. {each.model}, {each.preparation}" for each in done), 70, 1)
    marker = {"color": faded(GREY, 0.7), "size": 8}
    drawn.add_scatter(
        x=x, y=[each.score for each in done], mode="markers", marker=marker, name="A model", hovertext=hover
    )

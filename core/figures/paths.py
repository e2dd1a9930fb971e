"""Charts of a penalty path. The penalty falls from left to right, so columns enter as the eye moves on."""

import pandas as pd
import plotly.graph_objects as go

from core.evaluation.evaluate import shown
from core.evaluation.paths import LABELS, PenaltyPath
from core.figures.lettering import texts
from core.figures.palette import BLUE, GREY, GUIDE, ORANGE, PALETTE, RED, faded
from core.figures.shapes import band, bars
from core.figures.style import Chart, blank, nothing_to_draw, small, with_whole_legend
from core.phrases import WHOLE_NAME, counted, figure, listed

_NAMED, _DRAWN = 8, 60


def _against_penalty(y: str, legend: str | None = None) -> go.Figure:
    return blank("Penalty", y, height=440, legend=legend).update_xaxes(
        type="log", autorange="reversed", dtick=1, tickformat="~g"
    )


def _model(path: PenaltyPath) -> str:
    return {0.0: "ridge", 1.0: "the lasso"}.get(path.l1_ratio, "the elastic net")


def _coefficients(path: PenaltyPath, output: int) -> str:
    return f"Coefficients of {_model(path)}" + (f" for {path.outputs[output]}" if len(path.outputs) > 1 else "")


def coefficient_curves(path: PenaltyPath, output: int, chosen: int) -> Chart:
    order = path.entry_order(output)["column"] if path.l1_ratio else path.by_size(chosen, output).index
    values = pd.DataFrame(path.coefficients[:, output], columns=list(path.columns))
    drawn = _against_penalty("Coefficient, standardised", "")
    labels = texts(order[:_DRAWN], 44)
    for rank, name in reversed(list(enumerate(order[:_DRAWN]))):
        line = {"color": PALETTE[rank], "width": 2.5} if rank < _NAMED else {"color": faded(GREY, 0.4), "width": 1}
        drawn.add_scatter(
            x=small(path.alphas),
            y=small(values[name]),
            mode="lines",
            line=line,
            name=labels[rank],
            showlegend=rank < _NAMED,
        )
    drawn.add_vline(path.alphas[chosen], line=GUIDE)
    with_whole_legend(drawn.update_layout(legend_traceorder="reversed", height=380), below=True)
    lead = (
        f"As the penalty falls, {listed(order[:3], longest=WHOLE_NAME)} enter first."
        if path.l1_ratio
        else "A ridge shrinks every column, and drops none."
    )
    cut = f" The chart shows {_DRAWN} of {len(order):,} columns." * (len(order) > _DRAWN)
    numbers = values.set_axis(path.alphas).reset_index(names="penalty", allow_duplicates=True)
    return Chart(drawn, lead + cut, numbers, title=f"{_coefficients(path, output)} as the penalty falls")


def score_curve(path: PenaltyPath, metric: str) -> Chart:
    curve, x = path.curves[metric], path.alphas
    drawn = _against_penalty(f"{LABELS[metric]}, out of fold", "")
    drawn.add_trace(band(x, curve.pooled - curve.error, curve.pooled + curve.error, BLUE))
    drawn.add_scatter(x=x, y=curve.pooled, mode="lines", line_color=BLUE, name="", showlegend=False)
    for name, at, colour, symbol in (
        ("Best", curve.best, RED, "circle"),
        ("Conservative", curve.conservative, ORANGE, "diamond"),
    ):
        marker = {"color": colour, "size": 12, "symbol": symbol}
        drawn.add_scatter(x=[x[at]], y=[curve.pooled[at]], mode="markers", marker=marker, name=name)
    plain, fair = shown(curve.pooled[curve.best]), shown(curve.estimate)
    allowing = "" if fair == plain else f", or {fair} allowing for its having been picked"
    sentence = (
        f"The best {LABELS[metric]} is {plain}, at {figure(x[curve.best])}{allowing}. "
        f"The conservative choice, {figure(x[curve.conservative])}, is "
        f"within one standard error and gives {shown(curve.pooled[curve.conservative])}."
    )
    numbers = pd.DataFrame({"penalty": x, LABELS[metric]: curve.pooled, "standard error": curve.error})
    title = f"{LABELS[metric]} of {_model(path)} against its penalty"
    return Chart(
        drawn.update_layout(legend={"orientation": "h", "y": 1, "yanchor": "bottom"}), sentence, numbers, title=title
    )


def sizes(path: PenaltyPath, output: int, chosen: int) -> Chart:
    found = path.by_size(chosen, output)
    if found.empty:
        return nothing_to_draw("At this penalty, every coefficient is zero.")
    top = found.head(12)
    drawn = bars(
        list(top.index), top, "Coefficient, standardised", colour=[BLUE if value > 0 else RED for value in top]
    )
    sentence = f"At this penalty, {len(found):,} of {counted(len(path.columns), 'column')} have a coefficient."
    title = f"{_coefficients(path, output)} at a penalty of {figure(path.alphas[chosen])}"
    return Chart(drawn, sentence, found.rename_axis("column").reset_index(name="coefficient"), title=title)

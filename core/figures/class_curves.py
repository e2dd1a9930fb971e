"""Curves of how well scores rank rows: ROC, precision-recall, calibration, gain and lift."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from core.evaluation import curves
from core.evaluation.curves import Curve
from core.evaluation.predictions import Predictions
from core.evaluation.runs import Run
from core.figures.lettering import texts
from core.figures.palette import GUIDE, PALETTE, colours, faded
from core.figures.shapes import band
from core.figures.style import Chart, blank, nothing_to_draw, small, with_whole_legend
from core.phrases import joined, percent, quoted
from core.pipeline.target import Target

_AXES = {
    "roc": ("False-positive rate", "Recall (true-positive rate)", "AUC"),
    "precision_recall": ("Recall", "Precision", "AP"),
}
_CURVES = {"AUC": "ROC curves", "AP": "Precision-recall curves"}
_ONE_CLASS = "These rows are all of one class, so there is no curve."
_MOST_FOLDS_DRAWN = 20


def roc(predictions: Predictions, target: Target) -> Chart:
    return _with_diagonal(_areas(curves.roc_curves(predictions, target), target, *_AXES["roc"]))


def precision_recall(predictions: Predictions, target: Target) -> Chart:
    found = curves.precision_recall_curves(predictions, target)
    chart = _areas(found, target, *_AXES["precision_recall"])
    if len(found) == 1:
        chart.figure.add_hline(found[0].chance, line=GUIDE)
    return chart


def roc_by_fold(folds: Sequence[Predictions], target: Target, position: int) -> Chart:
    found, name = curves.mean_roc(folds, position), target.names[position]
    if not len(found.areas):
        return nothing_to_draw("No fold holds both this class and another.")
    drawn, colour = _square(*_AXES["roc"][:2]), colours(target.names)[name]
    mean, spread = found.folds.mean(axis=0), found.folds.std(axis=0)
    drawn.add_trace(band(found.x, (mean - spread).clip(0), (mean + spread).clip(max=1), colour))
    for number, recall in enumerate(found.folds[:_MOST_FOLDS_DRAWN]):
        line = {"color": faded(colour, 0.4), "width": 1}
        shown = {"name": "Each fold", "legendgroup": "folds", "showlegend": not number}
        drawn.add_scatter(x=small(found.x), y=small(recall), mode="lines", line=line, hoverinfo="skip", **shown)
    drawn.add_scatter(x=found.x, y=mean, mode="lines", line={"color": colour, "width": 3}, name="Mean, ± 1 deviation")
    with_whole_legend(drawn, below=True)
    sentence = (
        f"For {quoted(name)}{' against the rest' * (target.positive is None)}, the mean curve has an AUC of "
        f"{found.area:.3f}. The folds' own run from {found.areas.min():.3f} to {found.areas.max():.3f}."
    )
    numbers = pd.DataFrame({"false-positive rate": found.x, "mean recall": mean, "spread": spread})
    title = f"ROC curve of {target.name} = {name} in each fold"
    return _with_diagonal(Chart(drawn, sentence, numbers, title=title))


def calibration(predictions: Predictions, target: Target) -> Chart:
    if not predictions.probabilities:
        return nothing_to_draw("This model gives scores, not probabilities. Calibration, under the model, makes some.")
    if not (found := curves.calibration_curves(predictions, target)):
        return nothing_to_draw(_ONE_CLASS)
    drawn, numbers = _lines(_by_class(found, target), "Predicted probability", "Actual share", mode="lines+markers")
    worst = max(found, key=lambda curve: curve.area)
    sentence = (
        f"On the dashed line, a probability means what it says. For {quoted(worst.name)} it is off by "
        f"{worst.area:.3f} on average.{' Calibration, under the model, may mend that.' * bool(worst.area > 0.05)}"
    )
    return _with_diagonal(Chart(drawn, sentence, numbers, title=f"Calibration for {target.name}"))


def gain(predictions: Predictions, target: Target) -> Chart:
    if not (found := curves.gain_curves(predictions, target)):
        return nothing_to_draw(_ONE_CLASS)
    drawn, numbers = _lines(_by_class(found, target), _taken(predictions), "Share of the class found")
    drawn.update_xaxes(tickformat=".0%").update_yaxes(tickformat=".0%")
    best = max(found, key=lambda curve: curve.area)
    tenth = "rows that score" if predictions.weights is None else "weight that scores"
    sentence = f"The tenth of the {tenth} highest holds {percent(best.area)} of the class {quoted(best.name)}."
    return _with_diagonal(Chart(drawn, sentence, numbers, title=f"Cumulative gain for {target.name}"))


def lift(predictions: Predictions, target: Target) -> Chart:
    if not (found := curves.lift_curves(predictions, target)):
        return nothing_to_draw(_ONE_CLASS)
    drawn, numbers = _lines(_by_class(found, target), _taken(predictions), "Lift")
    drawn.update_xaxes(tickformat=".0%").update_yaxes(autorange=True, rangemode="tozero").add_hline(1, line=GUIDE)
    best = max(found, key=lambda curve: curve.area)
    sentence = f"In that tenth, {quoted(best.name)} is {best.area:.1f} times as common as in all rows."
    return Chart(drawn, sentence, numbers, title=f"Lift for {target.name}")


def _taken(predictions: Predictions) -> str:
    return f"Share of {'rows' if predictions.weights is None else 'the weight'} taken, best first"


def overlaid(runs: Sequence[Run], which: str) -> Chart:
    """Each run's curve for its positive class or, of several classes, for its hardest."""
    x, y, area = _AXES[which]
    found = {run.title: min(each, key=lambda curve: curve.area) for run in runs if (each := run.curves.get(which))}
    if not found:
        return nothing_to_draw("None of these runs has this curve.")
    lines = [
        (f"{label} ({area} {curve.area:.3f})", title, curve, PALETTE[i % len(PALETTE)])
        for i, (label, (title, curve)) in enumerate(zip(texts(found, 34), found.items(), strict=True))
    ]
    runs_drawn = joined((f"run {run.number}" for run in runs if run.title in found), 8)
    best = max(found, key=lambda title: found[title].area)
    drawn, numbers = _lines(lines, x, y)
    chart = Chart(
        drawn,
        f"The largest {area} is {found[best].area:.3f}, for {quoted(found[best].name)} in run {best}.",
        numbers,
        title=f"{_CURVES[area]} of {runs_drawn}",
    )
    return _with_diagonal(chart) if which == "roc" else chart


_Line = tuple[str, str, Curve, str]
"""The legend's text, the plain name, the curve and its colour."""


def _by_class(found: list[Curve], target: Target, area: str | None = None) -> list[_Line]:
    palette, labels = colours(target.names), dict(zip(target.names, texts(target.names, 34, 3), strict=True))
    return [(labels[c.name] + (f" ({area} {c.area:.3f})" if area else ""), c.name, c, palette[c.name]) for c in found]


def _square(x: str, y: str) -> go.Figure:
    return blank(x, y, height=370, legend="").update_xaxes(range=[-0.02, 1.02]).update_yaxes(range=[-0.02, 1.02])


def _lines(lines: list[_Line], x: str, y: str, mode: str = "lines") -> tuple[go.Figure, pd.DataFrame]:
    drawn = _square(x, y)
    for legend, _, curve, colour in lines:
        drawn.add_scatter(
            x=small(curve.x), y=small(curve.y), mode=mode, line={"color": colour, "width": 2.5}, name=legend
        )
    rows = [(name, *point) for _, name, curve, _ in lines for point in np.column_stack([curve.x, curve.y])]
    return with_whole_legend(drawn, below=True), pd.DataFrame(rows, columns=["class", x, y])


def _areas(found: list[Curve], target: Target, x: str, y: str, area: str) -> Chart:
    drawn, numbers = _lines(_by_class(found, target, area), x, y)
    if not found:
        return Chart(drawn, _ONE_CLASS, title=f"{_CURVES[area]} for {target.name}")
    worst = min(found, key=lambda curve: curve.area)
    guess = 0.5 if area == "AUC" else worst.chance
    which = f"For {quoted(worst.name)}" if len(found) == 1 else f"The hardest class is {quoted(worst.name)}:"
    title = f"{_CURVES[area]} for {target.name}"
    return Chart(drawn, f"{which} {area} is {worst.area:.3f}, where guessing gives {guess:.2f}.", numbers, title=title)


def _with_diagonal(chart: Chart) -> Chart:
    chart.figure.add_scatter(x=[0, 1], y=[0, 1], mode="lines", line=GUIDE, showlegend=False, hoverinfo="skip")
    return chart

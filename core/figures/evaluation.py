"""Charts of how a model does."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from core.evaluation import curves
from core.evaluation.curves import Curve
from core.evaluation.evaluate import Evaluation, Spread, shown
from core.evaluation.metrics import METRICS
from core.evaluation.predictions import Predictions
from core.evaluation.sweeps import Sweep
from core.explore.scatter import Pairs
from core.figures.style import AMOUNT, BLUE, GREY, GUIDE, ORANGE, Chart, blank, colours, faded, small, text, ticks
from core.figures.two_numbers import cloud
from core.phrases import figure, percent, quoted
from core.pipeline.target import Target

_MOST_CLASSES_DRAWN = 60


def fold_scores(evaluation: Evaluation, metric: str) -> Chart:
    spreads = {"This recipe": evaluation.cv(metric), "Baseline": evaluation.baseline(metric)}
    drawn = blank(f"{METRICS[metric].label}: each fold, and the mean", height=190)
    for row, (spread, colour) in enumerate(zip(spreads.values(), (BLUE, GREY), strict=True)):
        folds = {"color": faded(colour, 0.55), "size": 11}
        drawn.add_scatter(x=spread.folds, y=[row] * len(spread.folds), mode="markers", marker=folds, hoverinfo="x")
        mean = {"symbol": "line-ns", "size": 22, "line": {"color": colour, "width": 3}}
        drawn.add_scatter(x=[spread.mean], y=[row], mode="markers", marker=mean, hoverinfo="x")
    drawn.update_yaxes(**ticks(spreads), range=[1.6, -0.6]).update_xaxes(showgrid=True, zeroline=False)
    numbers = pd.DataFrame({"fold": range(1, len(evaluation.folds) + 1)} | {k: s.folds for k, s in spreads.items()})
    return Chart(drawn, evaluation.verdict(metric), numbers)


def confusion_matrix(predictions: Predictions, target: Target) -> Chart:
    found = curves.confusion(predictions, target)
    kept = np.sort(np.argsort(-found.counts.sum(axis=1), kind="stable")[:_MOST_CLASSES_DRAWN])
    counts, names = found.counts[np.ix_(kept, kept)], [found.names[i] for i in kept]
    shares = counts / np.maximum(found.counts.sum(axis=1, keepdims=True)[kept], 1)
    drawn = blank("Predicted", "Actual", height=int(np.clip(250 + 26 * len(names), 340, 760)))
    drawn.add_heatmap(
        z=shares.astype(np.float32),
        zmin=0,
        zmax=1,
        colorscale=AMOUNT,
        showscale=False,
        xgap=2,
        ygap=2,
        text=[[f"{count:,}" for count in row] for row in counts],
        texttemplate="%{text}" if len(names) <= 20 else None,
        textfont_size=15 if len(names) <= 6 else 11,
        hovertemplate="%{text} rows, %{z:.1%} of the actual class<extra></extra>",
    )
    drawn.update_xaxes(**ticks(names, 18)).update_yaxes(**ticks(names, 18), autorange="reversed")
    numbers = pd.DataFrame(found.counts, index=list(found.names), columns=list(found.names))
    return Chart(drawn, found.sentence, numbers.reset_index(names="actual", allow_duplicates=True))


def roc(predictions: Predictions, target: Target) -> Chart:
    found = curves.roc_curves(predictions, target)
    chart = _curves(found, target, "False-positive rate", "Recall (true-positive rate)", "AUC")
    chart.figure.add_scatter(x=[0, 1], y=[0, 1], mode="lines", line=GUIDE, showlegend=False, hoverinfo="skip")
    return chart


def precision_recall(predictions: Predictions, target: Target) -> Chart:
    found = curves.precision_recall_curves(predictions, target)
    chart = _curves(found, target, "Recall", "Precision", "AP")
    if len(found) == 1:
        chart.figure.add_hline(found[0].chance, line=GUIDE)
    return chart


def _curves(found: list[Curve], target: Target, x: str, y: str, area: str) -> Chart:
    drawn, palette = blank(x, y, height=400, legend=""), colours(target.names)
    for curve in found:
        line = {"color": palette[curve.name], "width": 2.5}
        name = f"{text(curve.name, 16)} ({area} {curve.area:.3f})"
        drawn.add_scatter(x=small(curve.x), y=small(curve.y), mode="lines", line=line, name=name)
    drawn.update_xaxes(range=[-0.02, 1.02]).update_yaxes(range=[-0.02, 1.02])
    drawn.update_layout(legend={"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom"})
    numbers = pd.DataFrame([(c.name, *p) for c in found for p in zip(c.x, c.y, strict=True)], columns=["class", x, y])
    if not found:
        return Chart(drawn, "These rows are all of one class, so there is no curve.")
    worst = min(found, key=lambda curve: curve.area)
    guess = 0.5 if area == "AUC" else worst.chance
    which = f"For {quoted(worst.name)}" if len(found) == 1 else f"The hardest class is {quoted(worst.name)}:"
    return Chart(drawn, f"{which} {area} is {worst.area:.3f}, where guessing gives {guess:.2f}.", numbers)


def predicted_against_actual(predictions: Predictions, target: Target) -> Chart:
    drawn = blank(f"Actual {target.name}", f"Predicted {target.name}", height=440)
    numbers = cloud(Pairs.of(predictions.actual, predictions.predicted), drawn, ("actual", "predicted"))
    ends = [predictions.actual.min(), predictions.actual.max()]
    drawn.add_scatter(x=ends, y=ends, mode="lines", line=GUIDE, hoverinfo="skip")
    half, most = np.quantile(np.abs(predictions.actual - predictions.predicted), [0.5, 0.9])
    sentence = (
        f"Perfect predictions would lie on the dashed line. Half are within {figure(half)} of the actual value, "
        f"and {percent(0.9)} within {figure(most)}."
    )
    return Chart(drawn, sentence, numbers)


def sweep(found: Sweep, metric: str, sentence: str) -> Chart:
    drawn = blank(found.label, METRICS[metric].label, legend="")
    numbers = {found.label: found.values}
    series: dict[str, Sequence[Spread]] = {"Training": found.training(metric), "Validation": found.validation(metric)}
    for (name, spreads), colour in zip(series.items(), (ORANGE, BLUE), strict=True):
        x, mean, std = np.array(found.values), np.array([s.mean for s in spreads]), np.array([s.std for s in spreads])
        band = {"x": [*x, *x[::-1]], "y": [*(mean + std), *(mean - std)[::-1]], "fillcolor": faded(colour, 0.15)}
        drawn.add_scatter(**band, fill="toself", mode="none", showlegend=False, hoverinfo="skip")
        hover = [f"{shown(spread.mean)} ± {shown(spread.std)}" for spread in spreads]
        drawn.add_scatter(
            x=x, y=mean, mode="lines+markers", line_color=colour, name=name, hovertext=hover, hoverinfo="x+text"
        )
        numbers |= {f"{name} mean": tuple(mean), f"{name} spread": tuple(std)}
    if found.log:
        drawn.update_xaxes(type="log", tickvals=found.values, ticktext=[f"{value:g}" for value in found.values])
    return Chart(drawn, sentence, pd.DataFrame(numbers))

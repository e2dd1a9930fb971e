"""Charts of how a model does."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from core.evaluation import curves
from core.evaluation.curves import Confusion
from core.evaluation.evaluate import Evaluation, shown
from core.evaluation.metrics import Spread, label_of
from core.evaluation.predictions import Predictions
from core.evaluation.sweeps import Sweep
from core.evaluation.weighing import by_weight, correlation, equally_weighted, quantiles
from core.explore.scatter import Pairs
from core.figures import one_column
from core.figures.lettering import grid_axes, rows_height, ticks
from core.figures.palette import AMOUNT, BLUE, GREY, GUIDE, ORANGE, faded
from core.figures.shapes import band
from core.figures.style import Chart, blank
from core.figures.two_numbers import cloud
from core.phrases import figure, percent, quoted
from core.pipeline.dataset import Dataset
from core.pipeline.target import Target

_MOST_CLASSES_DRAWN, _MOST_CLASSES_ABREAST = 60, 30


def fold_scores(evaluation: Evaluation, metric: str) -> Chart:
    spreads = {"This recipe": evaluation.estimate(metric), "Baseline": evaluation.baseline(metric)}
    numbers = pd.DataFrame({"fold": range(1, len(evaluation.folds) + 1)} | {k: s.folds for k, s in spreads.items()})
    title = f"{evaluation.label(metric)} for {evaluation.target.name} in each fold: {evaluation.model}"
    drawn = folds_in_rows(spreads, evaluation.label(metric), (BLUE, GREY))
    return Chart(drawn, evaluation.verdict(metric), numbers, title=title)


def folds_in_rows(spreads: Mapping[str, Spread], label: str, colours: Sequence[str]) -> go.Figure:
    axis = ticks(spreads, 34)
    height = max(110 + rows_height(axis["ticktext"], 32), 190)
    drawn = blank(f"{label}: each fold, and the mean", height=height)
    for row, (spread, colour) in enumerate(zip(spreads.values(), colours, strict=True)):
        folds = {"color": faded(colour, 0.55), "size": 11}
        drawn.add_scatter(x=spread.folds, y=[row] * len(spread.folds), mode="markers", marker=folds, hoverinfo="x")
        mean = {"symbol": "line-ns", "size": 22, "line": {"color": colour, "width": 3}}
        drawn.add_scatter(x=[spread.mean], y=[row], mode="markers", marker=mean, hoverinfo="x")
    return drawn.update_yaxes(**axis, range=[len(spreads) - 0.4, -0.6]).update_xaxes(showgrid=True, zeroline=False)


def majority_sentence(dataset: Dataset) -> str:
    target = dataset.needing_target()
    shares = target.shares(dataset.train)
    return (
        f"Always answering {quoted(target.names[shares.argmax()])} is right for {shares.max():.1%} of the "
        f"training rows{by_weight(target)}. "
        f"The rarest class, {quoted(target.names[shares.argmin()])}, is {percent(shares.min())} of them."
    )


def confusion_matrix(predictions: Predictions, target: Target, as_shares: bool = False) -> Chart:
    return confusion_chart(curves.confusion(predictions, target), target.name, as_shares)


def confusion_chart(found: Confusion, of: str, as_shares: bool = False) -> Chart:
    kept = np.sort(np.argsort(-found.counts.sum(axis=1), kind="stable")[:_MOST_CLASSES_DRAWN])
    counts, names = found.counts[np.ix_(kept, kept)], [found.names[i] for i in kept]
    totals = found.counts.sum(axis=1, keepdims=True)[kept]
    shares = counts / np.where(totals, totals, 1)
    across, down, height = grid_axes(names, names)
    if len(names) > _MOST_CLASSES_ABREAST:  # so the classes are numbered, and the numbers stand for them below
        down["ticktext"] = [f"{label} · {number}" for number, label in enumerate(down["ticktext"], 1)]
        across = ticks(range(5, len(names) + 1, 5), at=np.arange(4, len(names), 5))
        across["title"] = "Predicted, by the number after each class's name"
    written = percent if as_shares else found.written
    amount = "" if as_shares else "A weight of %{text}, " if found.weighted else "%{text} rows, "
    drawn = blank("Predicted", "Actual", height=max(height + 60, 340))
    drawn.add_heatmap(
        z=shares.astype(np.float32),
        zmin=0,
        zmax=1,
        colorscale=AMOUNT,
        showscale=False,
        xgap=2,
        ygap=2,
        text=[list(map(written, row)) for row in (shares if as_shares else counts)],
        texttemplate="%{text}" if len(names) <= 20 else None,
        textfont_size=15 if len(names) <= 6 else 11,
        hovertemplate=amount + "%{z:.1%} of the actual class<extra></extra>",
    )
    drawn.update_xaxes(**across).update_yaxes(**down, autorange="reversed")
    numbers = pd.DataFrame(found.counts, index=list(found.names), columns=list(found.names))
    title = f"Confusion matrix for {of}"
    return Chart(drawn, found.sentence, numbers.reset_index(names="actual", allow_duplicates=True), title=title)


def predicted_against_actual(predictions: Predictions, target: Target) -> Chart:
    drawn = blank(f"Actual {target.name}", f"Predicted {target.name}", height=440)
    numbers = cloud(Pairs.of(predictions.actual, predictions.predicted), drawn, ("actual", "predicted"))
    ends = [predictions.actual.min(), predictions.actual.max()]
    drawn.add_scatter(x=ends, y=ends, mode="lines", line=GUIDE, hoverinfo="skip")
    half, most = quantiles(np.abs(predictions.actual - predictions.predicted), [0.5, 0.9], predictions.weights)
    sentence = (
        f"Perfect predictions would lie on the dashed line. Half are within {figure(half)} of the actual value, "
        f"and {percent(0.9)} within {figure(most)}.{_drawn_once(predictions)}"
    )
    return Chart(drawn, sentence, numbers, title=f"Predicted against actual {target.name}")


def residuals(predictions: Predictions, target: Target) -> Chart:
    misses, drawn = (
        predictions.actual - predictions.predicted,
        blank(f"Predicted {target.name}", "Actual minus predicted"),
    )
    numbers = cloud(Pairs.of(predictions.predicted, misses), drawn, ("predicted", "residual"))
    if predictions.weights is None:
        fans = Pairs.of(predictions.predicted, np.abs(misses)).correlation
    else:
        fans = correlation(predictions.predicted, np.abs(misses), predictions.weights)
    shape = (
        "grow with the prediction"
        if fans > 0.2
        else "shrink as the prediction grows"
        if fans < -0.2
        else "are of much the same size throughout"
    )
    sentence = (
        f"The misses {shape}.{_drawn_once(predictions)} "
        "A curve in the cloud would be something that the model has not learned."
    )
    return Chart(drawn.add_hline(0, line=GUIDE), sentence, numbers, title=f"Residuals of {target.name}")


def _drawn_once(predictions: Predictions) -> str:
    return "" if predictions.weights is None else " That is by weight; the picture shows each row once."


def residual_qq(predictions: Predictions, target: Target) -> Chart:
    misses = equally_weighted(predictions.actual - predictions.predicted, predictions.weights)
    chart = one_column.qq(pd.Series(misses, name="Residual"))
    return replace(chart, title=f"Q-Q plot of the residuals of {target.name}")


def sweep(found: Sweep, metric: str, sentence: str) -> Chart:
    label = label_of(metric, found.yardstick)
    drawn = blank(found.label, label, legend="")
    numbers = {found.label: found.values}
    series: dict[str, Sequence[Spread]] = {"Training": found.training(metric), "Validation": found.validation(metric)}
    for (name, spreads), colour in zip(series.items(), (ORANGE, BLUE), strict=True):
        x = np.array(found.values) if found.numeric else np.arange(len(found.values))
        mean, std = np.array([s.mean for s in spreads]), np.array([s.std for s in spreads])
        drawn.add_trace(band(x, mean - std, mean + std, colour))
        hover = [f"{shown(spread.mean)} ± {shown(spread.std)}" for spread in spreads]
        drawn.add_scatter(
            x=x, y=mean, mode="lines+markers", line_color=colour, name=name, hovertext=hover, hoverinfo="x+text"
        )
        numbers |= {f"{name} mean": tuple(mean), f"{name} spread": tuple(std)}
    if not found.numeric:
        drawn.update_xaxes(**ticks(found.values))
    elif found.log:
        drawn.update_xaxes(type="log", tickvals=found.values, ticktext=[f"{value:g}" for value in found.values])
    return Chart(drawn, sentence, pd.DataFrame(numbers), title=f"{label} against {found.label}")

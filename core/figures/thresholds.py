"""Charts for choosing a threshold."""

import numpy as np
import pandas as pd

from core.evaluation.curves import Confusion
from core.evaluation.metrics import METRICS
from core.evaluation.tradeoff import Tradeoff
from core.explore.thinning import MOST_POINTS
from core.figures.evaluation import confusion_chart
from core.figures.palette import BLUE, GUIDE, ORANGE, PALETTE
from core.figures.style import Chart, blank, small
from core.phrases import counted, figure, joined, percent, quoted
from core.pipeline.target import Target
from core.recipe.rule import Rule


def matrix(tradeoff: Tradeoff, threshold: float, target: Target) -> Chart:
    tp, fp, fn, tn = tradeoff.matrix(threshold)
    counts, positive = np.array([[tn, fp], [fn, tp]]), quoted(target.names[target.positive or 0])
    if tradeoff.ranking.weighted:
        sentence = (
            f"Each cell sums its rows' weights. It flags {percent((tp + fp) / tradeoff.total)} of the weight as "
            f"{positive}, and finds {percent(tp / (tp + fn))} of what really is, with false alarms that weigh "
            f"{figure(fp)}."
        )
    else:
        counts = np.rint(counts).astype(int)
        sentence = (
            f"It flags {tp + fp:,.0f} of {tradeoff.total:,.0f} rows as {positive}, and finds {percent(tp / (tp + fn))} "
            f"of the {tp + fn:,.0f} that really are, with {counted(round(fp), 'false alarm')}."
        )
    chart = confusion_chart(Confusion(target.names, counts if target.positive else counts[::-1, ::-1]), target.name)
    title = f"{chart.title} at a threshold of {threshold:g}"
    return Chart(
        chart.figure,
        sentence + " These are the counts expected in deployment." * bool(tradeoff.share),
        chart.numbers,
        title=title,
    )


def against_threshold(tradeoff: Tradeoff, rule: Rule, threshold: float) -> Chart:
    """The cost, or for the other goals the metrics that they speak of."""
    names = [rule.metric] * (rule.goal == "metric") + ["precision", "recall"]
    series = (
        {"Cost": tradeoff.costs(rule)} if rule.goal == "cost" else {METRICS[n].label: tradeoff.metric(n) for n in names}
    )
    x, at = tradeoff.thresholds, tradeoff.position(threshold)
    even = np.searchsorted(-x, np.linspace(-x[0], -x[-1], MOST_POINTS)).clip(max=len(x) - 1)
    kept = np.unique([*even, at, int(tradeoff.costs(rule).argmin())])
    kept = kept if rule.goal == "cost" else kept[kept > 0]  # with no row taken, precision has no meaning
    drawn = blank(
        "Threshold", "Cost" if rule.goal == "cost" else "Score", height=340, legend=None if rule.goal == "cost" else ""
    )
    for (name, values), colour in zip(series.items(), (BLUE, ORANGE, PALETTE[2]), strict=False):
        drawn.add_scatter(x=small(x[kept]), y=small(values[kept]), mode="lines", line_color=colour, name=name)
    drawn.add_vline(threshold, line=GUIDE).update_layout(legend={"orientation": "h", "y": 1, "yanchor": "bottom"})
    (name, values), usual = next(iter(series.items())), tradeoff.position(tradeoff.usual)
    sentence = (
        f"{name} is {figure(values[at])} at {threshold:g}, and {figure(values[usual])} at the usual "
        f"{tradeoff.usual:g}. That is optimistic if these rows chose the threshold."
    )
    numbers = pd.DataFrame({"threshold": x[kept]} | {name: each[kept] for name, each in series.items()})
    return Chart(drawn, sentence, numbers, title=f"{joined(series)} against the threshold")

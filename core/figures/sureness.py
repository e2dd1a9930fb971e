"""Charts and sentences on how sure the answers are."""

import numpy as np
import pandas as pd

from core.evaluation.sureness.calibration import as_percent
from core.evaluation.sureness.coverage import Judged
from core.evaluation.sureness.judging import Sureness
from core.figures.lettering import rows_height, ticks
from core.figures.palette import BLUE, GUIDE, RED, faded
from core.figures.shapes import bars
from core.figures.style import Chart, blank, small
from core.phrases import counted, figure, joined, percent, quoted
from core.pipeline.dataset import Dataset
from core.pipeline.target import Target

_MOST_ROWS_DRAWN, _MOST_SIZES = 150, 12


def overview(judged: Judged, target: Target) -> Chart:
    return set_sizes(judged, target) if target.classes else intervals_and_actuals(judged, target)


def intervals_and_actuals(judged: Judged, target: Target) -> Chart:
    found, level = judged.predictions, as_percent(judged.level)
    order = np.argsort(found.predicted, kind="stable")
    count = min(len(order), _MOST_ROWS_DRAWN)
    kept = order[(2 * np.arange(count) + 1) * len(order) // (2 * count)]
    x, (lower, upper), covered = np.arange(1, len(kept) + 1), judged.bounds[kept].T, judged.covered[kept]
    drawn = blank("Rows, from the lowest prediction to the highest", target.name, height=420, legend="")
    drawn.add_bar(
        x=x,
        y=upper - lower,
        base=lower,
        name=f"{level} interval",
        marker={"color": faded(BLUE, 0.25), "line": {"width": 0}},
        hovertext=[f"{figure(low)} to {figure(high)}" for low, high in zip(lower, upper, strict=True)],
        hoverinfo="text",
    )
    drawn.add_scatter(x=x, y=small(found.predicted[kept]), mode="lines", line_color=BLUE, name="Prediction")
    for name, which, marker in (
        ("Actual, inside", covered, {"color": BLUE, "size": 5}),
        ("Actual, outside", ~covered, {"color": RED, "size": 8, "symbol": "x"}),
    ):
        drawn.add_scatter(x=x[which], y=small(found.actual[kept][which]), mode="markers", marker=marker, name=name)
    drawn.update_xaxes(showticklabels=False).update_layout(bargap=0.25, legend={"orientation": "h", "y": -0.12})
    narrow, wide = map(figure, np.quantile(judged.sizes, [0.1, 0.9]))
    sentence = f"The intervals are {narrow} wide." if narrow == wide else f"Most intervals are {narrow} to {wide} wide."
    if len(kept) < len(order):
        sentence += f" The picture has {len(kept)} of the {len(order):,} rows, evenly spaced by their prediction."
    numbers = {"prediction": found.predicted[kept], "lower": lower, "upper": upper, "actual": found.actual[kept]}
    return Chart(drawn, sentence, pd.DataFrame(numbers), title=f"{level} intervals and actual {target.name}")


def set_sizes(judged: Judged, target: Target) -> Chart:
    table = judged.by_size()
    top = table.head(_MOST_SIZES)
    names = [counted(size, "class", "classes") for size in top["classes"]]
    labels = [
        f"{percent(share)} of rows, {percent(coverage)} covered"
        for share, coverage in zip(top["share"], top["coverage"], strict=True)
    ]
    drawn = bars(names, top["share"], "Share of the rows", labels=labels).update_xaxes(tickformat=".0%")
    single = table["share"][table["classes"] == 1].sum()
    sentence = (
        "Every set is the predicted class alone, as that is right often enough for this level."
        if len(table) == 1 and single
        else f"For {percent(single)} of the rows, only the predicted class is possible. The other rows are in doubt."
    )
    if len(top) < len(table):
        sentence += f" The largest set has {table['classes'].max()} classes."
    title = f"Possible classes of {target.name} at {as_percent(judged.level)}"
    return Chart(drawn, sentence, table, title=title)


def coverage_by_segment(judged: Judged, column: pd.Series) -> Chart:
    table, level, sets = judged.by_segment(column), judged.level, judged.predictions.scores is not None
    short, y, axis = (table["high"] < level).to_numpy(), np.arange(len(table)), ticks(table["segment"], 30)
    title = f"Covered, with its 95% interval; the dashed line is {as_percent(level)}"
    drawn = blank(title, height=max(110 + rows_height(axis["ticktext"], 30), 190))
    for which, colour, symbol in ((~short, BLUE, "circle"), (short, RED, "diamond")):
        part = table[which]
        reach = {"array": part["high"] - part["coverage"], "arrayminus": part["coverage"] - part["low"]}
        drawn.add_scatter(
            x=part["coverage"],
            y=y[which],
            mode="markers",
            marker={"color": colour, "size": 10, "symbol": symbol},
            error_x=reach | {"color": colour, "thickness": 2, "width": 0},
            hovertemplate="%{x:.1%}<extra></extra>",
        )
    beside = [
        f"{counted(rows, 'row')}, " + (f"{size:.2f} classes" if sets else f"{figure(size)} wide")
        for rows, size in zip(table["rows"], table["size"], strict=True)
    ]
    rows = {"range": [len(table) - 0.4, -0.6]}
    drawn.add_scatter(x=[level], y=[0], yaxis="y2", mode="none", hoverinfo="skip")  # or that axis is not drawn
    drawn.update_layout(
        xaxis={"tickformat": ".0%", "showgrid": True, "zeroline": False},
        yaxis=axis | rows,
        yaxis2=ticks(beside, 40) | rows | {"overlaying": "y", "side": "right", "automargin": True},
    )
    name = quoted(column.name)
    sentence = f"No segment of {name} falls short of {as_percent(level)} by more than chance explains."
    if short.any():
        worst = table[short].loc[table["coverage"][short].idxmin()]
        others = f", as it does for {counted(int(short.sum()) - 1, 'other segment')}" if short.sum() > 1 else ""
        sentence = (
            f"Where {name} is {quoted(worst['segment'])}, coverage falls short, at {worst['coverage']:.1%}{others}. "
            "The level holds for all rows together, not for each segment."
        )
    numbers = table.rename(columns={"size": "mean classes" if sets else "mean width"})
    return Chart(drawn.add_vline(level, line=GUIDE), sentence, numbers, title=f"Coverage by {column.name}")


def coverage_sentence(judged: Judged, row: str) -> str:
    reached, level, sets = judged.overall, as_percent(judged.level), judged.predictions.scores is not None
    what = "sets hold the actual class" if sets else "intervals hold the actual value"
    size = f"have {reached.size:.2f} classes" if sets else f"are {figure(reached.size)} wide"
    by_weight = ", by weight" if np.ptp(judged.weights) else ""
    sentence = (
        f"The {level} {what} for {reached.coverage:.1%} of {counted(reached.rows, row)}{by_weight} "
        f"({reached.low:.1%} to {reached.high:.1%}, allowing for chance). On average they {size}."
    )
    if reached.high < judged.level:
        sentence += " That falls short: these rows may differ from those that set the bounds."
    return sentence


def too_few(sure: Sureness, level: float) -> str:
    """For a level that no rows can judge."""
    if not sure.calibration.allows(level):
        return (
            f"The validation has too few rows for a level of {as_percent(level)}. "
            f"They allow {as_percent(sure.calibration.highest)} at most."
        )
    return f"The rows are enough to set bounds at {as_percent(level)}, but too few to check them on others as well."


def remarks(sure: Sureness, dataset: Dataset) -> list[str]:
    said = []
    if width := sure.calibration.width:
        drivers = [
            *(["the prediction"] if width.prediction or width.shift is not None else []),
            *map(quoted, width.columns),
        ]
        said.append(
            f"For new rows, the width goes by {joined(drivers)}."
            if drivers
            else "No column clearly tells where the model errs more, so new rows all get one width."
        )
    if dataset.structure.times is not None:
        said.append("Each fold is judged by the earlier ones. If the misses grow with time, new rows are covered less.")
    if sure.sample:
        said.append(f"The bounds and their out-of-fold coverage are from a random sample of {sure.sample:,} rows.")
    return said

"""Charts of what a model goes by, and of where it fails."""

import numpy as np
import pandas as pd

from core.evaluation.dependence import Dependence
from core.evaluation.evaluate import Evaluation, shown
from core.evaluation.importance import importances
from core.evaluation.metrics import METRICS, label_of, why_no_value
from core.evaluation.weighing import by_weight
from core.evaluation.yardstick import USUAL, Yardstick
from core.figures.lettering import grid_axes, lines_in, texts
from core.figures.palette import BLUE, GREY, GUIDE, RED, colours
from core.figures.shapes import bars, intervals
from core.figures.style import Chart, blank, nothing_to_draw, with_whole_legend
from core.phrases import WHOLE_NAME, counted, figure, listed, quoted
from core.pipeline.target import Target

MOST_BARS = 20


def importance(evaluation: Evaluation, metric: str) -> Chart:
    if not evaluation.shuffled:
        return nothing_to_draw("Shuffling needs several held-out rows in a fold. Use k-fold validation.")
    if any(fold.is_spoiled(metric) for fold in evaluation.shuffled):
        return nothing_to_draw(why_no_value(metric, evaluation.yardstick, "on the shuffled rows"))
    table, label = importances(evaluation.shuffled, metric), evaluation.label(metric)
    top = table.head(MOST_BARS)
    drawn = bars(list(top["column"]), top["loss"], f"{label} lost when shuffled, ± the folds' spread")
    drawn.update_traces(error_x={"array": top["spread"], "color": GREY, "thickness": 1.2, "width": 3})
    clear = top["column"][top["loss"] > top["spread"]]
    sentence = (
        f"The model leans most on {listed(clear[:3])}." if len(clear) else "No single column matters beyond noise."
    )
    sentence += " Columns that say the same can cover for each other, and then both look idle."
    if any(fold.rows < fold.of_rows for fold in evaluation.shuffled):
        sentence += f" Each fold shuffles a sample of {evaluation.shuffled[0].rows:,} held-out rows."
    title = f"Importance of each column for {evaluation.target.name}: {evaluation.model}"
    return Chart(drawn, sentence, table, title=title)


def coefficients(table: pd.DataFrame, of: str, note: str) -> Chart:
    top = table.sort_values("coefficient", key=np.abs, ascending=False, kind="stable").head(MOST_BARS)
    names, colour = list(top["column"]), [BLUE if value > 0 else RED for value in top["coefficient"]]
    if "low" in top:
        drawn = intervals(
            names, top["coefficient"], top["low"], top["high"], "Coefficient, with its 95% interval", colour
        )
    else:
        drawn = bars(names, top["coefficient"], "Coefficient", colour=colour)
    sentence = (
        f"The largest is that of {quoted(names[0], WHOLE_NAME)}. Sizes compare only if the columns are scaled. {note}"
    )
    return Chart(drawn, sentence, table, title=f"Coefficients for {of}")


def dependence(found: Dependence, column: str, target: Target) -> Chart:
    curves = found.curves[column]
    curves = curves.iloc[:, :10] if target.positive is None else curves.iloc[:, [target.positive]]
    levels, palette = curves.index.dtype.kind not in "fiM", colours(target.names)
    drawn = blank(column, f"Mean {found.measure}", legend=target.name if target.classes else None)
    for label, (name, values) in zip(texts(curves, 24), curves.items(), strict=True):
        x, mode = (np.arange(len(values)), "markers") if levels else (curves.index, "lines+markers")
        marker = {"color": palette.get(str(name), BLUE), "size": 13 if levels else 6}
        drawn.add_scatter(x=x, y=values, mode=mode, marker=marker, name=label)
    if levels:
        across, _, _ = grid_axes(curves.index, ())
        drawn.update_xaxes(**across).update_layout(height=480 if lines_in(across["ticktext"]) > 1 else 400)
    with_whole_legend(drawn)
    most = curves.iloc[:, int((curves.max() - curves.min()).argmax())]
    sentence = (
        f"As {quoted(column)} changes and all else stays, the mean {found.measure} for {quoted(most.name)} runs from "
        f"{figure(most.min())} to {figure(most.max())}. "
        f"It is the mean over {counted(found.rows, 'training row')}{by_weight(target)}."
    )
    title = f"Partial dependence of {target.name} on {column}"
    return Chart(drawn, sentence, curves.rename_axis(column).reset_index(allow_duplicates=True), title=title)


def segments(table: pd.DataFrame, column: str, metric: str, overall: float, yardstick: Yardstick = USUAL) -> Chart:
    about, label = METRICS[metric], label_of(metric, yardstick)
    if overall == np.inf:
        return nothing_to_draw(why_no_value(metric, yardstick))
    labels = [
        f"{shown(score)} ({counted(rows, 'row')})" for score, rows in zip(table["score"], table["rows"], strict=True)
    ]
    drawn = bars(list(table["segment"]), table["score"], f"{label}; the dashed line is for all rows", labels=labels)
    if not np.isnan(overall):
        drawn.add_vline(overall, line=GUIDE)
    judged = table[(table["rows"] >= 10) & table["score"].notna()]
    if len(judged) < 2:
        sentence = f"Too few segments of {quoted(column)} have enough rows to compare by this metric."
        return Chart(drawn, sentence, table, title=f"{label} for each level of {column}")
    worst = judged.loc[(about.sign * judged["score"]).idxmin()]
    sentence = (
        f"Of these segments with 10 rows or more, the model does worst on "
        f"{quoted(worst['segment'])}: {shown(worst['score'])}, against {shown(overall)} for all rows."
    )
    return Chart(drawn, sentence, table, title=f"{label} for each level of {column}")

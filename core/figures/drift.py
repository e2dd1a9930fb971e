"""Charts of new rows: how far they have moved from training, and the answer for one."""

import pandas as pd

from core.explore.distribution import ANOTHER_PERIOD, MOVED, SHIFTED
from core.figures.palette import BLUE, GREY, GUIDE, ORANGE, RED
from core.figures.shapes import bars
from core.figures.style import Chart, nothing_to_draw
from core.phrases import listed, percent, quoted

MOST_BARS = 15


def drift(table: pd.DataFrame) -> Chart:
    if table.empty:
        return nothing_to_draw("The pipeline takes no column whose drift can be measured.")
    top = table.head(MOST_BARS)
    colours = [RED if index >= MOVED else ORANGE if index >= SHIFTED else BLUE for index in top["index"]]
    drawn = bars(
        list(top["column"]), top["index"], "Population stability index", colour=colours, labels=list(top["verdict"])
    )
    drawn.add_vline(MOVED, line=GUIDE).update_xaxes(range=[0, max(top["index"].max(), MOVED) * 1.15])
    moved = table["column"][table["index"] >= MOVED]
    sentence = (
        f"Past the dashed line, a column has moved: {listed(moved)}." if len(moved) else "No column has moved far."
    )
    if len(later := table["column"][table["verdict"] == ANOTHER_PERIOD]):
        sentence += f" Another period than training's is no drift: {listed(later)}."
    return Chart(drawn, sentence, table, title="Drift of each column from the training data")


def row_answer(answer: pd.DataFrame) -> Chart:
    """Each class's probability or score. It has no numbers if the answer is not a class."""
    scores = (
        answer.iloc[0].filter(regex="^(probability|score)_").astype(float) if "prediction" in answer else pd.Series()
    )
    if scores.empty:
        return nothing_to_draw("")
    word, top, chosen = scores.index[0].split("_")[0], scores.nlargest(10), str(answer["prediction"].iloc[0])
    names = [name.removeprefix(f"{word}_") for name in top.index]
    labels = [percent(value) if word == "probability" else f"{value:.3f}" for value in top]
    drawn = bars(
        names, top, word.capitalize(), colour=[BLUE if name == chosen else GREY for name in names], labels=labels
    )
    title = f"{word.capitalize()} of each class for this row"
    return Chart(drawn, f"The prediction is {quoted(chosen)}.", answer, title=title)

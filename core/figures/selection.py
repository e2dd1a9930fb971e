"""Charts of which columns are kept."""

import numpy as np
import pandas as pd

from core.figures.lettering import texts
from core.figures.palette import BLUE, GREY, RED
from core.figures.shapes import bars
from core.figures.style import Chart, blank
from core.phrases import WHOLE_NAME, counted, listed, quoted

MOST_BARS = 30


def chosen(learned: pd.DataFrame) -> Chart:
    """From a selecting step's table: a score for each column, or for each size of subset."""
    title = learned.columns[1]
    if "subset" in learned:
        kept = learned[learned["kept"]].iloc[0]
        drawn = blank("Number of columns", f"{title[0].upper()}{title[1:]}, on the rows set aside").add_scatter(
            x=learned["columns"],
            y=learned[title],
            mode="lines+markers",
            line_color=BLUE,
            marker={"color": np.where(learned["kept"], RED, BLUE).tolist(), "size": np.where(learned["kept"], 14, 7)},
            hovertext=texts(learned["subset"], 70, 8),
            name="",
        )
        sentence = f"It keeps {counted(int(kept['columns']), 'column')}: {quoted(kept['subset'], 600)}."
        return Chart(drawn, sentence, learned, title=f"{title[0].upper()}{title[1:]} by the number of columns kept")
    top = learned.head(MOST_BARS)
    scores = top[title].replace(np.inf, top[title][np.isfinite(top[title])].max() * 2)
    labels = np.where(top["kept"], "kept", np.where(scores < 0, "", "dropped")).tolist()  # or it covers the name
    colour = np.where(top["kept"], BLUE, GREY).tolist()
    drawn = bars(list(top["column"]), scores, title[0].upper() + title[1:], colour=colour, labels=labels)
    cut = f" The chart shows the first {MOST_BARS}." * (len(learned) > MOST_BARS)
    sentence = f"It keeps {learned['kept'].sum():,} of {counted(len(learned), 'column')}.{cut}"
    return Chart(drawn, sentence, learned, title=f"Columns kept and dropped, by {title}")


def stability(counts: pd.DataFrame) -> Chart:
    folds, times = int(counts["of folds"].iloc[0]), counts["chosen in"]
    top = counts.head(MOST_BARS)
    labels = [f"{n} of {folds}" for n in top["chosen in"]]
    drawn = bars(list(top["column"]), top["chosen in"], "Folds in which it is chosen", labels=labels)
    always, sometimes = counts["column"][times == folds], int(times.between(1, folds - 1).sum())
    sentence = (
        f"Chosen in every fold: {listed(always, longest=WHOLE_NAME) or 'none'}. "
        f"In only some: {counted(sometimes, 'column')}, whose choice depends on the rows."
    )
    title = "How often each column is chosen across the folds"
    return Chart(drawn.update_xaxes(dtick=1, range=[0, folds]), sentence, counts, title=title)

"""Charts of outliers."""

from dataclasses import replace

import numpy as np
import pandas as pd

from core.explore import distribution
from core.explore.outliers import Outliers
from core.figures.one_column import histogram_trace
from core.figures.palette import BLUE, GUIDE, RED
from core.figures.shapes import bars
from core.figures.style import Chart, blank, nothing_to_draw
from core.phrases import counted, figure, percent, quoted
from core.portable.outliers import bounds
from core.table.table import Table


def outlier_counts(found: Outliers, rows: int) -> Chart:
    top = found.by_column.head(12)
    drawn = bars(
        list(top["column"]), top["outliers"], "Outliers", colour=RED, labels=[f"{n:,}" for n in top["outliers"]]
    )
    drawn.update_xaxes(rangemode="nonnegative", tickformat=",d", dtick=1 if top["outliers"].max() < 6 else None)
    affected = f"{counted(len(found.rows), 'row')} ({percent(len(found.rows) / rows)})"
    sentence = f"This rule finds an outlier in {affected}."
    title = "Outliers in each column"
    return Chart(drawn.update_layout(height=max(drawn.layout.height, 380)), sentence, found.by_column, title=title)


def with_bounds(table: Table, name: str, rule: str, factor: float | None) -> Chart:
    values = distribution.finite(table.column(name))
    if not len(values):
        return nothing_to_draw(f"{quoted(name)} has no value.")
    low, high = bounds(values, rule, factor)
    counts = distribution.histogram(values)
    beyond = np.histogram(values[(values < low) | (values > high)], counts.edges)[0]
    drawn = blank(name, "Rows", height=380).update_layout(barmode="stack")
    for part, colour in ((counts.counts - beyond, BLUE), (beyond, RED)):
        drawn.add_trace(histogram_trace(replace(counts, counts=part), colour))
    if counts.counts.max() > 200 * counts.counts[counts.counts > 0].min():  # or a lone outlier's bar would not show
        drawn.update_yaxes(type="log", title="Rows, on a log scale")
    numbers = pd.DataFrame(
        {"from": counts.edges[:-1], "to": counts.edges[1:], "rows": counts.counts, "outliers": beyond}
    )
    if np.isinf(high):
        sentence = f"By this rule {quoted(name)} has no spread, so nothing counts as an outlier."
        return Chart(drawn, sentence, numbers, title=f"Outliers in {name}")
    drawn.add_vline(low, line=GUIDE).add_vline(high, line=GUIDE)
    sentence = (
        f"In {quoted(name)}, outliers lie below {figure(low)} ({counted(int((values < low).sum()), 'value')}) "
        f"or above {figure(high)} ({counted(int((values > high).sum()), 'value')})."
    )
    return Chart(drawn, sentence, numbers, title=f"Outliers in {name}")

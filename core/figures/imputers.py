"""Charts that compare imputers."""

import numpy as np
import pandas as pd

from core.explore import distribution
from core.figures.by_level import box_traces
from core.figures.lettering import ticks
from core.figures.palette import BLUE, GREY, ORANGE
from core.figures.shapes import bars
from core.figures.style import Chart, blank
from core.phrases import counted, figure, quoted
from core.pipeline.imputers import Comparison


def imputer_errors(found: Comparison) -> Chart:
    numbers = pd.DataFrame(
        [(name, found.rmse(name), found.mae(name)) for name in found.guesses], columns=["method", "RMSE", "MAE"]
    ).sort_values("RMSE", kind="stable")
    labels, colour = list(map(figure, numbers["RMSE"])), [BLUE] + [GREY] * (len(numbers) - 1)
    drawn = bars(list(numbers["method"]), numbers["RMSE"], "Error (RMSE)", colour=colour, labels=labels)
    sample = f" (a sample of {found.of_rows:,})" * (len(found.rows) < found.of_rows)
    sentence = (
        f"With {counted(len(found.truth), 'known value')} of {quoted(found.column)} hidden at random in "
        f"{len(found.rows):,} training rows{sample}, the closest method is: {numbers['method'].iloc[0]}."
    )
    return Chart(drawn.update_layout(height=340), sentence, numbers, title=f"Error of each way to fill {found.column}")


def imputer_distributions(found: Comparison) -> Chart:
    series = {"The hidden values": found.truth, **found.guesses}
    drawn = blank(found.column, height=340)
    for position, (name, values) in enumerate(series.items()):
        if box := distribution.box(values):
            drawn.add_traces(box_traces(box, position, name, BLUE if position else ORANGE, across=True))
    drawn.update_yaxes(**ticks(series), autorange="reversed").update_xaxes(showgrid=True)
    sentence = (
        "Each method's guesses beside the true values. A narrower box means that filling shrinks the column's spread."
    )
    numbers = pd.DataFrame({name: np.asarray(values) for name, values in series.items()})
    return Chart(drawn, sentence, numbers, title=f"True and filled values of {found.column}")

"""The rows that are predicted worst, and why the model answered as it did for the picked one."""

import streamlit as st

from core.evaluation import segments
from core.evaluation.predictions import Predictions
from core.explain.training_rows import effects_out_of_fold
from core.export.scoring.one_row import Start
from core.figures.effects import waterfall
from core.figures.tables import beside_rows
from core.phrases import counted
from core.pipeline.dataset import Dataset
from core.recipe.recipe import Recipe
from ui.components import charts
from ui.components.jobs import computed, is_small
from ui.components.text import say
from ui.components.widgets import kept, row_clicks
from ui.panels.what_if import what_if_button
from ui.state.work import need_table


def worst_rows(dataset: Dataset, recipe: Recipe, predictions: Predictions) -> None:
    worst = segments.worst(predictions)
    say(
        f"The {counted(len(worst.rows), 'row')} predicted worst out of fold. Look for wrong labels, and "
        "for what no column tells. Click a row to see why it got its answer."
    )
    rows = beside_rows(segments.answers(worst, dataset), dataset.table, worst.rows)
    numbers = rows.index.tolist()
    row = kept("understand:row", numbers[0], numbers)
    clicks = row_clicks("understand:rows", lambda at: row.on_change(numbers[at]))
    charts.table(rows, "The worst-predicted rows", index=True, height=250, **clicks)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        number = row.selectbox("Why this row?", numbers, format_func="Row {:,}".format, width=200)
        as_read = need_table().table.frame
        start = Start.at(f"row {number:,} of the training file", as_read, as_read.index.get_loc(number - 1))
        why = "It opens with the pipeline that is shipped. That has learned from this row, so its answer may differ."
        what_if_button(start, "understand:what if", help=why)
    work = effects_out_of_fold, dataset, recipe, worst.rows.tolist()
    if found := computed(
        "why", "Explaining these rows", *work, unasked=is_small(dataset), ask="Explain these rows", outdated=False
    ):
        charts.show(waterfall(found.taking([numbers.index(number)]), f"row {number:,}, out of fold"), "why-worst")

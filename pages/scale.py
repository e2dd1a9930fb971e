"""Bringing numbers to one scale, or to another shape."""

import streamlit as st

from core.figures.before_after import scalers
from core.pipeline.drafts import long_tailed
from core.pipeline.options import compare_scalers
from ui.components import charts
from ui.components.jobs import quickly
from ui.components.navigation import next_step
from ui.components.widgets import pick, sections
from ui.panels.steps import workbench
from ui.state.work import need_table, view

st.title("Scale")
dataset = need_table().dataset
numbers = [name for name, sort in dataset.types.items() if sort == "numeric"]

if sections("scale:section", "Scale or transform", *["Compare scalers"] * bool(numbers)) == "Scale or transform":
    workbench("scale", "scale")
else:
    skewed = next(iter(view(long_tailed, dataset.table, numbers)), None)
    column = pick("Column", numbers, "scalers:column", skewed, width=320)
    if shapes := quickly("scalers", "Comparing scalers", compare_scalers, dataset, column):
        charts.show(scalers(shapes, column), "scalers")
next_step("expand", "bin or expand the numbers")

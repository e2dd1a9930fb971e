"""Turning categories, dates and text into numbers, and giving numbers another scale or shape."""

import streamlit as st

from core.figures.before_after import scalers
from core.pipeline.drafts import first_encoding, long_tailed
from core.pipeline.options import compare_scalers, encoding_widths
from ui.components import charts
from ui.components.jobs import quickly
from ui.components.widgets import pick, sections
from ui.panels.steps import workbench
from ui.state.work import need_table, view

st.title("Encode and scale")
dataset = need_table().dataset
numbers = [name for name, sort in dataset.types.items() if sort == "numeric"]
comparing = ["Compare scalers"] if numbers else []
section = sections("encode:section", "Encode", "Scale or transform", *comparing, "Bin and expand")

if section == "Encode":
    workbench("encode", first_encoding(dataset))
    if len(widths := view(encoding_widths, dataset)):
        st.subheader("How many columns each encoding would make")
        charts.table(widths, "For each categorical column, the suggested encoding and each encoding's width")
elif section == "Scale or transform":
    workbench("scale", "scale")
elif section == "Bin and expand":
    workbench("expand", "bin")
else:
    skewed = next(iter(view(long_tailed, dataset.table, numbers)), None)
    column = pick("Column", numbers, "scalers:column", skewed, width=320)
    if shapes := quickly("scalers", "Comparing scalers", compare_scalers, dataset, column):
        charts.show(scalers(shapes, column), "scalers")

"""Turning categories, dates and text into numbers."""

import streamlit as st

from core.pipeline.drafts import first_encoding
from core.pipeline.options import encoding_widths
from ui.components import charts
from ui.components.navigation import next_step
from ui.panels.steps import workbench
from ui.state.work import need_table, view

st.title("Encode")
dataset = need_table().dataset
workbench("encode", first_encoding(dataset))

widths = view(encoding_widths, dataset)
if len(widths):
    st.subheader("How many columns each encoding would make")
    charts.table(widths, "For each categorical column, the suggested encoding and each encoding's width")
next_step("scale", "scale the numbers")

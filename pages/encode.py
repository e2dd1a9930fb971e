"""Turning categories, dates and text into numbers."""

import streamlit as st

from core.pipeline.options import encoding_widths
from ui import charts
from ui.navigation import next_step
from ui.state import need_table, view
from ui.steps import workbench

st.title("Encode")
workbench("encode", "one_hot")

widths = view(encoding_widths, need_table().dataset)
if len(widths):
    st.subheader("How many columns each encoding would make")
    charts.table(widths, "For each categorical column, the suggested encoding and each encoding's width")
next_step("scale", "scale the numbers")

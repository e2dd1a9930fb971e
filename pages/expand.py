"""Cutting numbers into bins, or expanding them into curves."""

import streamlit as st

from ui.components.navigation import next_step
from ui.panels.steps import workbench

st.title("Bin and expand")
workbench("expand", "bin")
next_step("projections", "see the rows on two axes")

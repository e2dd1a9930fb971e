"""Turning categories, dates and text into numbers."""

import streamlit as st

from core.recipe.recipe import Step
from ui.navigation import next_step
from ui.steps import workbench

st.title("Encode")
workbench("encode", Step(kind="one_hot"))
next_step("scale", "scale the numbers")

"""Bringing numbers to one scale."""

import streamlit as st

from core.recipe.recipe import Step
from ui.navigation import next_step
from ui.steps import workbench

st.title("Scale")
workbench("scale", Step(kind="scale"))
next_step("projections", "see the rows on two axes")

"""Searching for better parameters, and judging the search fairly."""

import streamlit as st

from core.evaluation.engine import with_model
from core.models.catalog import MODELS
from core.tuning.search import with_suited_search
from ui.components.navigation import link, next_step
from ui.components.text import contained
from ui.components.widgets import sections
from ui.panels import searching
from ui.panels.search_form import search_form
from ui.state.work import need_table, need_target

st.title("Tune")
dataset = need_target()
recipe = with_suited_search(dataset, with_model(need_table().recipe, dataset))
if recipe.members:
    st.info("A blend is tuned as it is found. To tune one member, keep only that one on the Evaluate page.")
    link("autopilot", "Search again, with more time")
else:
    form, result = st.columns([1.15, 3], gap="medium")
    with form, st.container(border=True):
        st.markdown(f"**{MODELS[recipe.model.kind].label}**" if recipe.model else "")
        search_form(dataset, recipe)
    with result, contained():
        if sections("tune:section", "Search", "Nested cross-validation") == "Search":
            searching.search_panel(dataset, recipe)
        else:
            searching.nested_panel(dataset, recipe)
next_step("understand", "see what the model goes by")

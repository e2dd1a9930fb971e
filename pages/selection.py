"""Keeping the columns that matter, by a step or by a penalty."""

import streamlit as st

from core.evaluation.stability import times_chosen
from core.figures.selection import stability
from core.steps.catalog import STEPS
from ui.components import charts
from ui.components.jobs import computed, is_small
from ui.components.widgets import sections
from ui.panels.paths import penalty_paths
from ui.panels.steps import workbench
from ui.state.work import need_table, need_target

st.title("Select features")
recipe = need_table().recipe
section = sections("selection:section", "Choose a step", "Across the folds", "Penalty paths")

if section == "Choose a step":
    workbench("select", "drop_correlated" if recipe.target is None else "select_univariate")
elif section == "Penalty paths":
    penalty_paths(need_target(), recipe)
elif any(STEPS[step.kind].topic == "select" for _, step in recipe.active("steps")):
    dataset = need_target()
    counts = computed(
        "stability",
        "Selecting in each fold",
        times_chosen,
        dataset,
        recipe.bare().but(model=None),
        unasked=is_small(dataset),
        ask="Select in each fold",
    )
    if counts is not None:
        charts.show(stability(counts), "chosen-across-folds")
else:
    st.info(
        "Add a selecting step on the first tab. Each fold then makes its own choice, and this shows how they agree."
    )

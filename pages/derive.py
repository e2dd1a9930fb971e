"""Picking rows, computing columns from others, and values far from the rest."""

import streamlit as st

from core.pipeline.drafts import first_derivation
from ui.components.widgets import sections
from ui.panels import outliers, roles
from ui.panels.steps import workbench
from ui.state.work import need_table, view

st.title("Clean and derive")
workspace = need_table()
of_numbers = ["Find outliers", "Cap, blank or drop outliers"] if outliers.numbers_of(workspace) else []
section = sections("derive:section", "Filter and derive", *of_numbers)

if section == "Filter and derive":
    workbench("derive", view(first_derivation, workspace.dataset))
    if workspace.prepared.derivations:
        with st.container(border=True):
            st.caption("A derived column can be the target.")
            roles.target_picker(workspace)
elif section == "Find outliers":
    outliers.finding(workspace)
else:
    outliers.treating()

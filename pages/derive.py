"""Picking rows, and computing columns from others."""

import streamlit as st

from core.pipeline.drafts import first_derivation
from ui.components.navigation import next_step
from ui.panels import roles
from ui.panels.steps import workbench
from ui.state.work import need_table, view

st.title("Clean and derive")
workspace = need_table()
workbench("derive", view(first_derivation, workspace.dataset))
if workspace.prepared.derivations:
    with st.container(border=True):
        st.caption("A derived column can be the target.")
        roles.target_picker(workspace)
next_step("history", "join other tables, and add lags and history")

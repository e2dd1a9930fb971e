"""Picking rows, and computing columns from others."""

import streamlit as st

from ui import roles
from ui.navigation import next_step
from ui.state import need_table
from ui.steps import workbench

st.title("Clean and derive")
workspace = need_table()
workbench("derive", "formula")
if workspace.prepared.derivations:
    with st.container(border=True):
        st.caption("A derived column can be the target.")
        roles.target_picker(workspace)
next_step("encode", "encode the categories")

"""The best model that a time budget allows."""

import streamlit as st

from ui.components.text import contained
from ui.panels import piloting
from ui.state.work import need_table, need_target

st.title("Autopilot")
need_target()
with contained():
    piloting.panel(need_table())

"""Columns from further tables, and from each row's past."""

import streamlit as st

from ui.components.text import say
from ui.components.widgets import sections
from ui.panels import further_tables
from ui.panels.past_features import suggestions
from ui.panels.steps import workbench
from ui.state.work import need_table

st.title("Join and history")
workspace = need_table()
section = sections("history:section", "Join", "History", "Suggest history features", "Further tables")
if section == "Join" and not workspace.further:
    say(
        "Add a table that says more about these rows, such as one of customers or of the weather. Its columns are "
        "joined by a key, or as of a time, and no row is multiplied or dropped."
    )
    further_tables.adding(workspace)
elif section == "Join":
    further_tables.bar(workspace)
    workbench("join", "join")
elif section == "History":
    workbench("history", "history")
elif section == "Further tables":
    further_tables.inspector(workspace)
else:
    suggestions(workspace)

"""Every row, as read or as cleaned so far: sorted, searched, filtered and downloaded."""

import streamlit as st

from ui.panels import browsing
from ui.panels.column_menu import column_menu
from ui.panels.downloads import download_menu
from ui.panels.grid import grid
from ui.panels.row_filter import filter_menu
from ui.state.session import panel_state
from ui.state.work import need_table

heading = st.container(horizontal=True, vertical_alignment="center")
heading.title("Table", width="stretch")
workspace, state = need_table(), panel_state(browsing.Browsing)
table = state.table(workspace)
with heading:
    browsing.stage_switch(workspace, state)
    with filter_menu(workspace, table):
        browsing.keep_or_clear(workspace, state, "filter")
    download = download_menu("Download", "table")

with st.container(horizontal=True, vertical_alignment="bottom"):
    browsing.search_box(state)
    sorter = st.container(horizontal=True, vertical_alignment="bottom", width="content")
    column = browsing.column_picker(table, state)
    menu = st.container(width="content")
with st.container(horizontal=True, vertical_alignment="center", wrap=False):
    browsing.status(workspace, state)
    browsing.keep_or_clear(workspace, state, "table")
order = grid(table, state.found(workspace).rows, browsing.GRID, shown=13, tools=sorter, on_heading=state.choose)

# Last, so that the rows do not wait for them.
with menu:
    column_menu(workspace, table, column, state.follow)
with download:
    browsing.downloads(workspace, state, order)

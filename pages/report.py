"""The pinned charts with their notes, and the report that holds them."""

from pathlib import PurePath

import streamlit as st

from core.export.report import table_report
from core.storage.pins import MOST_PINS
from ui.components.navigation import link
from ui.panels.pins import pin_list
from ui.state.session import session
from ui.state.work import need_table

st.title("Report")
workspace, work = need_table(), session().work
dataset, recipe = workspace.dataset, workspace.recipe
with st.container(horizontal=True, vertical_alignment="center", wrap=False):
    st.download_button(
        "Download the report",
        lambda: table_report(dataset, recipe, work.pins),
        f"{PurePath(workspace.source.name).stem}-report.html",
        "text/html",
        type="primary",
        icon=":material/download:",
        on_click="ignore",
    )
    st.caption(
        f"One file that opens offline: your pins ({len(work.pins)} of up to {MOST_PINS}), any segments, the table's "
        "summary, how it was read, and its steps. A pinned scatter holds the values of its points, for whoever gets "
        "the file."
    )
pin_list(recipe)
if not work.pins:
    st.info("Nothing is pinned yet. **Pin**, under any chart, puts it here with your note.", icon=":material/keep:")
    link("plots", "Go to Plots")

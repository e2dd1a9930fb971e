"""Open a file, see how it was read, and say what to predict."""

from collections.abc import Callable

import streamlit as st

from core.figures.tables import MOST_COLUMNS, MOST_ROWS, profile_table, rows_table
from core.markdown import code
from core.phrases import counted, quoted
from core.recipe.recipe import Recipe
from core.table.options import ReadOptions
from core.table.read import layout_choices
from ui.components import charts
from ui.components.text import refuse
from ui.components.widgets import button, sections
from ui.panels import kept_work, opening, reading
from ui.state.keeping import go_back
from ui.state.session import session
from ui.state.work import edit, open_source, view

workspace, unread = session().work.workspace, session().opening.unread

if workspace is None:
    st.title("From a table to a model you can trust")
    st.markdown("Explore, prepare and model by point and click, then take the fitted pipeline with you.")
    opening.uploader()
else:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title("Load", width="stretch")
        if (previous := session().previous) and previous.workspace:
            back = f"Back to {code(previous.workspace.source.name)}"
            button(back, type="tertiary", on_click=go_back)
        with st.popover("Open another table", icon=":material/folder_open:", key=f"another:{session().opening.count}"):
            st.caption("Another table starts a new recipe. You can come back to the present one.")
            opening.uploader()
            kept_work.listing()
            opening.examples()

if unread:
    from core.storage.project import is_project

    refuse(f"{quoted(unread.source.name)} was not opened. {unread.problem}")
    is_text, sheets = layout_choices(unread.source)
    if (is_text or sheets) and not is_project(unread.source):
        with st.expander("Try other reading options"), st.container(horizontal=True, vertical_alignment="bottom"):
            retry = lambda change: open_source(unread.source, Recipe(read=change(unread.options)))  # noqa: E731
            reading.file_options(unread.options, retry, sheets, is_text, "unread")
    button("Dismiss", on_click=setattr, args=(session().opening, "unread", None))

if workspace is None:
    kept_work.listing()
    opening.examples()
else:
    # These bring in scikit-learn, which the first page should not wait for.
    from ui.panels import first_look, piloting, projects, roles

    table, options = workspace.table, workspace.recipe.read

    def reread(change: Callable[[ReadOptions], ReadOptions]) -> None:
        edit(lambda recipe: recipe.but(read=change(recipe.read)))

    size = f"{counted(table.rows, 'row')} and {counted(len(table.kinds), 'column')}"
    st.markdown(f"{code(table.name)} has {size}. {reading.pointer(table)}".strip())
    reading.doubts(table, reread)
    with st.container(border=True):
        roles.target_picker(workspace)
        if workspace.dataset.target:
            with st.container(horizontal=True, vertical_alignment="center"):
                piloting.invitation()
                st.markdown("Tries many models, tunes the leaders and blends them", width="stretch")
        roles.suggestion(workspace)
        roles.role_pickers(workspace)

    section = sections("load:section", "First look", "Columns", "Reading options", "Save, apply or delete")
    look = st.container()
    if section == "Columns":
        shape = st.column_config.BarChartColumn(
            help="A histogram, or the commonest values' counts", y_min=0, color="blue"
        )
        wide = st.column_config.TextColumn(width="large")
        profile = view(profile_table, table)
        st.dataframe(
            profile, hide_index=True, column_config={"Shape": shape, "Values": wide}, alt="Each column's profile"
        )
        reading.column_options(table, options, reread)
    elif section == "Save, apply or delete":
        projects.save_and_apply(workspace)
    elif section == "Reading options":
        form, preview = st.columns([1, 3], gap="medium")
        with form:
            reading.file_options(options, reread, table.origin.sheets, table.origin.format == "text", "read")
        with preview:
            charts.table(view(rows_table, table), "The table's first rows", index=True, exact=True, height=420)
            if table.rows > MOST_ROWS or len(table.kinds) > MOST_COLUMNS:
                st.caption(f"At most {MOST_ROWS} rows and {MOST_COLUMNS} columns are shown. Statistics use them all.")
    reading.notes(table, reread)
    if section == "First look":
        with look:  # last, so that the rest of the page does not wait for it
            first_look.cards(workspace)

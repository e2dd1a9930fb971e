"""The workspace's further tables: adding one, seeing how it was read, and replacing or removing it."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from core.figures.tables import rows_table
from core.markdown import code
from core.phrases import counted
from core.pipeline.further import tables_named
from core.pipeline.table_edits import with_file, with_newer_file, with_sheet, without_table
from core.recipe.edits import Edit
from core.recipe.recipe import Recipe
from core.table.options import ReadOptions
from core.table.source import Source
from core.workspace import Workspace
from ui.components import charts
from ui.components.text import inform
from ui.components.widgets import Bound, button, pick, uploader
from ui.panels import reading
from ui.panels.steps import start_anew
from ui.state.session import session
from ui.state.work import edit, need_table, view

_FORMATS = "in any format that Load takes"


def adding(workspace: Workspace) -> None:
    uploader(
        f"A further table, {_FORMATS}",
        "further upload",
        partial(_take, lambda recipe, file: with_file(recipe, file, workspace.source)),
    )
    books = [*workspace.further.items(), (None, workspace.table)]
    sheets = {sheet: of for of, table in books for sheet in table.origin.sheets}
    taken = {table.origin.sheet for _, table in books}
    if spare := [sheet for sheet in sheets if sheet not in taken]:
        Bound(
            "further:sheet", None, lambda sheet: _adding(lambda recipe: with_sheet(recipe, sheet, sheets[sheet]))
        ).selectbox("Or another sheet of the workbook", spare, placeholder="Choose a sheet")
    for name in (name for name in tables_named(workspace.recipe) if name not in workspace.further):
        uploader(f"The table {code(name)}, which a step waits for", f"awaited:{name}", partial(_take_as, name))


def _take(change: Callable[[Recipe, Source], Recipe], file: Source) -> None:
    workspace = need_table()
    workspace.files[file.digest] = file
    _adding(lambda recipe: change(recipe, file))
    workspace.files = {each.digest: each for each in workspace.files_in_use}


def _adding(change: Edit) -> None:
    before = set(need_table().further)
    edit(change)
    if set(need_table().further) != before:
        start_anew("join")


def _take_as(name: str, file: Source) -> None:
    _take(lambda recipe, file: with_newer_file(recipe, name, file), file)


def bar(workspace: Workspace) -> None:
    """One line on the tables that there are, and how to add another."""
    with st.container(horizontal=True, vertical_alignment="center"):
        sizes = [f"{code(name)} ({counted(table.rows, 'row')})" for name, table in workspace.further.items()]
        st.markdown(f"Further tables: {', '.join(sizes)}", width="stretch")
        with st.popover("Add a table", icon=":material/add:", key=f"add table:{session().opening.count}:{len(sizes)}"):
            adding(workspace)


def inspector(workspace: Workspace) -> None:
    if not workspace.further:
        inform("There is no further table yet.")
        adding(workspace)
        return
    bar(workspace)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = pick("Table", list(workspace.further), "further:table", width=300)
        with st.popover("Replace its file", key=f"replace:{session().opening.count}"):
            uploader(f"A newer file, {_FORMATS}", "newer upload", partial(_take_as, name))
        button("Remove it", on_click=edit, args=(lambda recipe: without_table(recipe, name),))
    table, options = workspace.further[name], workspace.recipe.tables[name].read

    def reread(change: Callable[[ReadOptions], ReadOptions]) -> None:
        def changed(recipe: Recipe) -> Recipe:
            if (about := recipe.tables.get(name)) is None:
                return recipe
            return recipe.but(tables=recipe.tables | {name: about.but(read=change(about.read))})

        edit(changed)

    reading.doubts(table, reread)
    form, preview = st.columns([1, 3], gap="medium")
    with form:
        reading.file_options(options, reread, table.origin.sheets, table.origin.format == "text", f"read:{name}")
    with preview:
        charts.table(view(rows_table, table), "The table's first rows", index=True, exact=True, height=320)
        reading.column_options(table, options, reread, f"further:{name}:")
    reading.notes(table, reread)

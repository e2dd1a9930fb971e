"""What can be done with one column: its chart, its kind, its role, its name, and the steps that suit it."""

from collections.abc import Callable
from typing import get_args

import streamlit as st

from core.figures.plots import Plot, offered
from core.figures.tables import column_facts
from core.markdown import code
from core.pipeline.renaming import final_names, renamed
from core.pipeline.view_steps import steps_for
from core.steps.catalog import STEPS
from core.table.options import Kind
from core.table.table import Table
from core.workspace import Workspace
from ui.components.text import remark
from ui.components.widgets import Bound, button, editing
from ui.panels.plotting import open_plot
from ui.panels.roles import role_picker
from ui.panels.steps import open_draft
from ui.state.work import edit, view


def column_menu(workspace: Workspace, seen: Table, chosen: str, on_rename: Callable[[dict[str, str]], object]) -> None:
    """For a column of the table that is `seen`, as read or as prepared. It acts on the prepared one."""
    table = workspace.prepared
    name = chosen if seen.digest == table.digest else final_names(seen, workspace.recipe)[chosen]
    with st.popover("Column menu", icon=":material/view_column:"), st.container(width=520):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.markdown(code(chosen) if name == chosen else f"{code(chosen)}, now {code(name)}", width="stretch")
            button("Show its chart", icon=":material/bar_chart:", on_click=_chart, args=(workspace, name))
        remark(view(column_facts, seen, chosen))
        with st.container(horizontal=True, wrap=False):
            _name(workspace, name, on_rename)
            _kind(table, name)
            role_picker(workspace, name)
        st.caption("Steps that suit it. Each opens with a preview, before anything is added.")
        with st.container(horizontal=True, gap="xsmall"):
            for step in view(steps_for, table, name, workspace.dataset):
                button(
                    STEPS[step.kind].label, key=f"suits:{step.kind}", size="small", on_click=open_draft, args=(step,)
                )


def _chart(workspace: Workspace, name: str) -> None:
    table, classes = workspace.prepared, workspace.class_columns
    table.column(name)  # an act just before may have renamed it
    open_plot(Plot(offered(table, name, None, classes)[0], name, None, classes))


def _name(workspace: Workspace, name: str, on_rename: Callable[[dict[str, str]], object]) -> None:
    def entered(new: str) -> None:
        before = workspace.recipe
        edit(lambda recipe: renamed(recipe, workspace.prepared, name, new))
        if workspace.recipe != before:
            on_rename({name: new.strip()})

    Bound(f"column menu:{name}:name", name, entered).text("Name")


def _kind(table: Table, name: str) -> None:
    in_file = table.file_names.get(name)
    editing(
        f"column menu:{name}:kind",
        table.kinds[name],
        lambda recipe, kind: recipe.but(read=recipe.read.with_column(in_file or name, kind=kind)),
    ).selectbox(
        "Kind",
        get_args(Kind),
        width=150,
        disabled=in_file is None,
        help=None if in_file else "The step that computes this column decides its kind.",
    )

"""Saving a project or a recipe, and applying a saved recipe."""

from dataclasses import dataclass
from pathlib import PurePath

import streamlit as st

from core.errors import FoldwiseError
from core.phrases import quoted
from core.recipe.recipe import Recipe
from core.storage.applying import Applied, applied_to, stamped
from core.storage.project import SUFFIX, project_bytes
from core.table.source import Source
from core.workspace import Workspace
from ui.components.text import warn
from ui.components.widgets import button, uploader
from ui.panels import kept_work
from ui.state.session import panel_state, session
from ui.state.work import edit, need_table


@dataclass
class _Pending:
    applied: Applied | None = None
    """A saved recipe that fits only in part, until the user decides."""

    def drop(self) -> None:
        self.applied = None


def save_and_apply(workspace: Workspace) -> None:
    stem, work = PurePath(workspace.source.name).stem, session().work
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("Save")
        with st.container(horizontal=True):
            st.download_button(
                "Save the project",
                lambda: project_bytes(workspace, work.pins),
                stem + SUFFIX,
                on_click="ignore",
                icon=":material/download:",
            )
            st.download_button(
                "Save the recipe alone",
                lambda: stamped(workspace.recipe, workspace.dataset).to_json(),
                "recipe.json",
                on_click="ignore",
                icon=":material/download:",
            )
        st.caption(
            "A project holds the table, the recipe, its undo history and the pins, but no scores. Upload it as a table."
        )
        kept_work.own_data()
    with right:
        st.subheader("Apply a saved recipe")
        uploader("A recipe.json, such as last month's", "recipe upload", _apply, max_upload_size=20)
        _misfits()


def _apply(file: Source) -> None:
    try:
        found = applied_to(need_table(), Recipe.from_json(file.data))
    except FoldwiseError as error:
        session().messages.refusal = f"{quoted(file.name)} was not applied. {error}"
        return
    panel_state(_Pending).applied = found if found.misfits else None
    if not found.misfits:
        edit(lambda _: found.recipe, whole=True)
        st.toast("The recipe fits this table, and is applied.", icon=":material/check:")


def _misfits() -> None:
    pending = panel_state(_Pending)
    if not (found := pending.applied):
        return
    st.markdown("**Parts of the recipe no longer fit, so it is not applied yet.**")
    warn(*found.misfits[:20])
    st.caption("The rest can be applied. Steps that do not fit come switched off, to be mended in the sidebar.")

    def apply_the_rest() -> None:
        pending.drop()
        edit(lambda _: found.recipe, whole=True)

    with st.container(horizontal=True):
        button("Apply the rest", type="primary", on_click=apply_the_rest)
        button("Leave it", on_click=pending.drop)

"""The sidebar: the data set, the target, the recipe's steps and the latest score."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from core.markdown import code, prose
from core.models.catalog import MODELS, chosen_model, model_settings
from core.phrases import listed
from core.recipe.edits import Bookmark
from core.recipe.recipe import Place, Step
from core.steps.catalog import STEPS, summary
from core.workspace import Workspace
from ui.components.forms import step_form
from ui.components.text import refuse
from ui.components.widgets import button, menu
from ui.panels.evaluating import sidebar_score
from ui.panels.roles import ROLES
from ui.state.acts import carry_out
from ui.state.session import panel_state, session
from ui.state.work import edit


@dataclass
class _Dialog:
    edited: tuple[Bookmark, Step] | None = None
    """The step in the recipe, and what the dialog has made of it so far."""

    def open(self, mark: Bookmark) -> None:
        self.edited = mark, mark.place.step


def sidebar(workspace: Workspace) -> tuple[Any, Any]:
    """Returns the score's box, if any, and the place for the advisor's badge and the next step, which come later."""
    table, target = workspace.table, workspace.dataset.target
    aim = f"Target {code(target.name)} ({target.task})" if target else "No target yet"
    kept = f", {workspace.prepared.rows:,} rows kept" if workspace.prepared.rows < table.rows else ""
    st.markdown(f"{code(table.name)}  \n:gray[{table.rows:,} rows × {len(table.kinds):,} columns{kept}]  \n{aim}")
    score = sidebar_score(workspace)
    badge = st.container(gap="xxsmall")

    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.markdown("**Recipe**", width="stretch")
        history = workspace.history
        button("Undo", icon=":material/undo:", type="tertiary", disabled=not history.can_undo, on_click=workspace.undo)
        button("Redo", icon=":material/redo:", type="tertiary", disabled=not history.can_redo, on_click=workspace.redo)
    recipe = workspace.recipe
    with st.container(gap="xsmall"):
        for role, (label, _) in ROLES.items():
            if names := recipe.with_role(role):
                st.caption(prose(f"{label}: {listed(names, most=3)}"))
        if recipe.tables:
            st.caption(prose(f"Further tables: {listed(recipe.tables, most=3)}"))
        if recipe.too_late:
            st.caption(prose(f"Known too late: {listed(recipe.too_late, most=3)}"))
        sources = workspace.prepared.sources(target.name) if target else []
        if spent := [name for name in sources if name not in (*recipe.roles, *recipe.kept_sources)]:
            st.caption(prose(f"Left out as sources of the target: {listed(spent, most=3)}"))
        for place in recipe.places():
            _step(workspace, place)
        if not recipe.table and not recipe.steps:
            st.caption("Each member has its own steps." if recipe.members else "No steps yet.")
        for fitted in workspace.trial.defaults:
            if fitted.needed:
                st.caption(f"By default: {STEPS[fitted.step.kind].label} ({prose(summary(fitted.step))})")
        if target:
            model = chosen_model(recipe.model, target.task)
            st.markdown(f"Model: {MODELS[model.kind].label}")
            if settings := model_settings(model, recipe.target_transform):
                st.caption(prose(", ".join(settings)))
    if panel_state(_Dialog).edited:
        _edit_dialog()
    return score, badge


def _step(workspace: Workspace, place: Place) -> None:
    number, phase, position, step = place
    mark = Bookmark(workspace.recipe, place)
    switched = mark.changing(lambda present: present.but(enabled=not step.enabled))
    actions: dict[str, Callable[[], object]] = {"Edit": partial(panel_state(_Dialog).open, mark)}
    if position > 0:
        actions["Move up"] = partial(edit, mark.moving(up=True))
    if position < len(workspace.recipe.phase(phase)) - 1:
        actions["Move down"] = partial(edit, mark.moving(up=False))
    actions["Switch off" if step.enabled else "Switch on"] = partial(edit, switched)
    actions["Remove"] = partial(edit, mark.removing())
    label = f"{number}\\. {STEPS[step.kind].label}"
    state = ""
    if not step.enabled:
        state = "switched off"
    elif workspace.trial.idle(number):
        state = "finds no column"
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key=f"step-{number}"):
        with st.container(gap=None):
            st.markdown(f"**{label}**" if step.enabled else f":gray[~~{label}~~]")
            st.caption("; ".join(filter(None, [state, prose(summary(step))])))
        menu("Change", actions, f"menu:{phase}:{position}:{step.kind}", type="tertiary", size="small")


def _close_dialog() -> None:
    panel_state(_Dialog).edited = None


@st.dialog("Edit step", on_dismiss=_close_dialog)
def _edit_dialog() -> None:
    """It stays open until it is saved or dismissed, also when a job ends behind it."""
    carry_out()
    dialog, messages = panel_state(_Dialog), session().messages
    if not dialog.edited:
        st.rerun()
    mark, step = dialog.edited

    def changed(change: Callable[[Step], Step]) -> None:
        if edited := dialog.edited:
            dialog.edited = mark, change(edited[1])

    def save() -> None:
        if edited := dialog.edited:
            edit(mark.changing(lambda _: edited[1]))
            if not messages.refusal:
                dialog.edited = None

    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.markdown(f"**{STEPS[step.kind].label}**", width="stretch")
        button("Save", type="primary", on_click=save)
    st.caption(STEPS[step.kind].help)
    step_form(step, mark.place.phase, mark.place.position, "dialog", changed, draft=True)
    if messages.refusal:
        refuse(messages.refusal)
        messages.refusal = None

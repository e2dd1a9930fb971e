"""The sidebar: the data set, the target, the recipe's steps and the latest score."""

from typing import Any

import streamlit as st

from core.evaluation.evaluate import shown
from core.evaluation.metrics import METRICS
from core.models.catalog import MODELS, chosen_model, model_settings
from core.phrases import listed
from core.recipe.recipe import Phase, Place, Recipe, Step
from core.steps.catalog import STEPS, summary
from core.workspace import Workspace
from ui.evaluating import headline, latest
from ui.forms import step_form
from ui.roles import ROLES
from ui.state import edit, session
from ui.text import code, prose, refuse
from ui.widgets import button


def sidebar(workspace: Workspace) -> Any:
    """Returns the place for the advisor's badge, which is filled last so that no page waits for the checks."""
    table, target = workspace.table, workspace.dataset.target
    aim = f"Target {code(target.name)} ({target.task})" if target else "No target yet"
    kept = f", {workspace.prepared.rows:,} rows kept" * (workspace.prepared.rows < table.rows)
    st.markdown(f"{code(table.name)}  \n:gray[{table.rows:,} rows × {len(table.kinds):,} columns{kept}]  \n{aim}")
    _score(workspace)
    badge = st.container()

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
        for place in recipe.places():
            _step(workspace, place)
        if not recipe.table and not recipe.steps:
            st.caption("No steps yet.")
        for fitted in workspace.trial.defaults:
            if fitted.needed:
                st.caption(f"By default: {STEPS[fitted.step.kind].label} ({prose(summary(fitted.step))})")
        if target:
            model = chosen_model(recipe.model, target.task)
            st.markdown(f"Model: {MODELS[model.kind].label}")
            if settings := model_settings(model):
                st.caption(prose(", ".join(settings)))
    return badge


def _score(workspace: Workspace) -> None:
    evaluation, present = latest(workspace)
    if evaluation is None:
        st.caption("No score yet.")
        return
    metric = headline(workspace.recipe, evaluation.metrics)
    with st.container(border=True, gap=None):
        st.metric(f"{METRICS[metric].label}, cross-validated", evaluation.summary(metric))
        outdated = "" if present else " :orange-badge[:material/history: Outdated]"
        st.markdown(f":gray[Baseline {shown(evaluation.baseline(metric).mean)}]{outdated}")


def _step(workspace: Workspace, place: Place) -> None:
    number, phase, position, step = place
    actions = {
        "Move up": lambda recipe: recipe.swapped(phase, position - 1),
        "Move down": lambda recipe: recipe.swapped(phase, position),
        "Switch off" if step.enabled else "Switch on": lambda recipe: recipe.spliced(
            phase, position, position + 1, step.but(enabled=not step.enabled)
        ),
        "Remove": lambda recipe: recipe.spliced(phase, position, position + 1),
    }
    impossible = {"Move up": position == 0, "Move down": position == len(workspace.recipe.phase(phase)) - 1}
    label = f"{number}\\. {STEPS[step.kind].label}"
    state = "switched off" if not step.enabled else "finds no column" if workspace.trial.idle(number) else ""
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key=f"step-{number}"):
        with st.container(gap=None):
            st.markdown(f"**{label}**" if step.enabled else f":gray[~~{label}~~]")
            st.caption("; ".join(filter(None, [state, prose(summary(step))])))
        offered = ["Edit", *(action for action in actions if not impossible.get(action))]
        chosen = st.menu_button("Change", offered, key=f"menu:{phase}:{position}", type="tertiary", size="small")
    if chosen == "Edit":
        session().choices["edited step"] = step
        _edit_dialog(phase, position)
    elif chosen:
        edit(actions[chosen])
        st.rerun()


@st.dialog("Edit step")
def _edit_dialog(phase: Phase, position: int) -> None:
    now = session()
    step: Step = now.choices["edited step"]
    st.markdown(f"**{STEPS[step.kind].label}.** {STEPS[step.kind].help}")
    step_form(step, phase, position, "dialog", lambda changed: now.choices.update({"edited step": changed}), draft=True)

    def replaced(recipe: Recipe) -> Recipe:
        return recipe.spliced(phase, position, position + 1, step)

    if st.button("Save", type="primary"):
        edit(replaced)
        if now.refusal is None:
            st.rerun()
        refuse(now.refusal)
        now.refusal = None

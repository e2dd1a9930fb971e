"""The workbench of the preparation pages: a step's form beside what it does to the training rows."""

from typing import Any

import streamlit as st

from core.pipeline.suggest import first_draft, usual_position, with_step
from core.recipe.params import Params
from core.recipe.recipe import Phase, Recipe, Step
from core.steps._base import Topic
from core.steps.catalog import STEPS, about, phase_of
from core.workspace import Workspace
from ui.forms import params_form, step_form
from ui.previews import step_preview, step_worth, table_preview
from ui.shell import contained
from ui.state import edit, need_table, session
from ui.widgets import bound, button, pick, toggle

_NEW = "new"


def workbench(topic: Topic, first: str, **settings: Any) -> None:
    """Opens on the recipe's step of this topic if it has one, and otherwise on a new step of the kind `first`.

    New steps start with `settings`.
    """
    workspace = need_table()
    recipe = workspace.recipe
    own = {str(place.number): place for place in recipe.places() if STEPS[place.step.kind].topic == topic}
    form, result = st.columns([1, 2.3], gap="medium")
    with form, st.container(border=True):
        labels = {number: f"Step {number}: {STEPS[place.step.kind].label}" for number, place in own.items()}
        labels[_NEW] = "A new step"
        which = (
            pick(
                "Work on",
                [_NEW, *own] if topic == "derive" else [*reversed(own), _NEW],
                f"{topic}:step",
                format_func=labels.get,
            )
            if own
            else _NEW
        )
        if which == _NEW:
            tried, phase, position = _new_step(workspace, topic, first, settings)
        else:
            tried, phase, position = recipe, own[which].phase, own[which].position
            _existing_step(workspace, topic, phase, position)
    with result, contained():
        if phase == "table":
            table_preview(workspace, tried, position)
        else:
            step_preview(workspace, tried, position, topic)
    if (
        phase == "steps"
        and workspace.dataset.target
        and toggle("Is it worth it? Cross-validate this step and its alternatives", f"{topic}:worth")
    ):
        with contained():
            step_worth(workspace, tried, position, topic)


def _existing_step(workspace: Workspace, topic: Topic, phase: Phase, position: int) -> None:
    step = workspace.recipe.phase(phase)[position]
    st.caption(STEPS[step.kind].help)
    step_form(step, phase, position, topic, lambda new: edit(lambda r: r.spliced(phase, position, position + 1, new)))
    if step.enabled:
        st.caption("This step is in the recipe, so changes apply at once.")
    else:
        st.warning("This step is switched off. The preview shows what it would do.")


def _new_step(workspace: Workspace, topic: Topic, first: str, settings: Params) -> tuple[Recipe, Phase, int]:
    choices, key, recipe = session().choices, f"{topic}:draft", workspace.recipe

    def draft(kind: str) -> Step:
        step = first_draft(kind, workspace.prepared, recipe.target)
        return step.but(params=step.params | settings)

    step: Step = choices.get(key) or draft(first)
    st.selectbox(
        "Step",
        [entry.kind for entry in about(topic)],
        format_func=lambda kind: STEPS[kind].label,
        **bound(f"{topic}:kind", step.kind, lambda kind: choices.update({key: draft(kind)})),
    )
    st.caption(STEPS[step.kind].help)
    phase, position = phase_of(step.kind), usual_position(recipe, step)
    by_name = usual_position(recipe, step.but(columns=()))  # where it would go once columns are chosen
    step_form(step, phase, by_name, f"{topic}:new", lambda new: choices.update({key: new}), draft=True)
    tried = recipe.spliced(phase, position, position, step)
    number = position + 1 + (len(recipe.table) if phase == "steps" else 0)

    def add() -> None:
        edit(lambda _: tried)
        if session().refusal is None:
            choices.pop(key, None)
            choices[f"{topic}:step"] = str(number)

    button("Add to recipe", type="primary", icon=":material/add:", on_click=add, help=f"It will be step {number}.")
    return tried, phase, position


def projection_step(kind: str) -> Step:
    """The form of the recipe's step of this kind or, if it has none, of a new one. Returns that step."""
    workspace, entry = need_table(), STEPS[kind]
    choices, key = session().choices, f"draft:{kind}"
    st.caption(entry.help)
    place = next((place for place in workspace.recipe.places() if place.step.kind == kind), None)
    if place:
        at = place.position
        params_form(
            entry,
            place.step.params,
            "projection",
            lambda new: edit(lambda r: r.spliced("steps", at, at + 1, place.step.but(params=new))),
        )
        st.caption(f"This is step {place.number} of the recipe, so changes apply at once.")
        return place.step.but(columns="all", enabled=True)
    step = Step(kind=kind, params=choices.get(key, {"n_components": 2} if kind == "pca" else {}))
    params_form(entry, step.params, "projection", lambda new: choices.update({key: new}))
    button("Add to recipe", type="primary", icon=":material/add:", on_click=edit, args=(lambda r: with_step(r, step),))
    return step

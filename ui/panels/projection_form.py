"""The form of a projection step, which is in the recipe or is on offer."""

from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st

from core.phrases import listed
from core.pipeline.suggest import usual_position
from core.projection.preparing import described, preparing_steps
from core.projection.space import Projection, projection_position
from core.recipe.edits import Bookmark, carried_over
from core.recipe.recipe import Place, Recipe, Step
from core.steps.catalog import STEPS
from ui.components.forms import step_form
from ui.components.text import remark, warn
from ui.components.widgets import button, kept, pick, switch, toggle
from ui.state.session import panel_state
from ui.state.work import edit, need_table, view

_PREPARE = "projection:prepare"


@dataclass
class _Draft:
    step: Step | None = None


def projection_form(kind: str) -> tuple[Step, tuple[Step, ...]]:
    """Returns the step, and those that come or would come before it."""
    recipe = need_table().recipe
    own = {place.number: place for place in recipe.places() if place.step.kind == kind}
    st.caption(STEPS[kind].help)
    if not own:
        return _on_offer(recipe, kind)
    several = len(own) > 1
    place = own[pick("Work on", list(own), f"{kind}:step", format_func="Step {}".format) if several else min(own)]
    return _in_the_recipe(recipe, place)


def _in_the_recipe(recipe: Recipe, place: Place) -> tuple[Step, tuple[Step, ...]]:
    mark, (number, phase, position, step) = Bookmark(recipe, place), place
    step_form(step, phase, position, f"projection:{number}", lambda change: edit(mark.changing(change)))
    if step.enabled:
        st.caption(f"This is step {number} of the recipe, so changes apply at once.")
    else:
        st.warning(f"This is step {number}, which is switched off. The view shows what it would do.")
    return step.but(enabled=True), recipe.steps[:position]


def _on_offer(recipe: Recipe, kind: str) -> tuple[Step, tuple[Step, ...]]:
    draft = panel_state(_Draft, kind)
    step = draft.step or Step(kind=kind, params={"n_components": 2} if kind == "pca" else {})
    start = stop = usual_position(recipe, step)
    if (first := projection_position(recipe)) < len(recipe.steps):
        other = len(recipe.table) + first + 1
        places = {True: f"In place of step {other}", False: "After it"}
        if switch("The recipe has a projection", places, "projection:replaces"):
            start, stop = first, first + 1

    def changed(change: Callable[[Step], Step]) -> None:
        draft.step = change(draft.step or step)

    def add() -> None:
        new = draft.step or step
        edit(carried_over(recipe, recipe.spliced("steps", start, stop, *_wanted(recipe, start, new.columns), new)))

    adding = st.container(horizontal=True, vertical_alignment="center")
    steps = preparation(recipe, start, step.columns)
    with adding:
        button("Add to recipe", key=f"{kind}:add", type="primary", icon=":material/add:", on_click=add)
        number = len(recipe.table) + start + 1
        st.caption(f"as steps {number} to {number + len(steps)}" if steps else f"as step {number}")
    step_form(step, "steps", start, "projection:new", changed, draft=True)
    return step, (*recipe.steps[:start], *steps)


def preparation(recipe: Recipe, position: int, columns: str | tuple[str, ...] = "all") -> tuple[Step, ...]:
    """Offers what the recipe's steps up to this position leave undone, and returns it unless that is switched off."""
    with st.container(gap="xsmall"):  # always there, so that the form below stays the same form
        if needed := _needed(recipe, position, columns):
            on = toggle("Prepare the columns", _PREPARE, True)
            st.caption(f"{'The view first' if on else 'When on, the view first'} {described(needed)}.")
    return _wanted(recipe, position, columns)


def _needed(recipe: Recipe, position: int, columns: str | tuple[str, ...]) -> tuple[Step, ...]:
    earlier = recipe.bare().but(steps=recipe.steps[:position], model=None)
    return view(preparing_steps, need_table().dataset_of(recipe), earlier, columns)


def _wanted(recipe: Recipe, position: int, columns: str | tuple[str, ...]) -> tuple[Step, ...]:
    return _needed(recipe, position, columns) if kept(_PREPARE, True).value else ()


def caveats(*views: Projection) -> None:
    warn(*dict.fromkeys(note for found in views for note in found.notes))
    if views[0].left_out:
        remark(f"Left out, as they are sparse or not yet numeric: {listed(views[0].left_out, 3)}.")

"""The workbench of the preparation pages: a step's form beside what it does to the training rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st

from core.pipeline.drafts import at_hand, first_draft
from core.pipeline.further import tables_named
from core.pipeline.looking_drafts import looking_draft
from core.pipeline.suggest import usual_position, with_step
from core.recipe.edits import Bookmark
from core.recipe.params import Params
from core.recipe.recipe import Phase, Place, Recipe, Step
from core.steps._base import Topic
from core.steps.catalog import STEPS, about, phase_of
from core.workspace import Workspace
from ui.components.forms import step_form
from ui.components.navigation import go_to
from ui.components.text import contained, inform, refuse
from ui.components.widgets import Bound, button, toggle
from ui.panels.looking import suggested_keys
from ui.panels.previews import step_preview, step_worth, table_preview
from ui.state.session import panel_state
from ui.state.work import edit, need_table, view

_NEW = "new"
_WHERE: dict[Topic, tuple[str, dict[str, str]]] = {
    "missing": ("missing", {"missing:section": "Fill or drop"}),
    "outliers": ("derive", {"derive:section": "Cap, blank or drop outliers"}),
    "derive": ("derive", {"derive:section": "Filter and derive"}),
    "encode": ("encode", {"encode:section": "Encode"}),
    "scale": ("encode", {"encode:section": "Scale or transform"}),
    "expand": ("encode", {"encode:section": "Bin and expand"}),
}
"""The page with each workbench that works on chosen columns, and its tab there."""


@dataclass
class _Bench:
    """What one topic's form is open on."""

    chosen: bool = False
    """Until then, it opens on the recipe's last step of the topic."""
    mark: Bookmark | None = None
    """None stands for a new step."""
    draft: Step | None = None
    added: int = 0

    def choose(self, recipe: Recipe, place: Place | None) -> None:
        self.chosen, self.mark = True, Bookmark(recipe, place) if place else None


def workbench(topic: Topic, first: str, **settings: Any) -> None:
    """Opens on the recipe's step of this topic if it has one, and otherwise on a new step of the kind `first`.

    New steps start with `settings`.
    """
    workspace = need_table()
    recipe = workspace.recipe
    form, result = st.columns([1, 2.3], gap="medium")
    with form, st.container(border=True):
        if place := _work_on(recipe, topic):
            tried, phase, position = recipe, place.phase, place.position
            _existing_step(Bookmark(recipe, place), topic)
        else:
            tried, phase, position = _new_step(workspace, topic, first, settings)
    untouched = topic == "history" and not place and not panel_state(_Bench, topic).draft
    with result, contained(inform if untouched else refuse):  # a table with no time in it is nobody's mistake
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


def open_draft(step: Step) -> None:
    """For a widget's handler: goes to the step's page, and opens the form on it as a new step."""
    topic = STEPS[step.kind].topic
    bench = panel_state(_Bench, topic)
    bench.choose(need_table().recipe, None)
    bench.draft = step
    go_to(*_WHERE[topic])


def _work_on(recipe: Recipe, topic: Topic) -> Place | None:
    """The step whose form is open, wherever it has moved to. None stands for a new step."""
    bench = panel_state(_Bench, topic)
    own = {str(place.number): place for place in recipe.places() if STEPS[place.step.kind].topic == topic}
    place = bench.mark.find(recipe) if bench.mark else None
    if not bench.chosen and topic not in ("derive", "join", "history"):
        place = next(reversed(own.values()), None)
    if place:
        bench.choose(recipe, place)
    with st.container():  # always there, so that the form below stays the same form when the first step is added
        if own:
            labels = {number: f"Step {number}: {STEPS[each.step.kind].label}" for number, each in own.items()}
            Bound(
                f"{topic}:step",
                str(place.number) if place else _NEW,
                lambda which: bench.choose(recipe, own.get(which)),
            ).selectbox("Work on", [*own, _NEW], format_func=lambda which: labels.get(which, "A new step"))
    return place


def _existing_step(mark: Bookmark, topic: Topic) -> None:
    number, phase, position, step = mark.place
    st.caption(STEPS[step.kind].help)
    step_form(step, phase, position, f"{topic}:{number}", lambda change: edit(mark.changing(change)))
    if step.enabled:
        st.caption("This step is in the recipe, so changes apply at once.")
    else:
        st.warning("This step is switched off. The preview shows what it would do.")


def start_anew(topic: Topic) -> None:
    """For a widget's handler: the form opens on a new step."""
    bench = panel_state(_Bench, topic)
    bench.choose(need_table().recipe, None)
    bench.draft = None


def _to_join(workspace: Workspace) -> str | None:
    """The latest table that no step looks into yet."""
    names = list(reversed(workspace.further))
    return next(iter([*(name for name in names if name not in tables_named(workspace.recipe)), *names]), None)


def _new_step(workspace: Workspace, topic: Topic, first: str, settings: Params) -> tuple[Recipe, Phase, int]:
    bench, recipe = panel_state(_Bench, topic), workspace.recipe

    def draft(kind: str) -> Step:
        if topic in ("join", "history"):
            other = _to_join(workspace) if topic == "join" else None
            return view(looking_draft, kind, workspace.prepared, recipe, other)
        step = first_draft(kind, workspace.prepared, recipe.target, at_hand(workspace.dataset, recipe, kind))
        return step.but(params=step.params | settings)

    step, added = bench.draft or draft(first), bench.added

    def changed(change: Callable[[Step], Step]) -> None:
        bench.draft = change(bench.draft or step)

    def add() -> None:
        if bench.added != added:  # the second click of a double click
            return
        before, new = workspace.recipe, bench.draft or step
        edit(lambda present: with_step(present, new))
        if (after := workspace.recipe) != before:
            at = phase_of(new.kind), usual_position(before, new)
            place = next(place for place in after.places() if (place.phase, place.position) == at)
            bench.draft, bench.added = None, added + 1
            bench.choose(after, place)

    if topic == "join":
        suggested_keys(step, changed)
    else:
        Bound(f"{topic}:kind", step.kind, lambda kind: changed(lambda _: draft(kind))).selectbox(
            "Step", [entry.kind for entry in about(topic)], format_func=lambda kind: STEPS[kind].label
        )
    phase, position = phase_of(step.kind), usual_position(recipe, step)
    # Above the fields, which grow and shrink as they are filled in and would move it from under the pointer.
    with st.container(horizontal=True, vertical_alignment="center"):
        button("Add to recipe", key=f"{topic}:add", type="primary", icon=":material/add:", on_click=add)
        st.caption(f"as step {position + 1 + (len(recipe.table) if phase == 'steps' else 0)}")
    st.caption(STEPS[step.kind].help)
    by_name = usual_position(recipe, step.but(columns=()))  # where it would go once columns are chosen
    step_form(step, phase, by_name, f"{topic}:new", changed, draft=True)
    return recipe.spliced(phase, position, position, step), phase, position

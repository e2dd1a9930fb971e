"""The form of the segment step, which is in the recipe or is on offer, and of the HDBSCAN view."""

from collections.abc import Callable
from dataclasses import dataclass, field

import streamlit as st

from core.errors import FoldwiseError
from core.pipeline.suggest import usual_position, with_step
from core.recipe.edits import Bookmark
from core.recipe.recipe import Recipe, Step
from core.segments.editing import as_kind, before, count_of, segment_place, unnamed, with_count, with_name
from core.segments.found import Segments, dense_groups, segments_of
from core.segments.survey import Survey
from core.steps.catalog import STEPS, about
from core.workspace import Workspace
from ui.components.forms import step_form
from ui.components.jobs import quickly
from ui.components.segment_jobs import worked_out
from ui.components.text import inform
from ui.components.widgets import Bound, button, kept, offer
from ui.state.session import panel_state
from ui.state.work import edit

_DENSE = "hdbscan"
_METHODS = {entry.kind: entry.label for entry in about("segment")} | {_DENSE: "HDBSCAN"}


@dataclass
class _Draft:
    step: Step = field(default_factory=lambda: Step(kind="kmeans"))
    counted: bool = False
    """Until the user has chosen a number of segments, it follows the suggestion."""
    dense: bool = False


class SegmentForm:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._draft, recipe = workspace, panel_state(_Draft), workspace.recipe
        self.place = segment_place(recipe)
        self.step = self.place.step if self.place else self._draft.step
        self._position = self.place.position if self.place else usual_position(recipe, self.step)
        self.earlier, self._mark = before(recipe, self._position), self.place and Bookmark(recipe, self.place)
        self._least = kept("segments:least", 5.0)
        self._unnamed: Segments | None = None

    @property
    def is_view(self) -> bool:
        return self._draft.dense

    def draw(self, surveyed: Survey | None) -> None:
        if surveyed and not (self.place or self._draft.counted):
            self.step = self._draft.step = with_count(self.step, surveyed.suggested)
        method = _DENSE if self.is_view else self.step.kind
        Bound("segments:method", method, self._choose).selectbox("Method", list(_METHODS), format_func=_METHODS.get)
        if self.is_view:
            st.caption(
                "Finds dense groups of any shape, and leaves out the rows between them. It is a view and never a step: "
                "it has no rule for placing a new row."
            )
            self._least.number("Smallest group, in % of the rows", 0.5, 50.0, step=1.0, format="%g")
            step_form(self.step, "steps", self._position, "segments", self._change, only=())
            return
        st.caption(STEPS[method].help)
        with st.container():
            self._standing()
        step_form(self.step, "steps", self._position, "segments", self._change)
        if surveyed and surveyed.has_groups and (best := surveyed.suggested) != count_of(self.step):
            button(f"Use the suggested {best}", on_click=self._change, args=(lambda step: with_count(step, best),))

    def segments(self) -> Segments | None:
        """None while a worker is at it. Names are no part of that work, so that naming is instant."""
        given = self._workspace.dataset, self.earlier
        if self.is_view:
            found = quickly(_DENSE, "HDBSCAN", dense_groups, *given, self.step.columns, self._least.value / 100)
            if not isinstance(found, str):
                return found
            inform(found)
            return None
        self._unnamed = worked_out("Finding the segments", segments_of, *given, unnamed(self.step))
        return self._unnamed and self._unnamed.named_by(self.step)

    def name(self, segment: int, name: str) -> None:
        """For a handler. A name is work worth keeping, so it brings the step into the recipe."""
        found, drawn = self._unnamed, unnamed(self.step)
        assert found is not None

        def named(step: Step) -> Step:
            if unnamed(step) != drawn:
                raise FoldwiseError("The segments have changed since. Look at them again before you name one.")
            return with_name(step, found, segment, name)

        def added_and_named(recipe: Recipe) -> Recipe:
            place = segment_place(recipe)
            return (
                Bookmark(recipe, place).changing(named)(recipe) if place else with_step(recipe, named(self._draft.step))
            )

        was_there = segment_place(self._workspace.recipe)
        edit(added_and_named)
        if not was_there and segment_place(self._workspace.recipe):
            st.toast("The segments are now in the recipe. Undo takes them out.", icon=":material/check:")

    def _standing(self) -> None:
        if not self.place:
            offer("Add to recipe", "segments:add", self._add, type="primary", icon=":material/add:")
        elif self.step.enabled:
            st.caption(f"This is step {self.place.number} of the recipe, so changes apply at once.")
        else:
            st.warning(f"This is step {self.place.number}, which is switched off. The page shows what it would do.")

    def _add(self) -> None:
        edit(lambda recipe: recipe if segment_place(recipe) else with_step(recipe, self._draft.step))

    def _choose(self, method: str) -> None:
        self._draft.dense = method == _DENSE
        if method not in (_DENSE, self.step.kind):
            self._change(lambda step: as_kind(step, method))

    def _change(self, change: Callable[[Step], Step]) -> None:
        if self._mark:
            edit(self._mark.changing(change))
        else:
            draft, new = self._draft, change(self._draft.step)
            draft.step, draft.counted = new, draft.counted or count_of(new) != count_of(draft.step)

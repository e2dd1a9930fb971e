"""Where the work stands, and the one best next step."""

from typing import NamedTuple

import streamlit as st

from core.advice.questions import answers
from core.errors import FoldwiseError
from core.segments.editing import active_segments
from core.workspace import Workspace
from ui.components.navigation import PAGES
from ui.panels import advice
from ui.panels.evaluating import latest
from ui.panels.questions import still_open
from ui.state.session import session


class _Stage(NamedTuple):
    name: str
    done: bool
    page: str
    next_step: str


def standing(workspace: Workspace) -> None:
    place = st.empty()

    def draw(checked: bool) -> None:
        stages = _stages(workspace, checked)
        ahead = next((stage for stage in stages if not stage.done), None)
        marks = [f":green[✓ {each.name}]" if each.done else f":gray[○ {each.name}]" for each in stages if each.name]
        page, words = (ahead.page, ahead.next_step) if ahead else ("score", "predict new rows")
        with place.container(gap="xxsmall"):
            st.caption(" ".join(mark.replace(" ", "&nbsp;") for mark in marks))
            st.page_link(PAGES[page].path, label=f"**Next: {words}**", icon=":material/arrow_forward:")

    draw(checked=not (checking := advice.is_checking(workspace)))
    if checking:
        session().messages.drawn_last.append(lambda: draw(checked=True))


def _stages(workspace: Workspace, checked: bool) -> list[_Stage]:
    """Until the advisor has `checked` the data, it is not asked."""
    recipe, work = workspace.recipe, session().work
    export = _Stage("Export", work.exported == recipe.digest(), "export", "export the pipeline")
    if workspace.dataset.target is None and active_segments(recipe):
        report = _Stage("Pins", bool(work.pins), "segments", "name and pin the segments")
        return [_Stage("Segments", True, "segments", ""), report, export]
    scored = workspace.dataset.target is not None and latest(workspace)[1]
    tried = any(work.tasks.latest(name) for name in ("compare", "autopilot", "search")) or bool(recipe.tuned)
    return [
        _Stage("", workspace.dataset.target is not None, "load", "choose a target"),
        _Stage("Evaluate", scored, "evaluate", "evaluate the model"),
        _Stage("Advisor", scored and checked and _is_clear(workspace), "advisor", "answer the advisor"),
        _Stage("Compare", tried, "compare", "try other models"),
        export,
    ]


def _is_clear(workspace: Workspace) -> bool:
    asked = answers(workspace.recipe) or session().work.tasks.finished("questions")
    try:
        return bool(asked) and not advice.standing(workspace) and not still_open(workspace.dataset, workspace.recipe)
    except FoldwiseError:  # the advisor's badge says why
        return False

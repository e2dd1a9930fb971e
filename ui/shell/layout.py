"""What surrounds every page: the sidebar, and a message in place of any traceback."""

from typing import TYPE_CHECKING, Any

import streamlit as st

from core.markdown import prose
from ui.components.jobs import progress_of
from ui.components.navigation import follow, link
from ui.components.text import contained, warn
from ui.shell.browsers import browser_key
from ui.shell.menus import open_page, section_links, section_of
from ui.state import keeping
from ui.state.acts import carry_out
from ui.state.session import Messages, session
from ui.state.work import NotReady

if TYPE_CHECKING:
    from core.workspace import Workspace


def run_page() -> None:
    keeping.restore(browser_key())
    carry_out()
    keeping.save()  # the edit that caused this run
    page = open_page()  # after the edit, which may change the pages that apply
    follow()
    keeping.show_token()
    try:
        _draw(page)
    finally:
        keeping.save(drawn=True)  # the results that it found


def _draw(page: Any) -> None:
    now = session()
    workspace, tasks = now.work.workspace, now.work.tasks
    tasks.on_screen.clear()
    now.messages.about_charts.clear()
    drawn_last = now.messages.drawn_last = []
    with st.sidebar:
        st.markdown("## :material/stacks: Foldwise")
        if workspace is None:
            st.caption("Your data set, target, recipe and latest score will appear here.")
        else:
            # These bring in scikit-learn, which the first page should not wait for.
            from ui.panels.evaluating import latest
            from ui.shell.sidebar import sidebar

            shown = latest(workspace)[1]
            score, progress = sidebar(workspace)

    with st.container():  # always there, so that a message does not shift and redraw the page below
        section_links(page.title)
        _messages(now.messages, page.title, workspace)
    try:
        with contained():
            page.run()
    except NotReady as need:
        st.info(str(need), icon=":material/info:")
        link("load", "Go to Load")
    if now.inputs.waiting:
        now.inputs.waiting = None
        st.toast("Your last click came before the page had caught up, and did nothing.", icon=":material/error:")

    if workspace:
        from ui.components import pictures
        from ui.panels import advice
        from ui.shell.ahead import get_ahead
        from ui.shell.standing import standing

        if latest(workspace)[1] and not shown:  # its job ended after the sidebar was drawn
            st.rerun()
        pictures.install()
        with progress, contained():
            advice.badge(workspace, score)
            standing(workspace)
    with st.sidebar:
        for name, task in tasks.running().items():
            if name not in tasks.on_screen:
                progress_of(name, task)
    if workspace:
        advice.fill_in(workspace, drawn_last)
        if section_of(page.title) in ("", "Explore"):
            get_ahead(workspace)


def _messages(messages: Messages, title: str, workspace: "Workspace | None") -> None:
    notice = messages.notice_at((title, workspace and workspace.history))
    warn(*filter(None, [notice, messages.unsaved, workspace.held_back if workspace else None]))
    if messages.refusal:
        st.error(prose(messages.refusal), icon=":material/error:", title="The recipe was not changed")
        st.toast("The recipe was not changed. The top of the page says why.", icon=":material/error:")
        messages.refusal = None

"""What surrounds every page: the sidebar, and a message in place of any traceback."""

from typing import Any

import streamlit as st

from ui.components.jobs import progress_of
from ui.components.navigation import link
from ui.components.text import contained, prose, warn
from ui.shell.browsers import browser_key
from ui.state import keeping
from ui.state.acts import carry_out
from ui.state.session import NotReady, session


def run_page(page: Any) -> None:
    keeping.restore(browser_key())
    carry_out()
    keeping.save()  # the edit that caused this run
    keeping.show_token()
    try:
        _draw(page)
    finally:
        keeping.save(drawn=True)  # the results that it found


def _draw(page: Any) -> None:
    now = session()
    now.tasks.on_screen.clear()
    with st.sidebar:
        st.markdown("## :material/stacks: Foldwise")
        if now.workspace is None:
            st.caption("Your data set, target, recipe and latest score will appear here.")
        else:
            from ui.shell.sidebar import sidebar  # brings in scikit-learn, which the first page should not wait for

            badge = sidebar(now.workspace)

    with st.container():  # always there, so that a message does not shift and redraw the page below
        here = page.title, now.workspace and now.workspace.history
        now.notice = now.notice if now.noticed_at in (None, here) else None
        now.noticed_at = here if now.notice else None
        warn(*filter(None, [now.notice, now.unsaved, now.workspace.held_back if now.workspace else None]))
        if now.refusal:
            st.error(prose(now.refusal), icon=":material/error:", title="The recipe was not changed")
            st.toast("The recipe was not changed. The top of the page says why.", icon=":material/error:")
            now.refusal = None
    try:
        with contained():
            page.run()
    except NotReady as need:
        st.info(str(need), icon=":material/info:")
        link("load", "Go to Load")
    if now.waiting:
        now.waiting = None
        st.toast("Your last click came before the page had caught up, and did nothing.", icon=":material/error:")

    if now.workspace:
        from ui.panels import advice

        with badge, contained():
            advice.badge(now.workspace)
    with st.sidebar:
        for name, task in now.tasks.running().items():
            if name not in now.tasks.on_screen:
                progress_of(name, task)

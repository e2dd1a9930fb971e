"""Foldwise's entry point: navigation and the shell, nothing else."""

from typing import Any

import streamlit as st
from starlette.middleware import Middleware

from ui.components.navigation import ICON, PAGES
from ui.shell.browsers import with_key
from ui.shell.hosts import own_hosts_only
from ui.shell.layout import run_page
from ui.shell.turns import in_turn
from ui.state.keeping import sweeping


def main() -> None:
    st.set_page_config(page_icon=ICON, layout="wide", initial_sidebar_state=290)
    pages: dict[str, list[Any]] = {}
    for page in PAGES.values():
        pages.setdefault(page.section, []).append(st.Page(page.path, title=page.title, default=page.key == "load"))
    run_page(st.navigation(pages, position="top"))


# With a folder named pages/, a cold deep link would skip a plain script; an App always runs main().
app = st.App(main, lifespan=sweeping, middleware=[Middleware(each) for each in (own_hosts_only, with_key, in_turn)])

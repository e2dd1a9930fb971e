"""Foldwise's entry point: navigation and the shell, nothing else."""

import streamlit as st
from starlette.middleware import Middleware

from ui.components.navigation import ICON
from ui.shell.addresses import to_known_pages
from ui.shell.browsers import with_key
from ui.shell.hosts import own_hosts_only
from ui.shell.layout import run_page
from ui.shell.turns import in_turn
from ui.state.keeping import sweeping


def main() -> None:
    st.set_page_config(page_icon=ICON, layout="wide", initial_sidebar_state=290)
    run_page()


# With a folder named pages/, a cold deep link would skip a plain script; an App always runs main().
app = st.App(
    main, lifespan=sweeping, middleware=list(map(Middleware, (own_hosts_only, to_known_pages, with_key, in_turn)))
)

"""Choosing a file or an example."""

import streamlit as st

from core.examples import EXAMPLES, Example
from ui.components import widgets
from ui.components.widgets import button
from ui.state.keeping import open_upload
from ui.state.work import open_source

_EXTENSIONS = (
    "CSV or other delimited text, Excel, Parquet, Feather, JSON lines, Stata, SPSS or SAS (also gzipped or zipped); "
    "or a saved project"
)
_FIRST = "churn"  # the walk-through starts with it


def uploader() -> None:
    widgets.uploader(f"Upload a table: {_EXTENSIONS}", "upload", open_upload)


def examples() -> None:
    st.markdown("Or try an example:")
    with st.grid(min_column_width=250, gap="small"):
        for example in sorted(EXAMPLES.values(), key=lambda each: each.key != _FIRST):
            with st.container(border=True, height="stretch", gap="xsmall"):
                button(example.title, on_click=_open_example, args=(example,), width="stretch")
                st.markdown(example.about)
                st.caption(example.credit)


def _open_example(example: Example) -> None:
    open_source(example.source(), example.recipe())

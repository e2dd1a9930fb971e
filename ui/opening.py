"""Choosing a file or an example."""

import streamlit as st

from core.examples import EXAMPLES, Example
from core.table.source import Source
from ui.state import open_source, session

_EXTENSIONS = "CSV, TSV or other delimited text (also gzipped or zipped), Excel or Parquet; or a saved project"


def uploader() -> None:
    # A new key after each upload empties the widget, so the server does not hold the file twice.
    key = f"upload:{session().openings}"

    def opened() -> None:
        if file := st.session_state[key]:
            with st.spinner("Reading the file"):
                open_source(Source(file.name, file.getvalue()))

    st.file_uploader(f"Upload a table: {_EXTENSIONS}", key=key, on_change=opened)


def examples() -> None:
    st.markdown("Or try an example:")
    with st.grid(min_column_width=250, gap="small"):
        for example in EXAMPLES.values():
            with st.container(border=True, height="stretch", gap="xsmall"):
                st.button(example.title, on_click=_open_example, args=(example,), width="stretch")
                st.markdown(example.about)
                st.caption(example.credit)


def _open_example(example: Example) -> None:
    open_source(example.source(), example.recipe())

"""Choosing a file or an example."""

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from core.examples import EXAMPLES, Example
from core.table.source import Source
from ui.state import open_source, session
from ui.widgets import button

_EXTENSIONS = "CSV, TSV or other delimited text (also gzipped or zipped), Excel or Parquet; or a saved project"
_FIRST = "churn"  # the walk-through starts with it


def taken(key: str) -> Source | None:
    """An uploader's file. Streamlit would keep its own copy until the session ends, so that one is dropped."""
    if not (file := st.session_state[key]):
        return None
    context = get_script_run_ctx()
    if context and (remove := getattr(context.uploaded_file_mgr, "remove_file", None)):
        remove(context.session_id, file.file_id)
    return Source(file.name, file.getvalue())


def uploader() -> None:
    # A new key after each upload empties the widget.
    key = f"upload:{session().openings}"

    def opened() -> None:
        if source := taken(key):
            with st.spinner("Reading the file"):
                open_source(source)

    st.file_uploader(f"Upload a table: {_EXTENSIONS}", key=key, on_change=opened)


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

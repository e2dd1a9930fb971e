"""Users' text stays text. Streamlit reads Markdown almost everywhere, so sentences go through `prose`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import streamlit as st

from core.errors import FoldwiseError, minding_memory
from core.markdown import prose


def say(message: str) -> None:
    st.markdown(prose(message))


def remark(*messages: str) -> None:
    for message in messages:
        st.caption(prose(message))


def warn(*messages: str) -> None:
    for message in messages:
        st.warning(prose(message), icon=":material/warning:")


def inform(message: str) -> None:
    st.info(prose(message), icon=":material/info:")


def refuse(message: str) -> None:
    st.error(prose(message), icon=":material/error:")


@contextmanager
def contained(show: Callable[[str], None] = refuse) -> Iterator[None]:
    """A user's mistake inside shows as a message, and the rest of the page is still drawn."""
    try:
        with minding_memory():
            yield
    except FoldwiseError as error:
        show(str(error))

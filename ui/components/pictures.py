"""The browser's part in a chart, which is in pictures.js, and the marks on the page that it goes by."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from urllib.parse import quote

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.figures.titles import ON_PAPER
from core.table.table import digest_of
from ui.state.session import LateLine, session

Lines = Sequence[str | LateLine]

_STYLE = """
button[data-picture] {
  font: inherit; color: inherit; background: none; cursor: pointer; min-height: 2.5rem; padding: 0 0.9rem;
  border: 1px solid color-mix(in srgb, currentColor 20%, transparent); border-radius: 0.5rem;
}
button[data-picture]:hover { background: color-mix(in srgb, currentColor 7%, transparent); }
"""


def install() -> None:
    """The script runs once in a tab, however often this is drawn."""
    st.html(_script(), unsafe_allow_javascript=True)


@cache
def _script() -> str:
    script = Path(__file__).with_name("pictures.js").read_text(encoding="utf-8")
    return f"<script>{script.replace('ON_PAPER', json.dumps(ON_PAPER))}</script>"


def in_one(lines: Lines) -> str:
    return " ".join(dict.fromkeys(filter(None, map(str, lines))))


def frame(name: str, title: str, about: Lines) -> DeltaGenerator:
    """The place for a chart that is to have this title, on screen and in its images."""
    place = st.container(key=f"picture-{digest_of(name)}", gap=None)
    mark = place.html(_mark(name, title, about))
    if waiting := session().messages.drawn_last:
        waiting.append(lambda: mark.html(_mark(name, title, about)))
    return place


def _mark(name: str, title: str, about: Lines) -> str:
    # Not as entities: Streamlit drops an attribute that seems to close a tag.
    said = f'data-title="{quote(" ".join(title.split()))}" data-about="{quote(" ".join(in_one(about).split()))}"'
    return f'<span hidden data-title-of="{digest_of(name)}" {said}></span>'


def saving(name: str) -> DeltaGenerator:
    """The place for a chart's `buttons`, whose first text box holds its title."""
    return st.container(key=f"saving-{digest_of(name)}")


def buttons(name: str) -> None:
    for kind in ("png", "svg"):
        button = f'<button data-picture="{digest_of(name)}" data-format="{kind}">{kind.upper()}</button>'
        st.html(f"{button}<style>{_STYLE}</style>", width="content")

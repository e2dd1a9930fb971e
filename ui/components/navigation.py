"""The pages, by what people come to do, and the links between them."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import streamlit as st

from ui.state.session import session

# A file of our own: for a Material or emoji page icon, the browser would ask a server on the internet.
ICON = str(Path(__file__).with_name("icon.svg"))
SCRIPT = Path(__file__).resolve().parents[2] / "app.py"
_FOLDER = SCRIPT.with_name("pages")


@dataclass(frozen=True)
class Page:
    key: str
    """Its script's name, and its address."""
    title: str
    section: str = ""

    @property
    def path(self) -> Path:
        return _FOLDER / f"{self.key}.py"


_ALL = [
    Page("load", "Load"),
    Page("table", "Table", "Explore"),
    Page("missing", "Missing values", "Explore"),
    Page("plots", "Plots", "Explore"),
    Page("projections", "Projections", "Explore"),
    Page("segments", "Segments", "Explore"),
    Page("derive", "Clean and derive", "Prepare"),
    Page("history", "Join and history", "Prepare"),
    Page("encode", "Encode and scale", "Prepare"),
    Page("selection", "Select features", "Prepare"),
    Page("evaluate", "Evaluate", "Model"),
    Page("advisor", "Advisor", "Model"),
    Page("compare", "Compare and tune", "Model"),
    Page("understand", "Understand", "Model"),
    Page("decide", "Decide", "Model"),
    Page("score", "Predict", "Deliver"),
    Page("export", "Export", "Deliver"),
    Page("report", "Report", "Deliver"),
]
PAGES = {page.key: page for page in _ALL}


def applies(page: Page) -> bool:
    """One that does not is in no menu. Its address still opens, and says what it needs."""
    target = workspace.dataset.target if (workspace := session().work.workspace) else None
    return page.key != "decide" or (target is not None and target.positive is not None)


def link(key: str, label: str) -> None:
    st.page_link(PAGES[key].path, label=label, icon=":material/arrow_forward:", icon_position="right")


def go_to(key: str, choices: Mapping[str, object] | None = None) -> None:
    """For a widget's handler: opens a page, with these values in its widgets."""
    inputs = session().inputs
    inputs.choices |= choices or {}
    inputs.heading_for = key


def follow() -> None:
    """Leaves for the page that an act has asked for, if one has."""
    inputs = session().inputs
    key, inputs.heading_for = inputs.heading_for, None
    if key:
        st.switch_page(PAGES[key].path)

"""The menu of sections at the top, and the open section's pages below it."""

from typing import Any

import streamlit as st

from ui.components.navigation import PAGES, applies

_SECTIONS = list(dict.fromkeys(page.section for page in PAGES.values()))
# Streamlit marks the open page, but not the section that hides it.
_MARK = """<style>
.rc-overflow-item:nth-child({place}) [data-testid=stTopNavSection] {{
  background: color-mix(in srgb, currentColor 10%, transparent); font-weight: 600;
}}
.rc-overflow-item:nth-child({place}) [data-testid=stTopNavSection] p {{ font-weight: 600; }}
[data-testid=stMainBlockContainer] {{ padding-top: 4.1rem; }}
[data-testid=stSidebarHeader] {{ height: 2rem; margin-bottom: 0; }}
[data-testid=stSidebarUserContent] {{ padding-top: 0; }}
[data-testid=stMainBlockContainer] h1 {{ padding-top: 0; }}
</style>"""


def open_page() -> Any:
    pages: dict[str, list[Any]] = {}
    for page in PAGES.values():
        shown = st.Page(
            page.path, title=page.title, default=page.key == "load", visibility="visible" if applies(page) else "hidden"
        )
        pages.setdefault(page.section, []).append(shown)
    return st.navigation(pages, position="top")


def section_of(title: str) -> str:
    return next(page.section for page in PAGES.values() if page.title == title)


def section_links(title: str) -> None:
    section = section_of(title)
    st.html(_MARK.format(place=_SECTIONS.index(section) + 1))
    with st.container(horizontal=True, gap="xsmall", key="section-pages"):
        for page in PAGES.values():
            if section and page.section == section and applies(page):
                st.page_link(page.path, label=page.title)

"""Rows of a table, a page at a time. The browser gets only that page, so the server sorts."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import streamlit as st

from core.explore.sorting import Order, in_order, level_ranks
from core.figures.labels import columns
from core.figures.tables import page_table, unit_of_dates
from core.phrases import told_apart
from core.table.table import Table
from ui.components.widgets import Bound, headed_table
from ui.state.session import panel_state
from ui.state.work import view

PAGE_ROWS = 100
PAGE_COLUMNS = 100
_PAGE_BUTTONS = 7
_ROW_HEIGHT = 30
_LETTER, _PADDING, _WIDEST = 7, 20, 500
_ARROWS = {False: "↑", True: "↓"}
_DIRECTIONS = {False: "Ascending", True: "Descending"}
# Streamlit's own search, sorting and statistics would see one page alone, and it has no option that removes them.
# Of its menu on a heading, this leaves the name, Autosize and Pin.
_STYLE = """<style>
[class*=st-key-grid-] [data-testid=stElementToolbar],
[data-testid=stDataFrameColumnMenu] [role=menu] > :not(:first-child, :nth-last-child(2), :nth-last-child(3)) {
  display: none;
}
</style>"""


@dataclass
class _Grid:
    order: Order | None = None
    page: int = 1
    first_column: int = 0
    of: object = None
    """Which rows the page is one of. Other rows start on their first."""

    def sort(self, order: Order | None) -> None:
        self.order, self.page = order, 1

    def sort_by(self, name: str) -> None:
        self.sort(Order(name, bool(self.order and self.order.descending)) if name else None)

    def direct(self, descending: bool) -> None:
        self.sort(self.order and Order(self.order.column, descending))

    def cycle(self, name: str) -> None:
        """Up, then down, then as it was."""
        if self.order is None or self.order.column != name:
            self.sort(Order(name))
        else:
            self.sort(None if self.order.descending else Order(name, descending=True))


def grid(
    table: Table,
    rows: np.ndarray,
    key: str,
    *,
    shown: int = 10,
    tools: Any = None,
    on_heading: Callable[[str], object] | None = None,
) -> Order | None:
    """The rows at these positions, `shown` of them at a glance. Returns the order that the user has asked for.

    The controls for sorting go into the container `tools`, or else below. `on_heading` also hears of a heading's click.
    """
    state, names = panel_state(_Grid, key), table.names()
    order = state.order if state.order and state.order.column in table.kinds else None
    of = table.digest, len(rows), int(rows.sum())
    if state.of != of:
        state.of, state.page = of, 1
    pages = max(-(-len(rows) // PAGE_ROWS), 1)
    start = (min(state.page, pages) - 1) * PAGE_ROWS
    first = state.first_column if state.first_column < len(names) else 0

    def clicked(name: str) -> None:
        state.cycle(name)
        if on_heading:
            on_heading(name)

    with st.container(key=f"grid-{key}", gap="xsmall"):
        ranks = view(level_ranks, table, order.column) if order else None
        page = in_order(table, rows, order, slice(start, start + PAGE_ROWS), ranks)
        _page(table, page, names[first : first + PAGE_COLUMNS], order, key, shown, clicked)
        with st.container(horizontal=True, vertical_alignment="center"):
            span = f"{start + 1:,} to {start + len(page):,} of {len(rows):,}. Click a heading to sort."
            st.caption(span if len(page) else "No rows.")
            with tools or st.container(horizontal=True, vertical_alignment="center", width="content"):
                _sorter(state, order, names, key, labelled=tools is not None)
            if len(names) > PAGE_COLUMNS:
                _column_pager(state, first, len(names), key)
            if pages > 1:
                _pager(state, start // PAGE_ROWS + 1, pages, key)
        st.html(_STYLE)
    return order


def bring_into_view(table: Table, name: str, key: str) -> None:
    """For a handler: turns a wide grid to the columns that this one is among."""
    panel_state(_Grid, key).first_column = table.names().index(name) // PAGE_COLUMNS * PAGE_COLUMNS


def rename_in_grid(names: dict[str, str], key: str) -> None:
    """For a handler: keeps a grid in the order of a column that has got another name."""
    state = panel_state(_Grid, key)
    if order := state.order:
        state.order = Order(names.get(order.column, order.column), order.descending)


def _page(
    table: Table,
    rows: np.ndarray,
    names: list[str],
    order: Order | None,
    key: str,
    shown: int,
    on_heading: Callable[[str], object],
) -> None:
    """Numbers go as text, since the browser would round them and group their digits."""
    page, config = page_table(table, rows, view(_units, table, names)), {}
    # The browser measures a column once, and a renamed one by the label that it had before.
    for at, (name, label) in enumerate(zip(names, told_apart(names, 48), strict=True), 1):
        width = None
        if order and order.column == name:
            label = f"{_ARROWS[order.descending]} {label}"
            letters = max(columns(text[:100]) for text in [label, *page[name].dropna()])
            width = min(letters * _LETTER + _PADDING, _WIDEST)
        config[at] = st.column_config.TextColumn(
            None if label == name else label,
            width=width,
            alignment="right" if table.kinds[name] == "numeric" else "left",
        )
    headed_table(
        page,
        f"{key}:rows",
        on_heading,
        column_config={0: st.column_config.NumberColumn(format="%d"), **config},
        height=(min(max(len(rows), 1), shown) + 1) * _ROW_HEIGHT + 8,
        row_height=_ROW_HEIGHT,
        placeholder="–",
        alt="A page of rows. A click on a heading sorts all of them.",
    )


def _units(table: Table, names: list[str]) -> dict[str, str | None]:
    return {name: unit_of_dates(table, name) for name in names}


def _sorter(state: _Grid, order: Order | None, names: list[str], key: str, labelled: bool) -> None:
    Bound(f"{key}:sort", order.column if order else "", state.sort_by).selectbox(
        "Sort by",
        ["", *names],
        format_func=lambda name: name or "Not sorted",
        width=190,
        label_visibility="visible" if labelled else "collapsed",
    )
    Bound(f"{key}:direction", bool(order and order.descending), state.direct).segments(
        "Direction", list(_DIRECTIONS), format_func=_DIRECTIONS.get, disabled=not order, label_visibility="collapsed"
    )


def _pager(state: _Grid, page: int, pages: int, key: str) -> None:
    def turn(to: int | None) -> None:
        state.page = to or state.page

    if pages > _PAGE_BUTTONS:
        Bound(f"{key}:go", None, turn).optional_number(
            "The page", 1, pages, none="Go to page", whole=True, width=100, label_visibility="collapsed"
        )
    Bound(f"{key}:page", page, turn).pages(pages, max_visible_pages=_PAGE_BUTTONS)


def _column_pager(state: _Grid, first: int, width: int, key: str) -> None:
    Bound(f"{key}:columns", first, lambda new: setattr(state, "first_column", new)).selectbox(
        "Columns in view",
        range(0, width, PAGE_COLUMNS),
        format_func=lambda start: f"Columns {start + 1:,} to {min(start + PAGE_COLUMNS, width):,}",
        width=230,
        label_visibility="collapsed",
    )

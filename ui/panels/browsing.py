"""The Table page's view: as read or as cleaned, what is searched for, and the column that the menu is about."""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from core.explore.row_rule import Rules
from core.explore.searching import Found
from core.explore.sorting import Order
from core.export.output.extract import Extract
from core.markdown import prose
from core.phrases import counted, listed, quoted
from core.pipeline.view_steps import search_rules
from core.table.table import Table
from core.workspace import Workspace
from ui.components.widgets import Bound, switch
from ui.panels.downloads import file_buttons
from ui.panels.grid import bring_into_view, rename_in_grid
from ui.panels.row_filter import RowFilter, add_filter, filter_buttons, is_training_only
from ui.state.session import panel_state

GRID = "table"
_STAGES = {False: "Cleaned so far", True: "As read"}


@dataclass
class Browsing:
    as_read: bool = False
    text: str = ""
    column: str | None = None

    def table(self, workspace: Workspace) -> Table:
        return workspace.table if self.as_read else workspace.prepared

    def found(self, workspace: Workspace) -> Found:
        table = self.table(workspace)
        rules = panel_state(RowFilter).rules(table)
        return workspace.found(table, rules, self.text, is_training_only(workspace))

    def searched(self, workspace: Workspace) -> Rules:
        return search_rules(self.table(workspace), self.text, self.found(workspace).columns)

    def choose(self, name: str) -> None:
        self.column = name

    def follow(self, names: dict[str, str]) -> None:
        """Where cleaned columns are in view under other names, the menu, the filter and the order stay with them."""
        if not self.as_read:
            self.column = self.column and names.get(self.column, self.column)
            panel_state(RowFilter).rename(names)
            rename_in_grid(names, GRID)

    def show(self, workspace: Workspace, as_read: bool) -> None:
        if as_read != self.as_read:
            in_file, self.as_read = workspace.prepared.file_names, False
            self.follow(in_file if as_read else {old: new for new, old in in_file.items()})
        self.as_read = as_read


def stage_switch(workspace: Workspace, state: Browsing) -> None:
    Bound("table:stage", state.as_read, partial(state.show, workspace)).segments(
        "Rows", list(_STAGES), format_func=_STAGES.get, label_visibility="collapsed"
    )


def search_box(state: Browsing) -> None:
    Bound("table:search", state.text, lambda text: setattr(state, "text", text.strip())).text(
        "Search", placeholder="In any column", icon=":material/search:"
    )


def column_picker(table: Table, state: Browsing) -> str:
    def chosen(name: str) -> None:
        state.choose(name)
        bring_into_view(table, name, GRID)

    names = table.names()
    return Bound("table:column", state.column if state.column in table.kinds else names[0], chosen).selectbox(
        "Column", names, width=190
    )


def status(workspace: Workspace, state: Browsing) -> None:
    """Which rows are in view."""
    table, found = state.table(workspace), state.found(workspace)
    rules, rows = panel_state(RowFilter).rules(table), counted(table.rows, "row")
    causes = [f"where {panel_state(RowFilter).in_words(table)}"] if rules else []
    where = f" in {listed(found.columns, most=2)}" if found.columns else ""
    causes += [f"holding {quoted(state.text, most=30)}{where}"] if state.text else []
    causes += ["training rows only"] if is_training_only(workspace) else []
    if causes:
        said = f"{len(found.rows):,} of {rows}: {', '.join(causes)}."
    else:
        steps = 0 if state.as_read else len(list(workspace.recipe.active("table")))
        stage = f"after the recipe's {counted(steps, 'table step')}" if steps else "as they were read"
        said = f"All {rows} and {counted(len(table.kinds), 'column')}, {stage}."
    if found.columns and not state.searched(workspace):
        said += " Only a search that matches in a few columns of text can go into the recipe."
    st.markdown(prose(said), width="stretch")


def keep_or_clear(workspace: Workspace, state: Browsing, key: str) -> None:
    """The buttons that make steps of the filter and the search, or drop both."""
    entered = panel_state(RowFilter)

    def add() -> None:
        searched = state.searched(workspace)
        if add_filter(state.table(workspace), searched):
            state.text = "" if searched else state.text
            state.show(workspace, as_read=False)

    def clear() -> None:
        state.text = ""
        entered.clear()

    rules, any_row = entered.rules(state.table(workspace)), len(state.found(workspace).rows) > 0
    filter_buttons(
        add if any_row and (rules or state.searched(workspace)) else None,
        clear if state.text or entered != RowFilter() else None,
        key,
    )


def downloads(workspace: Workspace, state: Browsing, order: Order | None) -> None:
    """The whole cleaned table or, if that is something else, the rows in view."""
    cleaned, table, rows = workspace.prepared, state.table(workspace), state.found(workspace).rows
    differs = table.digest != cleaned.digest or len(rows) < table.rows or order is not None
    scopes = {"cleaned": "The cleaned table", "rows": "The rows in view"}
    if differs and switch("What to download", scopes, "table:download", label_visibility="collapsed") == "rows":
        file_buttons(Extract(table, rows, order), "rows")
    else:
        file_buttons(Extract(cleaned), "cleaned")
        if workspace.recipe.steps:
            st.caption("For filling, encoding and other fitted steps, see the Export page's table.", width=380)

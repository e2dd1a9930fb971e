"""A filter on the rows that the plots show. It is a way of looking, and no part of the recipe."""

from typing import Any

import streamlit as st

from core.explore.association import plottable
from core.explore.row_rule import RowRule, level_choices
from core.table.table import Table
from core.workspace import Workspace
from ui.state import view
from ui.text import code
from ui.widgets import kept, pick_many, toggle


def row_filter(workspace: Workspace) -> Table:
    """Draws the filter, and returns the rows that pass it."""
    table = workspace.prepared
    with st.popover("Filter rows", icon=":material/filter_list:"):
        if len(workspace.dataset.test) and toggle(
            "Training rows only", "filter:training", help="Keeps the test rows unseen."
        ):
            table = workspace.training_part(table)
        rules = tuple(
            _rule(table, name) for name in pick_many("By the columns", plottable(table), "filter:columns", [])
        )
    return workspace.filtered(table, rules)


def _rule(table: Table, name: str) -> RowRule:
    if table.kinds[name] not in ("numeric", "datetime"):
        levels = view(level_choices, table, name)
        return RowRule(
            name, tuple(pick_many(f"{code(name)} is one of", levels, f"filter:in:{name}", [], placeholder="Any"))
        )
    widget: Any = st.date_input if table.kinds[name] == "datetime" else st.number_input
    more = (
        {"min_value": "1700-01-01", "max_value": "2200-12-31"} if table.kinds[name] == "datetime" else {"format": "%g"}
    )
    with st.container(horizontal=True, wrap=False):
        low = widget(f"{code(name)} from", value=None, **more, **kept(f"filter:from:{table.kinds[name]}:{name}", None))
        high = widget("up to", value=None, **more, **kept(f"filter:to:{table.kinds[name]}:{name}", None))
    return RowRule(name, low=low, high=high)

"""A filter on the rows that the plots show. It is a way of looking, and no part of the recipe."""

import streamlit as st

from core.explore.association import plottable
from core.explore.row_rule import RowRule, level_choices
from core.phrases import quoted
from core.pipeline.ruled import formula_of
from core.table.table import Table
from core.workspace import Workspace
from ui.components.text import code
from ui.components.widgets import kept, pick_many, toggle
from ui.state.session import session
from ui.state.work import view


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
    shown = workspace.filtered(table, rules)
    if shown.rows < (everything := workspace.prepared.rows):
        which = "rows" if table.rows == everything else "training rows"
        which += f" where {quoted(formula_of([rules], table), 600)}" if shown.rows < table.rows else ""
        session().messages.about_charts.append(f"Filtered to the {which}: {shown.rows:,} of {everything:,}.")
    return shown


def _rule(table: Table, name: str) -> RowRule:
    if table.kinds[name] not in ("numeric", "datetime"):
        levels = view(level_choices, table, name)
        return RowRule(
            name, tuple(pick_many(f"{code(name)} is one of", levels, f"filter:in:{name}", [], placeholder="Any"))
        )
    key, column = f"filter:{table.kinds[name]}:{name}", table.column(name)
    with st.container(horizontal=True, wrap=False):
        if table.kinds[name] == "numeric":
            low = kept(f"{key}:from", None).optional_number(f"{code(name)} from", none="Any")
            return RowRule(name, low=low, high=kept(f"{key}:to", None).optional_number("up to", none="Any"))
        first, last = (each.date() if column.count() else None for each in (column.min(), column.max()))
        start, end = kept(f"{key}:from", first).day(f"{code(name)} from"), kept(f"{key}:to", last).day("up to")
    return RowRule(name, low=None if start == first else start, high=None if end == last else end)

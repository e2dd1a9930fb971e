"""A chart in which rows can be selected, and those rows."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np
import streamlit as st

from core.explore.apart import set_apart
from core.explore.picking import Picked, picked
from core.explore.row_rule import Rules
from core.figures.gestures import gesture_of
from core.figures.style import Chart
from core.markdown import prose
from core.phrases import counted, percent, quoted, unique
from core.pipeline.ruled import column_step, dropping_step, filter_steps
from core.pipeline.selected import rule_for
from core.recipe.recipe import Step
from core.table.table import Table
from core.workspace import Memo
from ui.components import charts
from ui.components.text import say
from ui.components.widgets import button, kept, offer
from ui.panels.downloads import download_rows
from ui.panels.grid import grid
from ui.state.session import panel_state
from ui.state.work import edit, need_table, view

_NAME = "selected"


@dataclass
class _Picking:
    found: Memo = field(default_factory=partial(Memo, 1))
    cleared: int = 0
    """A selection cannot be written to, so a new chart takes the old one's place."""
    announced: str = ""


def show_with_rows(chart: Chart, name: str, table: Table, within: Rules = ()) -> None:
    """`within` is the filter that the table has been through."""
    marks, state = chart.marks, panel_state(_Picking)
    selection = charts.show(chart, name, selectable=marks is not None, key=str(state.cleared))
    if marks is None or selection is None:
        return
    gesture = gesture_of(selection, chart.figure)
    found = state.found.get((table.digest, marks, gesture), partial(picked, table, marks, gesture))
    if not found.mask.any():
        st.caption("No row lies there. " * bool(gesture.regions or gesture.points) + marks.hint)
        return
    if state.announced != found.digest:  # they may be out of view
        state.announced = found.digest
        st.toast(f"{counted(len(found.rows), 'row')}: see below the chart.", icon=":material/arrow_downward:")
    with st.container(border=True):
        _selected(found, table, within)


def _selected(found: Picked, table: Table, within: Rules) -> None:
    workspace, rows = need_table(), found.rows
    with st.container(horizontal=True, vertical_alignment="center"):
        share = percent(len(rows) / np.count_nonzero(found.among))
        st.subheader(f"{counted(len(rows), 'selected row')} ({share})", anchor=False, width="stretch")
        download_rows(table, rows, "selected", "Download these rows")
        button("Clear the selection", on_click=_clear, type="tertiary", icon=":material/close:")
    rule = view(rule_for, workspace.prepared, table, found, within, workspace.recipe.target)
    say(rule.sentence)
    if rule.choices:
        _keeping(rule.choices, workspace.prepared)
    apart = view(set_apart, table, found, workspace.class_columns)
    if not len(apart):
        st.caption("No other column sets them apart by more than chance would.")
    else:
        st.markdown("**What sets them apart**")
        strength = st.column_config.ProgressColumn(min_value=0, max_value=1, format="%.2f", width=130)
        alt = "What sets the selected rows apart from the others, the strongest first"
        charts.table(apart, alt, column_config={"Strength": strength})
    grid(table, rows, "selected")


def _keeping(choices: tuple[Rules, ...], table: Table) -> None:
    with st.container(horizontal=True):
        only = partial(_add, filter_steps(choices, table), "The recipe now keeps only the rows of that rule.")
        offer("Keep only such rows", "selected:keep", only, help="Adds a filter to the recipe.")
        without = partial(_add, [dropping_step(choices, table)], "The recipe now drops the rows of that rule.")
        offer("Drop such rows", "selected:drop", without, help="Adds a filter to the recipe.")
        with st.popover("Keep as a column"):
            st.caption("It is true where the rule holds, in new rows too.")
            name = kept("selected:name", "").text("New column's name", placeholder=_NAME).strip()
            name = name or unique(_NAME, table.kinds, "{} {}")
            marked = partial(_add, [column_step(name, choices, table)], f"The recipe now makes {quoted(name)}.")
            offer("Add the column", "selected:column", marked, type="primary")


def _add(steps: list[Step], said: str) -> None:
    before = need_table().recipe
    edit(lambda recipe: recipe.but(table=(*recipe.table, *steps)))
    if need_table().recipe != before:
        st.toast(prose(f"{said} Undo takes it back."), icon=":material/check:")
        _clear()


def _clear() -> None:
    panel_state(_Picking).cleared += 1

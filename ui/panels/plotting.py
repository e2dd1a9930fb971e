"""One chart of chosen columns, with its controls."""

import streamlit as st

from core.explore.association import plottable
from core.explore.opening import opening_pair
from core.figures import plots
from core.table.table import Table
from ui.components.navigation import go_to
from ui.components.text import contained
from ui.components.widgets import pick, pick_or_none, switch
from ui.panels.picked_rows import show_with_rows
from ui.panels.plot_options import with_options
from ui.state.work import need_table, view

SECTION = "One or two columns"


def plotting(table: Table, features: list[str], target: str | None, classes: tuple[str, ...]) -> None:
    workspace = need_table()
    first, second = view(opening_pair, workspace.training_part(workspace.prepared), features, target, classes)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        column = pick("Column", table.names(), "plot:column", first, width=260)
        others = [name for name in plottable(table) or table.names() if name != column]
        against = pick_or_none("Against", others, "plot:against", second, "Nothing", width=260)
        kinds = plots.offered(table, column, against, classes)
        kind = switch("Chart", {kind: plots.NAMES[kind] for kind in kinds}, f"plot:kind:{kinds}")
    picture = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        plot = with_options(plots.Plot(kind, column, against, classes))
    with picture, contained():
        show_with_rows(view(plots.draw, table, plot), kind, table)


def open_plot(plot: plots.Plot) -> None:
    """For a widget's handler: goes to the Plots page, and shows this chart there."""
    workspace = need_table()
    kinds = plots.offered(workspace.prepared, plot.column, plot.against, workspace.class_columns)
    columns = {"plot:column": plot.column, "plot:against": plot.against or ""}
    go_to("plots", {"plots:section": SECTION, f"plot:kind:{kinds}": plot.kind, **columns})

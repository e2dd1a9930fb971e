"""One chart of chosen columns, with its controls."""

from dataclasses import replace

import streamlit as st

from core.explore.association import plottable
from core.explore.opening import opening_pair
from core.figures import plots
from core.figures.plot_roles import roles_of
from core.table.table import Table
from ui.components.navigation import go_to
from ui.components.text import contained
from ui.components.widgets import kept, pick, pick_or_none
from ui.panels.picked_rows import show_with_rows
from ui.panels.plot_options import choices_for, with_options
from ui.panels.row_filter import RowFilter
from ui.panels.segment_colours import usual_colour
from ui.state.session import panel_state
from ui.state.work import need_table, view

SECTION = "One or two columns"


def plotting(table: Table, features: list[str], target: str | None, classes: tuple[str, ...]) -> None:
    workspace = need_table()
    first, second = view(opening_pair, workspace.training_part(workspace.prepared), features, target, classes)
    columns = st.container(horizontal=True, vertical_alignment="bottom", wrap=False)
    options = st.container(horizontal=True, vertical_alignment="center")
    with columns:
        column = pick("Column", table.names(), "plot:column", first)
        others = [name for name in plottable(table) or table.names() if name != column]
        against = pick_or_none("Against", others, "plot:against", second, "Nothing")
    with options:
        kinds = plots.offered(table, column, against, classes)
        chosen = kept(f"plot:kind:{kinds}", kinds[0], kinds)
        kind = chosen.segments("Chart", kinds, format_func=plots.NAMES.__getitem__, label_visibility="collapsed")
    with columns:
        plot = _coloured_and_split(table, plots.Plot(kind, column, against, classes))
    with options:
        plot = with_options(table, plot, target)
    with contained():
        show_with_rows(view(plots.draw, table, plot), kind, table, panel_state(RowFilter).rules(table))


def _coloured_and_split(table: Table, plot: plots.Plot) -> plots.Plot:
    if roles_of(table, plot).takes_colour:
        usual = None if (segments := usual_colour(table)) in (plot.column, plot.against) else segments
        plot = replace(plot, colour=pick_or_none("Colour by", table.names(), "plot:colour", usual, "Nothing"))
    else:
        own = {"pivot": "The cells' values", "pie": "The slices"}.get(plot.kind) or roles_of(table, plot).colour
        pick("Colour by", [own], "plot:own colour", disabled=True, help="This chart's own columns colour it.")
    return replace(plot, split=pick_or_none("Split by", table.names(), "plot:split", None, "Nothing"))


def open_plot(plot: plots.Plot) -> None:
    """For a widget's handler: goes to the Plots page, and shows just this chart there."""
    workspace = need_table()
    kinds = plots.offered(workspace.prepared, plot.column, plot.against, workspace.class_columns)
    columns = {f"plot:{role}": getattr(plot, role) or "" for role in ("column", "against", "colour", "split")}
    go_to("plots", {"plots:section": SECTION, f"plot:kind:{kinds}": plot.kind, **columns, **choices_for(plot)})

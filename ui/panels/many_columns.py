"""How many columns go together: associations, a scatter matrix, and variance inflation."""

import streamlit as st

from core.explore.association import plottable
from core.explore.opening import opening_columns
from core.figures import relations
from core.figures.two_numbers import MATRIX_COLUMNS, scatter_matrix
from core.table.table import Table
from ui.components import charts
from ui.components.widgets import pick_many, switch
from ui.state.work import need_table, view

_VIEWS = {"associations": "Associations", "matrix": "Scatter matrix", "inflation": "Variance inflation"}


def many_columns(table: Table, features: list[str], target: str | None, classes: tuple[str, ...]) -> None:
    names = plottable(table) or table.names()
    numbers = [name for name in table.names("numeric") if name not in classes]
    which = switch("View", _VIEWS, "plots:many", label_visibility="collapsed")
    offered, opening, most = {
        "associations": (names, 14, relations.MOST_IN_HEAT_MAP),
        "matrix": (numbers, 4, MATRIX_COLUMNS),
        "inflation": (numbers, 60, 500),
    }[which]
    used = {*features} if which == "inflation" else {*features, target}
    usual = [name for name in offered if name in used]
    if which != "inflation":
        workspace = need_table()
        training = workspace.training_part(workspace.prepared)
        usual = view(opening_columns, training, usual if len(usual) > 1 else offered, target, classes, opening)
    chosen = pick_many("Columns", offered, f"plots:{which}", usual[:opening], max_selections=most)
    if len(chosen) < 2:
        st.info(f"This view needs at least two {'' if which == 'associations' else 'numeric '}columns.")
    elif which == "associations":
        charts.show(view(relations.associations, table, chosen, classes), "associations")
    elif which == "matrix":
        charts.show(view(scatter_matrix, table, chosen, target if classes else None), "scatter-matrix")
    else:
        charts.show(view(relations.inflation, table, chosen), "variance-inflation")

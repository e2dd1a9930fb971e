"""How many columns go together: associations, a scatter matrix, and variance inflation."""

import streamlit as st

from core.explore.association import plottable
from core.figures import relations
from core.figures.two_numbers import MATRIX_COLUMNS, scatter_matrix
from core.table.table import Table
from ui.components import charts
from ui.components.widgets import pick_many, switch
from ui.state.work import view

_VIEWS = {"associations": "Associations", "matrix": "Scatter matrix", "inflation": "Variance inflation"}


def many_columns(table: Table, features: list[str], target: str | None, classes: tuple[str, ...]) -> None:
    names = plottable(table) or table.names()
    others = [name for name in names if name != target] or names
    numbers = [name for name in table.names("numeric") if name not in classes]
    linked = [*others[:13], *(name for name in names if name == target)]
    which = switch("View", _VIEWS, "plots:many", label_visibility="collapsed")
    offered, usual, most = {
        "associations": (names, linked, relations.MOST_IN_HEAT_MAP),
        "matrix": (numbers, numbers[:4], MATRIX_COLUMNS),
        "inflation": (numbers, [name for name in numbers if name != target][:60], 500),
    }[which]
    chosen = pick_many("Columns", offered, f"plots:{which}", list(dict.fromkeys(usual)), max_selections=most)
    if len(chosen) < 2:
        st.info(f"This view needs at least two {'' if which == 'associations' else 'numeric '}columns.")
    elif which == "associations":
        charts.show(view(relations.associations, table, chosen, classes), "associations")
    elif which == "matrix":
        charts.show(view(scatter_matrix, table, chosen, target if classes else None), "scatter-matrix")
    else:
        charts.show(view(relations.inflation, table, chosen), "variance-inflation")

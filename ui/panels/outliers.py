"""Values far from the rest: finding them, and what to do with them."""

import streamlit as st

from core.explore.outliers import RULES, find_outliers
from core.figures.outliers import outlier_counts, with_bounds
from core.figures.tables import MOST_ROWS, rows_table
from core.portable.outliers import USUAL_FACTOR
from core.workspace import Workspace
from ui.components import charts
from ui.components.widgets import kept, pick, switch
from ui.panels.steps import workbench
from ui.state.work import view


def numbers_of(workspace: Workspace) -> list[str]:
    return [name for name in workspace.prepared.names("numeric") if name not in workspace.class_columns]


def finding(workspace: Workspace) -> None:
    table, numbers = workspace.prepared, numbers_of(workspace)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        rule = switch("Rule", RULES, "outliers:rule", help="IQR and MAD are not themselves swayed by outliers; 3σ is.")
        factor = kept(f"outliers:factor:{rule}", float(USUAL_FACTOR[rule])).number(
            "Factor", 0.1, step=0.5, format="%g", width=150
        )
        found = view(find_outliers, table, numbers, rule, factor)
        column = pick("Column", list(found.by_column["column"]), "outliers:found in", found.farthest, width=300)
    histogram = st.container()
    if len(found.rows):
        counts, histogram = st.columns([2, 3], gap="medium")
        with counts:
            charts.show(outlier_counts(found, table.rows), "outliers-by-column")
    else:
        histogram.success("This rule finds no outlier in any column.", icon=":material/check:")
    with histogram:
        charts.show(view(with_bounds, table, column, rule, factor), "outlier-bounds")
    rows = view(find_outliers, table, [column], rule, factor).rows
    if len(rows):
        st.subheader("The rows, farthest out first")
        charts.table(rows_table(table, rows, column), "Rows with an outlier in this column", index=True, exact=True)
        st.caption(f"At most {MOST_ROWS} are shown. Unless you add a step, they are all kept as they are.")


def treating() -> None:
    rule = kept("outliers:rule", "iqr").value
    workbench("outliers", "cap_outliers", rule=rule, factor=kept(f"outliers:factor:{rule}", None).value)

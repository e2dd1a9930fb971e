"""The first look: a card for each of the table's most telling facts."""

import streamlit as st

from core.explore.first_look import first_look
from core.explore.oddities import Fact
from core.figures import plots
from core.figures.first_look import small_chart
from core.workspace import Workspace
from ui.components import charts
from ui.components.navigation import go_to
from ui.components.text import contained, remark, say
from ui.components.widgets import button
from ui.panels.plotting import open_plot
from ui.state.work import need_table, view


def cards(workspace: Workspace) -> None:
    table, dataset, classes = workspace.prepared, workspace.dataset, workspace.class_columns
    with st.spinner("Taking a first look"):
        training = workspace.training_part(table)
        look = view(first_look, table, training, list(dataset.types), workspace.recipe.target, classes)
    if not look.facts:
        st.info(
            "Nothing stands out: no clear link beyond chance, hardly a gap, no long tail and no odd value.",
            icon=":material/search:",
        )
    with st.grid(3, min_column_width=260, gap="small"):
        for number, fact in enumerate(look.facts, 1):
            with st.container(border=True, height="stretch", gap="xsmall"), contained():
                chart = view(small_chart, training if fact.kind == "target" else table, fact, classes)
                charts.show(chart, f"first-look-{number}", brief=True)
                say(fact.sentence)
                button(
                    "Open the full chart",
                    key=f"look:{fact.kind}:{fact.columns}",
                    type="tertiary",
                    icon=":material/arrow_forward:",
                    icon_position="right",
                    on_click=_open,
                    args=(fact,),
                )
    remark(look.method)


def _open(fact: Fact) -> None:
    workspace, column = need_table(), fact.columns[0]
    if fact.kind == "gaps":
        go_to("missing", {"missing:section": "Where"})
    elif fact.kind == "far":
        go_to("derive", {"derive:section": "Find outliers", "outliers:found in": column})
    elif set(fact.columns) <= workspace.prepared.kinds.keys():  # unless an edit has just taken one away
        against, classes = next(iter(fact.columns[1:]), None), workspace.class_columns
        kind = "bar" if fact.kind == "dominant" else plots.offered(workspace.prepared, column, against, classes)[0]
        open_plot(plots.Plot(kind, column, against, classes))

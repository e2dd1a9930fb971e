"""Any column alone or against another, coloured and split, or against the target, from aggregates of all rows."""

import streamlit as st

from core.explore.association import plottable, ranked
from core.explore.groups import group_link, group_summary
from core.explore.opening import opening_groups
from core.figures import relations
from core.markdown import prose
from ui.components import charts
from ui.components.navigation import link
from ui.components.widgets import pick, sections
from ui.panels.many_columns import many_columns
from ui.panels.plotting import SECTION, plotting
from ui.panels.row_filter import RowFilter, row_filter
from ui.panels.segment_colours import with_recipes_segments
from ui.state.session import panel_state
from ui.state.work import need_table, view

_SMALL_MULTIPLES = 9

with st.container(horizontal=True, vertical_alignment="center"):
    st.title("Plots", width="stretch")
    count, button = st.empty(), st.container(width="content")
workspace = need_table()
with button:
    table = row_filter(workspace)
table = with_recipes_segments(table)
everything = workspace.prepared.rows
where = panel_state(RowFilter).in_words(workspace.prepared)
some = f"{table.rows:,} of {everything:,} rows{f', where {where}' if where else ''}"
count.caption(prose(f"All {everything:,} rows" if table.rows == everything else some), width="content")

target, classes = workspace.dataset.target, workspace.class_columns
aim = target.name if target else None
names = plottable(table) or table.names()
others = [name for name in names if name != aim] or names
features = [name for name in others if name in workspace.dataset.types] or others
section = sections("plots:section", SECTION, "Against the target", "Many columns", "Group summaries")

if section == SECTION:
    plotting(table, features, aim, classes)

elif section == "Against the target":
    if aim is None:
        st.info("This view needs a target.")
        link("load", "Choose one on the Load page")
    else:
        training = workspace.training_part(table)
        strengths = view(ranked, training, aim, [name for name in names if name != aim], classes)
        st.caption(
            f"From {training.rows:,} training rows, since picking columns by their link to the target is learning."
        )
        charts.show(relations.ranking(strengths, aim), "against-the-target")
        pages = range(0, max(len(strengths), 1), _SMALL_MULTIPLES)
        start = 0
        if len(pages) > 1:
            start = pick(
                "Ranks",
                pages,
                "plots:ranks",
                width=160,
                format_func=lambda i: f"{i + 1} to {min(i + _SMALL_MULTIPLES, len(strengths))}",
            )
        with st.grid(3, min_column_width=240):
            for rank, name in enumerate(strengths["column"][start : start + _SMALL_MULTIPLES], start + 1):
                with st.container(border=True, gap=None):
                    st.caption(f"Rank {rank}")
                    charts.show(view(relations.thumbnail, training, name, aim, classes), f"rank-{rank}", brief=True)

elif section == "Many columns":
    many_columns(table, features, aim, classes)

else:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        grouping = view(opening_groups, workspace.training_part(workspace.prepared), features, aim, classes)
        by = pick("For each level of", table.names(), "groups:by", grouping, width=300)
        level = None
        if target and target.classes:
            level = pick("The rate of", target.names, "groups:class", target.names[target.positive or 0], width=240)
    summary = view(group_summary, table, by, aim, level)
    what = None if aim is None else f"Mean {aim}" if level is None else f"Rate of {level}"
    overall = None if aim is None else view(group_link, table, by, aim, level)
    charts.show(relations.groups(summary, by, what, overall), "group-summary")
    charts.table(summary, "Each level's size and estimate; a click on a heading sorts it")

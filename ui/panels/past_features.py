"""Suggested history features: which keys to try, and those that are worth having."""

from functools import partial

import streamlit as st

from core.advice.past_features import MOST_KEYS, Suggested, suggest_history
from core.evaluation.yardstick import Yardstick
from core.figures.comparison import worth
from core.phrases import counted
from core.pipeline.looking_drafts import keys_of, time_of, usual_delay
from core.pipeline.outcomes import least_delay
from core.recipe.edits import carried_over
from core.workspace import Workspace
from ui.components import charts
from ui.components.jobs import computed
from ui.components.navigation import link
from ui.components.text import inform, remark, say
from ui.components.widgets import kept, offer, pick_many
from ui.panels import advice
from ui.panels.looking import time_role_button
from ui.state.work import edit, view


def suggestions(workspace: Workspace) -> None:
    table, recipe = workspace.prepared, workspace.recipe
    time = view(time_of, table, recipe)
    if recipe.target is None:
        inform("Features are judged by how well they predict a target, and there is none yet.")
        link("load", "Choose a target on the Load page")
    elif time is None:
        inform("History needs a column that says when each row happened. If there is one, give it the time role.")
        link("load", "Set the roles on the Load page")
    elif not recipe.with_role("time"):
        inform("Features from the past are judged on later rows than they learned from. That takes a time role.")
        time_role_button(time)
    else:
        _search(workspace, time, recipe.target)


def _search(workspace: Workspace, time: str, target: str) -> None:
    table, recipe = workspace.prepared, workspace.recipe
    likely, least = view(keys_of, table, recipe), least_delay(table, recipe, target, time)[0]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        offered = list(dict.fromkeys([*likely, *(name for name in workspace.dataset.types if name != time)]))
        keys = pick_many(
            "Keys to try",
            offered,
            "suggest:keys",
            likely[:MOST_KEYS],
            max_selections=MOST_KEYS,
            placeholder="None: the whole table",
        )
        delay = kept(f"suggest:delay:{target}:{least}", float(view(usual_delay, table, recipe, time, target))).number(
            "Days until the target is known" if table.kinds[time] == "datetime" else "Time until the target is known",
            float(least),
            step=1.0,
            format="%g",
            width=230,
            help="Counted from a row's time. An earlier row's outcome is used only once this has passed.",
        )
    arguments = table, recipe.bare(), keys, delay
    found = computed(
        "suggest history",
        "Trying history features",
        suggest_history,
        *arguments,
        unasked=False,
        ask="Find features that help",
        outdated=False,
    )
    if found is None:
        remark(
            "It tries counts, means of the target and of amounts, and the time since the last row, for each key and a "
            "few windows. It keeps those that help the recipe's model on later rows."
        )
    else:
        _found(workspace, found)


def _found(workspace: Workspace, found: Suggested) -> None:
    recipe = workspace.recipe
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container():
            say(found.sentence())
        if found.kept:
            add = carried_over(recipe, recipe.but(table=(*recipe.table, *(each.step for each in found.kept))))
            label = f"Add {counted(len(found.kept), 'feature')} to the recipe"
            offer(label, "suggest:add", partial(edit, add), type="primary", icon=":material/add:")
    if found.kept:
        advice.beside_the_score()
        charts.show(worth(found.table(), found.metric, Yardstick.of(recipe)), "history-worth")
        remark(
            "Each gain is on top of the features above it. They were chosen on these same folds, which flatters them "
            "a little; the test rows had no say."
        )

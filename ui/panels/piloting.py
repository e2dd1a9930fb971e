"""The autopilot on screen: asking for it, heeding the advisor, its leaderboard, and taking its model."""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from core.autopilot.course import USUAL_SECONDS, Brief, Course, aim_of
from core.autopilot.leaderboard import entries, skipped, table_of
from core.autopilot.outcome import Found, Pick, concluded
from core.autopilot.search import autopilot
from core.evaluation.evaluate import shown
from core.figures import autopilot as figures
from core.markdown import prose
from core.phrases import counted, duration, in_bytes
from core.workspace import Workspace
from ui.components import charts
from ui.components.jobs import progress_of
from ui.components.navigation import go_to, link
from ui.components.text import contained, refuse, remark, say, warn
from ui.components.widgets import button, offer, pick, sections
from ui.panels import advice
from ui.panels.blend import members_list
from ui.panels.evaluating import score_the_adopted
from ui.panels.results import score_table
from ui.state.session import panel_state, session
from ui.state.tasks import Task, runner
from ui.state.work import edit

NAME, FIND = "autopilot", "Find the best model"
_BUDGETS = [10, 30, 60, 120, 300, 900, 3600]
_ICON = ":material/rocket_launch:"


@dataclass
class _Asked:
    waiting: bool = False
    """Whether a click on another page waits for the advisor's word."""


def invitation() -> None:
    """For other pages, within a row."""

    def ask() -> None:
        panel_state(_Asked).waiting = True
        go_to("compare", {"compare:section": "Autopilot"})

    button(FIND, type="primary", icon=_ICON, on_click=ask)
    _budget()


def _budget() -> int:
    """It opens on that of the latest search."""
    task = session().work.tasks.latest(NAME)
    usual = task.about.seconds if task else USUAL_SECONDS
    words = {60: "1 minute", 3600: "1 hour"}
    said = {seconds: f"in {words.get(seconds) or duration(seconds)}" for seconds in _BUDGETS}
    return pick(
        "Time budget",
        _BUDGETS,
        "autopilot:seconds",
        usual,
        format_func=said.get,
        width=160,
        label_visibility="collapsed",
    )


def panel(workspace: Workspace) -> None:
    asked, task = panel_state(_Asked), session().work.tasks.latest(NAME)
    if task and task.job.active:
        asked.waiting = False
        advice.beside_the_score()
        progress_of(NAME, task, partial(_live, task), stop="Stop, and keep the best so far")
        return
    with st.spinner("The advisor is checking the data first."):
        doubts = advice.serious(workspace)
    present = bool(task and task.digest == aim_of(workspace.dataset, workspace.recipe))
    with st.container(horizontal=True, vertical_alignment="center"):
        place = st.container(width="content")
        start = partial(_start, workspace, _budget())
        with place, st.container():
            label = f"{FIND} anyway" if doubts else "Search again" if present else FIND
            offer(label, NAME, start, type="secondary" if doubts or present else "primary", icon=_ICON)
    waiting, asked.waiting = asked.waiting, False
    if waiting and not doubts:
        start()
        st.rerun()
    if doubts and (waiting or not present):
        warn("The best model would make the most of what the advisor has found. Answer each finding first.")
        for finding in doubts:
            advice.card(workspace, finding)
    elif task and task.job.state == "failed":
        refuse(task.job.error)
    elif task and not present:
        st.info("The rows, roles, validation or metric have changed since the last search. Search again, or undo.")
    elif task and (found := _found(workspace, task)):
        _result(workspace, found, task)
    elif task:
        st.info("It was stopped before any model was finished.", icon=":material/cancel:")
    else:
        say(
            "It tries linear models, boosting, forests and a neural net, each with the steps that suit it. Then it "
            "tunes the leaders and blends them. Your roles, table steps, split and metric stay, and it never sees the "
            "test rows."
        )


def _start(workspace: Workspace, seconds: int) -> None:
    dataset, recipe, tasks = workspace.dataset, workspace.recipe, session().work.tasks
    brief = Course.of(dataset, recipe, seconds).brief(recipe)
    job = runner().submit(autopilot, dataset, recipe, seconds, owner=id(tasks))
    tasks.start(NAME, Task("Autopilot", aim_of(dataset, recipe), job, brief))


def _live(task: Task) -> None:
    brief: Brief = task.about
    listed = entries(brief.metric, list(task.job.pieces), {})
    chart = figures.over_time(listed, brief.label, brief.baseline, brief.seconds)
    charts.picture(chart, "autopilot-live", chart.title, [], brief=True)
    if len(table := table_of(listed, brief.label)):
        score_table(table.drop(columns="Weight").head(5), "The five best models so far", height="content")


def _found(workspace: Workspace, task: Task) -> Found | None:
    """What the search has given or, if it was stopped, the best of what it had finished."""
    if task.job.state == "done":
        return task.job.result
    trials, brief = list(task.job.pieces), task.about
    if task.job.active or not any(trial.contenders for trial in trials):
        return None
    key = NAME, task.digest, trials[-1].ended
    return workspace.views.get(
        key, lambda: concluded(Course.of(workspace.dataset, brief.recipe, brief.seconds), trials)
    )


def adopted(workspace: Workspace) -> Found | None:
    """The latest search, if the recipe is its best."""
    task, recipe = session().work.tasks.latest(NAME), workspace.recipe
    if not (task and workspace.dataset.target and task.digest == aim_of(workspace.dataset, recipe)):
        return None
    found = _found(workspace, task)
    return found if found and found.best.applied_to(recipe) == recipe else None


def _result(workspace: Workspace, found: Found, task: Task) -> None:
    advice.beside_the_score()
    (say if found.has_signal else warn)(found.sentence())
    offered = {"The best": found.best}
    if found.simple.recipe != found.best.recipe:
        offered["The simplest that is not measurably worse" if found.simple_will_do else "The best single model"] = (
            found.simple
        )
    for column, (title, each) in zip(st.columns(2), offered.items(), strict=False):
        with column:
            _card(workspace, found, title, each)
    remark(*found.notes, *(["It was stopped early."] if task.job.state == "cancelled" else []))
    left_out, model = skipped(found.entries), found.best.recipe.model
    tabs = ["Over time", "Leaderboard", "Speed and size"]
    tabs += ["The blend"] if model and model.members else []
    section = sections("autopilot:section", *tabs, *(["Skipped"] if len(left_out) else []))
    with contained():
        if section == "Over time":
            charts.show(
                figures.over_time(found.entries, found.label, found.baseline, found.seconds), "autopilot-scores"
            )
        elif section == "Leaderboard":
            table = table_of(found.entries, found.label)
            score_table(table, "Every model that was finished, the best first")
            remark("These scores make no allowance for the choice, so the best of them are flattered.")
            charts.download(table, "leaderboard")
        elif section == "Speed and size":
            charts.pair(
                figures.against_cost(found, "time"),
                "autopilot-time",
                figures.against_cost(found, "size"),
                "autopilot-size",
            )
        elif section == "The blend" and model:
            members_list(model)
        else:
            charts.table(left_out, f"The {counted(len(left_out), 'model')} that failed, overran or fell behind")
    if any(each.applied_to(workspace.recipe) == workspace.recipe for each in offered.values()):
        score_the_adopted(workspace.dataset)
        link("evaluate", "See the model's scores, and edit it")


def _card(workspace: Workspace, found: Found, title: str, offered: Pick) -> None:
    taken, cost = offered.applied_to(workspace.recipe) == workspace.recipe, offered.cost
    with st.container(border=True, height="stretch", gap="xsmall"):
        st.markdown(f":gray[{title}]  \n**{offered.label}**")
        with st.container(horizontal=True):
            why = "What the same way of choosing scores on rows that had no say in it. Go by this one."
            st.metric(prose(f"{found.label}, allowing for the choice"), shown(offered.estimate), help=why)
            st.metric("As chosen (optimistic)", shown(offered.naive))
        st.caption(f"About {in_bytes(cost.size)}. It predicts 1,000 rows in {1000 * cost.predict_seconds:,.0f} ms.")
        with st.container(horizontal=True, vertical_alignment="center"):
            is_best = offered is found.best
            button(
                "It is in the recipe" if taken else "Use the best model" if is_best else "Use this model",
                key=f"autopilot:use:{is_best}",
                type="primary" if is_best and found.has_signal else "secondary",
                disabled=taken,
                help=None if taken else "It replaces the recipe's fitted steps and model. Undo brings them back.",
                on_click=edit,
                args=(offered.applied_to,),
            )
            if taken:
                link("export", "Download the pipeline")

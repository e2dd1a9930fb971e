"""Long work on screen: starting it, its progress bar, and Cancel."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import streamlit as st

from core.markdown import prose
from core.table.table import digest_of
from ui.components.text import refuse
from ui.components.widgets import button, offer
from ui.state.acts import carry_out
from ui.state.session import session
from ui.state.tasks import Task, runner
from ui.state.work import identity, view

if TYPE_CHECKING:
    from core.pipeline.dataset import Dataset

T = TypeVar("T")

QUICK_CELLS = 300_000
_PATIENCE = 0.7
"""Work that ends within these seconds appears without a progress bar."""


def is_small(dataset: "Dataset") -> bool:
    """Whether work on it should start without being asked for."""
    return dataset.table.rows <= 10_000 and dataset.table.rows * len(dataset.types) <= QUICK_CELLS


def computed(
    name: str,
    title: str,
    function: Callable[..., T],
    *args: Any,
    unasked: bool = True,
    ask: str = "Start again",
    outdated: bool = True,
    live: Callable[[], None] | None = None,
) -> T | None:
    """The result of `function(*args)` from a worker, or None while there is none to show.

    Unless `unasked`, the work waits for the button `ask`, and meanwhile an `outdated` result is returned, marked so.
    `live` draws what it has so far.
    """
    tasks, digest = session().work.tasks, digest_of(*map(identity, args))
    done, task = tasks.finished(name), tasks.latest(name)
    if done and done.digest == digest:
        if task is not done:  # back at a finished recipe, as after an undo: later work is no longer wanted
            tasks.start(name, done)
        return done.job.result

    def start() -> None:
        tasks.start(name, Task(title, digest, runner().submit(function, *args, owner=id(tasks))))

    with st.container():
        if unasked and not (task and task.digest == digest):
            start()
        if (task := tasks.latest(name)) and task.digest == digest:
            if not task.job.wait(_PATIENCE):
                progress_of(name, task, live)
                return None
            if task.job.state == "done":
                st.rerun()  # the sidebar, drawn before, may show the result too
            if task.job.state == "failed":
                refuse(task.job.error)
            else:
                st.info(
                    "Cancelled. What it had finished is below." if task.job.pieces else "Cancelled.",
                    icon=":material/cancel:",
                )
        label = "Try again" if task and task.digest == digest and task.job.state == "failed" else ask
        offer(label, f"start:{name}", start, type="primary", icon=":material/play_arrow:")
        if done and outdated and not unasked:
            st.warning("Outdated: this result is of an earlier recipe or setting.", icon=":material/history:")
            session().messages.about_charts.append("This result is of an earlier recipe or setting.")
            return done.job.result
    return None


def already(name: str, *args: Any) -> Any:
    """What `computed` has found for these arguments, or None. It starts nothing."""
    done = session().work.tasks.finished(name)
    return done.job.result if done and done.digest == digest_of(*map(identity, args)) else None


def pieces_of(name: str, *args: Any) -> list[Any]:
    """What the latest work has published, if that is for these arguments."""
    task = session().work.tasks.latest(name)
    return list(task.job.pieces) if task and task.digest == digest_of(*map(identity, args)) else []


def quickly(name: str, title: str, function: Callable[..., T], dataset: "Dataset", *args: Any) -> T | None:
    """At once on a small table, where a worker might be busy and would be no faster; in a worker otherwise."""
    return view(function, dataset, *args) if is_small(dataset) else computed(name, title, function, dataset, *args)


def progress_of(name: str, task: Task, more: Callable[[], None] | None = None, stop: str = "Cancel") -> None:
    """`more` draws whatever else should keep up with the job."""
    session().work.tasks.on_screen.add(name)
    _progress(name, task, more, stop)


@st.fragment(run_every=0.5)
def _progress(name: str, task: Task, more: Callable[[], None] | None, stop: str) -> None:
    carry_out()
    if not task.job.active:
        st.rerun()
    with st.container(border=True):
        st.progress(task.job.share, prose(f"{task.title}: {task.job.doing}"))
        button(stop, key=f"cancel:{name}", on_click=task.job.cancel, icon=":material/stop_circle:")
        if more:
            more()

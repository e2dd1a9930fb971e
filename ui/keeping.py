"""Keeping a session's work on disk, and finding it again by the token in the address."""

from weakref import WeakValueDictionary

import streamlit as st

from core.errors import FoldwiseError
from core.jobs.runner import Job
from core.phrases import figure
from core.storage.shelf import Shelf
from ui.state import Session, acting, session
from ui.tasks import Task, Tasks, runner
from ui.widgets import button

_PARAMETER = "work"
_GONE = "The work at this address has expired, was deleted, or was never kept on this server."
_LIVE: WeakValueDictionary[str, Tasks] = WeakValueDictionary()
"""The tasks of the session that last used each token."""


def restore() -> None:
    """At the start of a session, brings back the workspace that the address names."""
    if "session" in st.session_state:
        return
    token = st.query_params.get(_PARAMETER)
    with st.spinner("Opening your work"), acting(session()):
        try:
            if shelf := Shelf.configured():
                shelf.sweep()
            if token:
                _restore(session(), shelf, token)
        except FoldwiseError as error:
            session().notice = str(error)


def _restore(now: Session, shelf: Shelf | None, token: str) -> None:
    if not (shelf and (found := shelf.slot(token).load())):
        raise FoldwiseError(_GONE)
    runner()
    now.workspace, extras = found
    now.token, now.earlier, now.test_looks = token, extras.get("earlier", []), set(extras.get("looks", []))
    for name, kept in shelf.slot(token).results():
        if name == "runs":
            now.runs = kept
        else:
            title, digest, ending, about = kept
            now.tasks.start(name, Task(title, digest, Job.ended(*ending), about))
    now.saved = _marks(now)
    if earlier := _LIVE.get(token):
        now.tasks.take_over(earlier)


def save() -> None:
    """Writes whatever has changed since the last call."""
    now = session()
    with now.lock:
        _save(now)


def _save(now: Session) -> None:
    try:
        shelf = Shelf.configured()
        if shelf is None or now.workspace is None:
            return
        slot = shelf.slot(now.token) if now.token else shelf.new()
        now.token, marks = slot.token, _marks(now)
        _LIVE[slot.token] = now.tasks
        for name, mark in marks.items():
            if now.saved.get(name) == mark:
                continue
            if name == "state":
                slot.save(now.workspace, {"earlier": now.earlier, "looks": sorted(now.test_looks)})
            elif name == "runs":
                slot.keep(name, now.runs)
            else:
                task = now.tasks.ended()[name]
                slot.keep(name, (task.title, task.digest, task.job.ending, task.about))
            now.saved[name] = mark
        now.unsaved = None
    except FoldwiseError as error:
        now.unsaved = f"Your work is not being kept, so a refresh would lose it. {error}"


def show_token() -> None:
    """A page switch clears the address, so this runs every time."""
    token = session().token
    if token and st.query_params.get(_PARAMETER) != token:
        st.query_params[_PARAMETER] = token
    elif not token and _PARAMETER in st.query_params:
        del st.query_params[_PARAMETER]


def _marks(now: Session) -> dict[str, object]:
    """For each thing that is kept, something that changes when it does."""
    assert now.workspace is not None
    marks: dict[str, object] = {"state": (now.workspace.history, len(now.test_looks), len(now.earlier))}
    marks |= {"runs": now.runs[-1].number} if now.runs else {}
    return marks | {
        name: (task.digest, task.job.state, len(task.job.pieces)) for name, task in now.tasks.ended().items()
    }


def own_data() -> None:
    """Says how long the work is kept, and offers to delete it."""
    if session().token and (shelf := Shelf.configured()):
        st.caption(
            f"This table, its recipe and its results are kept on the server for {figure(shelf.days)} days after their "
            "last use. This page's address brings them back, to whoever has it."
        )
    else:
        st.caption("This server keeps nothing, so a refresh starts over. Save a project to go on later.")
    with st.popover("Delete my data", icon=":material/delete:", type="tertiary"):
        st.markdown("This deletes the table, its recipe and its results, and the tables opened before it in this tab.")
        button("Delete for good", type="primary", on_click=_delete)


def _delete() -> None:
    now = session()
    now.tasks.cancel_all()
    try:
        for token in filter(None, [*now.earlier, now.token]):
            if shelf := Shelf.configured():
                shelf.slot(token).delete()
    except FoldwiseError as error:
        now.notice = str(error)
        return
    now.start_over(openings=now.openings + 1, notice="Your data have been deleted from the server.")

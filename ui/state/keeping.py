"""Keeping a session's work on disk, and finding it again by the token in the address."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any
from weakref import WeakValueDictionary

import streamlit as st

from core.errors import FoldwiseError
from core.jobs.runner import Job
from core.phrases import counted, listed, quoted
from core.storage.slot import Damaged
from core.storage.store import Store
from core.table.source import Source
from ui.state.session import Session, Work, acting, session
from ui.state.tasks import Task, Tasks, runner
from ui.state.work import open_source, work_on

PARAMETER = "work"
_GONE = "The work at this address has expired, was deleted, or was never kept on this server."
_CAUGHT_UP = "The recipe was changed in another tab. This tab now shows it too."
_COPIED = (
    "The recipe was also changed in another tab, so this tab has become a copy, with its own address. Nothing is lost: "
    "the other version is on the Load page, under Open another table."
)
_SWEEP_SECONDS = 3600
_LIVE: WeakValueDictionary[str, Tasks] = WeakValueDictionary()
"""The tasks of the session that last used each token."""
_first: Source | None = None


def open_at_start(source: Source | None) -> None:
    """From now on, a session whose address names no work starts with this table."""
    global _first
    _first = source


@asynccontextmanager
async def sweeping(_: Any) -> AsyncIterator[None]:
    """While the server runs, expired work is deleted even if nobody comes."""

    async def sweep() -> None:
        with suppress(FoldwiseError):  # the pages say what is wrong with the setting
            while True:
                await asyncio.to_thread(Store.configured().sweep)
                await asyncio.sleep(_SWEEP_SECONDS)

    task = asyncio.create_task(sweep())
    yield
    task.cancel()


def restore(browser: str | None) -> None:
    """At the start of a session, brings back the workspace that the address names."""
    if "session" in st.session_state:
        return
    token = st.query_params.get(PARAMETER)
    with st.spinner("Opening your work"), acting(now := session()):
        now.browser = browser or now.browser
        try:
            Store.configured().sweep()
        except FoldwiseError as error:
            now.messages.say(str(error))
        else:
            if token:
                resume(token)
            elif _first:
                open_source(_first)


def go_back() -> None:
    """To the table before this one, unless that has been deleted meanwhile."""
    now = session()
    if (left := now.previous) and left.kept and not left.kept.slot.folder.exists():
        now.previous = None
        now.messages.say("The earlier work was deleted elsewhere, or has expired.")
    elif left:
        work_on(left)


def resume(token: str) -> None:
    """If the work cannot be opened, the present work stays, and the page says why."""
    from core.storage.kept import Kept  # brings in scikit-learn, which the first page should not wait for

    now = session()
    if now.previous and now.previous.kept and now.previous.kept.token == token:
        go_back()
        return
    try:
        if not (found := Kept.opened(Store.configured(), token, now.browser)):
            raise FoldwiseError(_GONE)
    except FoldwiseError as error:
        now.opening.damaged = token if isinstance(error, Damaged) else None
        now.messages.say(str(error))
        return
    runner()
    work_on(Work(workspace=found[1], kept=found[0]))
    _load_results(now)
    if earlier := _LIVE.get(token):
        now.work.tasks.share(earlier)


def open_upload(source: Source) -> None:
    """The same file as the kept one that was just found damaged takes its place. Any other starts new work."""
    if token := session().opening.damaged:
        slot = Store.configured().slot(token)
        with suppress(FoldwiseError):
            if (state := slot.state()) and source.digest in (state.get("data_sha256"), *state.get("files", ())):
                (slot.create if source.digest == state.get("data_sha256") else slot.mend_file)(source)
                resume(token)
                return
    open_source(source)


def _load_results(now: Session) -> None:
    work = now.work
    assert work.kept
    results, damaged = work.kept.slot.results()
    work.runs = results.pop("runs", work.runs)
    for name, (title, digest, ending, about) in results.items():
        if name not in work.tasks.running():
            work.tasks.start(name, Task(title, digest, Job.ended(*ending), about))
    work.saved = {name: mark for name, mark in _marks(work).items() if name in (*results, "runs")}
    if damaged:
        now.messages.say(
            f"Kept results were damaged, and will be worked out again when they are needed: {listed(damaged)}."
        )


def save(drawn: bool = False) -> None:
    """Writes whatever has changed. Until the page is `drawn`, it also takes in what other tabs have done."""
    now = session()
    with acting(now):
        if now.work.workspace is None:
            return
        try:
            if _save_recipe(now, drawn):
                _save_pins(now, now.work)
                _save_results(now.work)
            if drawn and (kept := now.work.kept):  # not before, or a chart that ends the server would come back
                kept.choices.save(kept.slot, now.inputs.choices)
            now.messages.unsaved = None
        except FoldwiseError as error:
            now.messages.unsaved = (
                f"Your latest work is not being kept, so a refresh would lose it. {error} "
                "Save a project on the Load page, or make room on that disk."
            )


def _save_recipe(now: Session, drawn: bool) -> bool:
    """Whether the disk then has this tab's recipe."""
    from core.storage.kept import Kept, Standing

    work = now.work
    assert work.workspace
    if (left := now.previous) and left.kept and left.workspace:
        if not left.kept.slot.folder.exists():
            now.previous = None
        else:  # for an edit or a pin that came together with the leaving
            if left.workspace.history != left.kept.history:
                left.kept.save(left.workspace, left.test_looks)
            _save_pins(now, left)
    if work.kept is None:
        if (store := Store.configured()).days and not drawn:
            work.kept = Kept.new(store, work.workspace, work.test_looks, now.browser)
        return work.kept is not None
    standing = work.kept.save(work.workspace, work.test_looks)
    if drawn or standing is Standing.SAVED:
        return standing is Standing.SAVED
    if standing is Standing.GONE:
        name = quoted(work.workspace.source.name)
        now.start_over()
        now.messages.say(f"The work on {name} was deleted elsewhere, or has expired, so this tab has closed it.")
        return False
    if standing is Standing.BEHIND:
        work.kept.catch_up(work.workspace)
        now.messages.say(_CAUGHT_UP)
        _load_results(now)
    else:
        _save_pins(now, work)  # both versions get the pins so far
        work.kept, work.saved = work.kept.copy(work.workspace, work.test_looks, now.browser), {}
        now.messages.say(_COPIED)
    return True


def _save_pins(now: Session, work: Work) -> None:
    assert work.kept
    kept = work.kept.pins
    work.pins = kept.merged(work.kept.slot, work.pins)
    if kept.damaged:
        now.messages.say(f"{counted(kept.damaged, 'kept pin was', 'kept pins were')} damaged, and had to be left out.")
        kept.damaged = 0


def _save_results(work: Work) -> None:
    assert work.kept
    _LIVE[work.kept.token] = work.tasks
    for name, mark in _marks(work).items():
        if work.saved.get(name) == mark:
            continue
        if name == "runs":
            work.kept.slot.keep(name, work.runs)
        else:
            task = work.tasks.ended()[name]
            work.kept.slot.keep(name, (task.title, task.digest, task.job.ending, task.about))
        work.saved[name] = mark


def _marks(work: Work) -> dict[str, object]:
    """For each result that is kept, something that changes when it does."""
    marks: dict[str, object] = {"runs": work.runs[-1].number} if work.runs else {}
    return marks | {
        name: (task.digest, task.job.state, len(task.job.pieces)) for name, task in work.tasks.ended().items()
    }


def show_token() -> None:
    """A page switch clears the address, so this runs every time."""
    now = session()
    token = now.work.kept.token if now.work.kept else None
    if now.work.workspace is None:
        token = now.opening.damaged
    if token and st.query_params.get(PARAMETER) != token:
        st.query_params[PARAMETER] = token
    elif not token and PARAMETER in st.query_params:
        del st.query_params[PARAMETER]

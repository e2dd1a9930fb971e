"""A session's long work, by name. It outlives page switches, and ends with the session."""

import weakref
from dataclasses import dataclass, field
from typing import Any

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from core import __name__ as CORE
from core.jobs.runner import Job, Runner


@st.cache_resource(show_spinner=False)
def runner() -> Runner:
    """The server's workers. They are shared, but a job's result goes only to the session that holds the job."""
    ours = (f"{CORE}.{name}" for name in ("evaluation.evaluate", "pipeline.preview", "projection.fitted"))
    return Runner(warm=(*ours, "sklearn.manifold"))


@dataclass(frozen=True)
class Task:
    title: str
    digest: str
    """Of everything that the result depends on."""
    job: Job
    about: Any = None
    """Whatever it takes to make sense of the job's pieces."""
    holders: "weakref.WeakSet[Tasks]" = field(default_factory=weakref.WeakSet, compare=False)


class Tasks:
    def __init__(self) -> None:
        self._latest: dict[str, Task] = {}
        self._done: dict[str, Task] = {}
        self.on_screen: set[str] = set()
        """Those whose progress the present run has drawn."""
        context = get_script_run_ctx(suppress_warning=True)
        self._session = context.session_id if context else ""
        weakref.finalize(self, _let_go, self._latest, None)

    @property
    def connected(self) -> bool:
        """Not so the session that a refresh has left behind, which lingers for minutes."""
        return not runtime.exists() or runtime.get_instance().is_active_session(self._session)

    def latest(self, name: str) -> Task | None:
        return self._latest.get(name)

    def finished(self, name: str) -> Task | None:
        """The last one that ran to its end, which may be outdated."""
        if (task := self._latest.get(name)) and task.job.state == "done":
            self._done[name] = task
        return self._done.get(name)

    def result(self, name: str) -> Any:
        return task.job.result if (task := self.finished(name)) else None

    def start(self, name: str, task: Task) -> None:
        self.finished(name)
        if (old := self._latest.get(name)) and old is not task:
            _let_go({name: old}, self)
        task.holders.add(self)
        self._latest[name] = task

    def ended(self) -> dict[str, Task]:
        """Under each name, the last that has something to show: a result, or the pieces of one that was cut short."""
        done = {name: task for name in list(self._latest) if (task := self.finished(name))}
        return done | {name: task for name, task in self._latest.items() if task.job.pieces and not task.job.active}

    def running(self) -> dict[str, Task]:
        return {name: task for name, task in self._latest.items() if task.job.active}

    def share(self, other: "Tasks") -> None:
        """With another tab on the same work, or with the session that a refresh has left behind."""
        for name, task in list(other._latest.items()):
            self.start(name, task)

    def let_go(self) -> None:
        """Of the running work. What has ended stays."""
        _let_go(running := self.running(), self)
        for name, task in running.items():
            if not task.job.pieces:
                del self._latest[name]


def _let_go(tasks: dict[str, Task], holder: Tasks | None) -> None:
    """Cancels each, unless another tab still waits for it."""
    for task in tasks.values():
        if not any(other is not holder and other.connected for other in list(task.holders)):
            task.job.cancel()
        if holder:
            task.holders.discard(holder)

"""A session's long work, by name. It outlives page switches, and ends with the session."""

import weakref
from dataclasses import dataclass
from typing import Any

import streamlit as st

from core.jobs.runner import Job, Runner


@st.cache_resource(show_spinner=False)
def runner() -> Runner:
    """The server's workers. They are shared, but a job's result goes only to the session that holds the job."""
    return Runner(
        warm=("core.evaluation.evaluate", "core.pipeline.preview", "core.projection.fitted", "sklearn.manifold")
    )


@dataclass(frozen=True)
class Task:
    title: str
    digest: str
    """Of everything that the result depends on."""
    job: Job
    about: Any = None
    """Whatever it takes to make sense of the job's pieces."""


class Tasks:
    def __init__(self) -> None:
        self._latest: dict[str, Task] = {}
        self._done: dict[str, Task] = {}
        self.on_screen: set[str] = set()
        """Those whose progress the present run has drawn."""
        weakref.finalize(self, _cancel, self._latest)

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
        if old := self._latest.get(name):
            old.job.cancel()
        self._latest[name] = task

    def ended(self) -> dict[str, Task]:
        """Under each name, the last that has something to show: a result, or the pieces of one that was cut short."""
        done = {name: task for name in list(self._latest) if (task := self.finished(name))}
        return done | {name: task for name, task in self._latest.items() if task.job.pieces and not task.job.active}

    def running(self) -> dict[str, Task]:
        return {name: task for name, task in self._latest.items() if task.job.active}

    def take_over(self, other: "Tasks") -> None:
        """From the session that a refresh has left behind. Running work has one owner, who may cancel it."""
        for name, task in list(other._latest.items()):
            self.start(name, other._latest.pop(name) if task.job.active else task)

    def cancel_all(self) -> None:
        _cancel(self._latest)


def _cancel(tasks: dict[str, Task]) -> None:
    for task in tasks.values():
        task.job.cancel()

"""A few warm worker processes and a queue. A thread cannot stop a fit, so cancelling ends the process."""

import os
import pickle
import threading
from collections.abc import Callable, Hashable, Sequence
from typing import Any

from core.jobs.handle import Call, Handle, State
from core.jobs.turns import Turns


class Job:
    """A call of `function(*args, progress=…)` in a worker. Only its holder can see it."""

    def __init__(self, function: Callable[..., Any], args: tuple[Any, ...]) -> None:
        self.state: State = "queued"
        self.share, self.doing = 0.0, "Waiting for a free worker"
        self.result: Any = None
        self.pieces: list[Any] = []
        """What the function has published so far."""
        self.error = ""
        self._call: Call | None = (function, args)
        self._worker: Handle | None = None
        self._lock = threading.Lock()
        self._ended = threading.Event()

    @classmethod
    def ended(cls, state: State, result: Any, pieces: Sequence[Any] = ()) -> "Job":
        """One that ran earlier, such as before a restart."""
        job = cls(print, ())
        job.result, job.pieces = result, list(pieces)
        job._end(state)
        return job

    @property
    def ending(self) -> tuple[State, Any, list[Any]]:
        """The arguments of `ended`."""
        return self.state, self.result, [] if self.state == "done" else self.pieces

    @property
    def active(self) -> bool:
        return not self._ended.is_set()

    def wait(self, seconds: float | None = None) -> bool:
        """Whether the job has ended, after waiting for that at most so long."""
        return self._ended.wait(seconds)

    def cancel(self) -> None:
        with self._lock:
            if self.active and self._worker:
                self._worker.kill()
            self._end("cancelled")

    def _end(self, state: State) -> None:
        if self.active:
            self.state, self._call, self._worker = state, None, None
            self._ended.set()

    def _run_on(self, worker: Handle) -> None:
        with self._lock:
            if self._call is None:
                return
            call, self._worker, self.state, self.doing = self._call, worker, "running", "Starting"
        try:
            state, outcome = worker.run(call, self._report, self.pieces.append)
        except (pickle.PickleError, TypeError, AttributeError, MemoryError) as error:
            worker.kill()
            state, outcome = "failed", f"The work could not be handed to a worker ({type(error).__name__})."
        with self._lock:
            if self.active:
                self.result, self.error = (outcome, "") if state == "done" else (None, outcome)
                self._end(state)

    def _report(self, share: float, doing: str) -> None:
        self.share, self.doing = min(max(share, 0.0), 1.0), doing


class Runner:
    """Runs at most `workers` jobs at a time. Owners take turns, and each one's jobs run in the order they come."""

    def __init__(self, workers: int | None = None, warm: Sequence[str] = ()) -> None:
        cores = os.cpu_count() or 1
        count = workers or min(max(cores // 2, 2), 4)
        self._queue: Turns[Job] = Turns()
        self._warm, self._threads_each = warm, max(cores // count, 1)
        self._idle = [Handle(warm, self._threads_each) for _ in range(count)]
        self._choosing = threading.Lock()
        self._threads = [threading.Thread(target=self._serve, daemon=True) for _ in range(count)]
        for thread in self._threads:
            thread.start()

    def submit(self, function: Callable[..., Any], *args: Any, owner: Hashable = None) -> Job:
        job = Job(function, args)
        self._queue.put(owner, job)
        return job

    def close(self) -> None:
        """Ends the workers, after the jobs that are under way or waiting."""
        self._queue.close()
        for thread in self._threads:
            thread.join()
        for worker in self._idle:
            worker.close()

    def _serve(self) -> None:
        while (job := self._queue.get()) is not None:
            worker = self._living(self._free_for(job._call))
            job._run_on(worker)
            del job  # or this thread would keep a user's result for as long as it waits
            self._idle.append(self._living(worker))

    def _free_for(self, call: Call | None) -> Handle:
        """The one that has the call's table already, or else the one that has waited longest."""
        with self._choosing:
            worker = max(self._idle, key=lambda each: bool(call and each.has(call)))
            self._idle.remove(worker)
        return worker

    def _living(self, worker: Handle) -> Handle:
        if worker.alive:
            return worker
        worker.close()
        return Handle(self._warm, self._threads_each)

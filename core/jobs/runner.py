"""A few warm worker processes and a queue. A thread cannot stop a fit, so cancelling ends the process."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from core.jobs.processes import end_children, receive, send
from core.jobs.turns import Turns

State = Literal["queued", "running", "done", "failed", "cancelled"]

_ROOT = Path(__file__).resolve().parents[2]
_LOST = "The worker process ended before it finished, perhaps for lack of memory. Try again, or use fewer rows."


class Job:
    """A call of `function(*args, progress=…)` in a worker. Only its holder can see it."""

    def __init__(self, function: Callable[..., Any], args: tuple[Any, ...]) -> None:
        self.state: State = "queued"
        self.share, self.doing = 0.0, "Waiting for a free worker"
        self.result: Any = None
        self.pieces: list[Any] = []
        """What the function has published so far."""
        self.error = ""
        self._call: tuple[Callable[..., Any], tuple[Any, ...]] | None = (function, args)
        self._worker: _Worker | None = None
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

    def _run_on(self, worker: "_Worker") -> None:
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


class _Worker:
    def __init__(self, warm: Sequence[str], threads: int) -> None:
        caps = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), str(threads))
        path = os.pathsep.join(filter(None, [str(_ROOT), os.environ.get("PYTHONPATH")]))
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "core.jobs.worker", *warm],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**caps, **os.environ, "PYTHONPATH": path},
            start_new_session=True,  # Ctrl+C is for the server; the worker follows when its pipe closes
        )

    @property
    def alive(self) -> bool:
        return self.process.poll() is None

    def run(self, call: Any, report: Callable[[float, str], None], keep: Callable[[Any], None]) -> tuple[State, Any]:
        assert self.process.stdin and self.process.stdout
        with suppress(OSError):
            send(self.process.stdin, pickle.dumps(call, protocol=5))
            while (message := receive(self.process.stdout)) is not None:
                state, content = pickle.loads(message)
                if state == "progress":
                    report(*content)
                elif state == "piece":
                    keep(content)
                else:
                    return state, content
        self.kill()
        return "failed", _LOST

    def kill(self) -> None:
        if self.alive:
            end_children(self.process.pid, and_itself=True)
            self.process.wait()

    def close(self) -> None:
        self.kill()
        with suppress(OSError):
            self.process.__exit__(None, None, None)


class Runner:
    """Runs at most `workers` jobs at a time. Owners take turns, and each one's jobs run in the order they come."""

    def __init__(self, workers: int | None = None, warm: Sequence[str] = ()) -> None:
        cores = os.cpu_count() or 1
        count = workers or min(max(cores // 2, 2), 4)
        self._queue: Turns[Job] = Turns()
        self._warm, self._threads_each = warm, max(cores // count, 1)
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

    def _serve(self) -> None:
        worker = _Worker(self._warm, self._threads_each)
        while (job := self._queue.get()) is not None:
            worker = self._living(worker)
            job._run_on(worker)
            del job  # or this thread would keep a user's result for as long as it waits
            worker = self._living(worker)
        worker.close()

    def _living(self, worker: _Worker) -> _Worker:
        if worker.alive:
            return worker
        worker.close()
        return _Worker(self._warm, self._threads_each)

"""The server's end of one worker process."""

import os
import pickle
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from core.jobs.processes import KEEP, end_children, receive, send

State = Literal["queued", "running", "done", "failed", "cancelled"]
Call = tuple[Callable[..., Any], tuple[Any, ...]]

_ROOT = Path(__file__).resolve().parents[2]
_LOST = "The worker process ended before it finished, perhaps for lack of memory. Try again, or use fewer rows."


class Handle:
    """The worker keeps a call's first argument, which is the table, until another comes or the server drops its own."""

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
        self._kept: weakref.ref[Any] | None = None
        self._sending = threading.RLock()

    @property
    def alive(self) -> bool:
        return self.process.poll() is None

    def has(self, call: Call) -> bool:
        kept = self._kept and self._kept()
        return kept is not None and bool(call[1]) and call[1][0] is kept

    def run(self, call: Call, report: Callable[[float, str], None], keep: Callable[[Any], None]) -> tuple[State, Any]:
        assert self.process.stdout
        with suppress(OSError):
            self._send(call)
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

    def _send(self, call: Call) -> None:
        assert self.process.stdin
        function, args = call
        with self._sending:
            if not self.has(call):
                self._kept = None
                with suppress(IndexError, TypeError):  # a plain value, such as a number, goes with the call
                    self._kept = weakref.ref(args[0], self._drop)
                send(self.process.stdin, pickle.dumps(args[: bool(self._kept)], protocol=5), KEEP)
            send(self.process.stdin, pickle.dumps((function, args[bool(self._kept) :]), protocol=5))

    def _drop(self, gone: "weakref.ref[Any]") -> None:
        with self._sending, suppress(OSError, ValueError):
            if self._kept is gone and self.process.stdin:
                self._kept = None
                send(self.process.stdin, pickle.dumps(()), KEEP)

    def kill(self) -> None:
        if self.alive:
            end_children(self.process.pid, and_itself=True)
            self.process.wait()

    def close(self) -> None:
        self.kill()
        with suppress(OSError):
            self.process.__exit__(None, None, None)

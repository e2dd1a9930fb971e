"""The server's end of one worker process."""

import os
import pickle
import threading
import weakref
from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import wait
from typing import Any, Literal

from joblib.externals.loky.backend import get_context

from core.jobs.processes import end_children
from core.jobs.worker import FORGET, Order, serve

State = Literal["queued", "running", "done", "failed", "cancelled"]
Call = tuple[Callable[..., Any], tuple[Any, ...]]

_CAPS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_LOST = "The worker process ended before it finished, perhaps for lack of memory. Try again, or use fewer rows."


class Handle:
    """The worker keeps a call's first argument, which is the table, until another comes or the server drops its own."""

    def __init__(self, warm: Sequence[str], threads: int) -> None:
        # loky's tracker frees what cancelled jobs leave behind, and would report that as a leak when the server ends.
        os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")
        self._line, theirs = Pipe()
        # Unlike the standard library's, loky's process does not run `__main__` again, which Streamlit has replaced.
        self._process = get_context("loky").Process(
            target=serve,
            args=(theirs, os.getpid(), warm),
            daemon=True,
            env={"PYTHONSAFEPATH": "1"} | {name: os.environ.get(name, str(threads)) for name in _CAPS},
        )
        with theirs:
            self._process.start()
        self._ready = False
        self._kept: weakref.ref[Any] | None = None
        self._sending = threading.RLock()

    @property
    def alive(self) -> bool:
        return not wait([self._process.sentinel], timeout=0)

    def has(self, call: Call) -> bool:
        kept = self._kept and self._kept()
        return kept is not None and bool(call[1]) and call[1][0] is kept

    def run(self, call: Call, report: Callable[[float, str], None], keep: Callable[[Any], None]) -> tuple[State, Any]:
        try:
            if not self._ready:  # on Windows, writing to a worker that has died while starting would block for ever
                self._receive()
                self._ready = True
            self._send(call)
            while True:
                kind, content = self._receive()
                if kind == "progress":
                    report(*content)
                elif kind == "piece":
                    keep(content)
                else:
                    return kind, content
        except (EOFError, OSError):
            self.kill()
            return "failed", _LOST

    def _receive(self) -> Any:
        if self._line not in wait([self._line, self._process.sentinel]):
            raise EOFError
        return pickle.loads(self._line.recv_bytes())

    def _send(self, call: Call) -> None:
        function, args = call
        with self._sending:
            if self.has(call):
                order = Order(function, args[1:])
            else:
                self._forget(self._kept)
                try:
                    self._kept = weakref.ref(args[0], self._forget)
                    order = Order(function, args[1:], table=args[0])
                except (IndexError, TypeError):  # a plain value, such as a number, is not kept
                    order = Order(function, args)
            self._line.send_bytes(pickle.dumps(order, protocol=5))

    def _forget(self, table: "weakref.ref[Any] | None") -> None:
        with self._sending, suppress(OSError):
            if table is not None and table is self._kept:
                self._kept = None
                self._line.send_bytes(FORGET)

    def kill(self) -> None:
        if self.alive:
            end_children(self._process.pid, and_itself=True)
        self._process.join()

    def close(self) -> None:
        self.kill()
        with self._sending:
            self._line.close()

"""Work of a second or two that no page should wait for, and that needs no progress bar."""

import traceback
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from threading import Lock
from typing import Any, TypeVar

import streamlit as st

from core.errors import FoldwiseError, minding_memory

T = TypeVar("T")

MOST_KEPT = 16
_TURN = 0.05


class Background:
    """One thread. It does each piece of work once, and passes over what has been overtaken before its turn."""

    def __init__(self) -> None:
        self._thread, self._lock = ThreadPoolExecutor(1), Lock()
        self._futures: OrderedDict[Hashable, Future[tuple[Any, str | None]]] = OrderedDict()

    def started(self, key: Hashable, compute: Callable[[], object]) -> Future[tuple[Any, str | None]]:
        with self._lock:
            for other in [other for other, future in self._futures.items() if other != key and future.cancel()]:
                del self._futures[other]
            if key not in self._futures:
                self._futures[key] = self._thread.submit(_attempt, compute)
            self._futures.move_to_end(key)
            while len(self._futures) > MOST_KEPT:
                self._futures.popitem(last=False)
            return self._futures[key]

    def has_ended(self, key: Hashable, compute: Callable[[], object]) -> bool:
        """After one short turn of waiting. The next click stops the waiting run, and the work goes on."""
        st.session_state.get("session")  # where Streamlit stops a run that has been overtaken
        wait([future := self.started(key, compute)], _TURN)
        return future.done() and not future.cancelled()

    def result(self, key: Hashable, compute: Callable[[], T]) -> T:
        while not self.has_ended(key, compute):
            pass
        found, problem = self.started(key, compute).result()
        if problem is not None:
            raise FoldwiseError(problem)
        return found


def _attempt(compute: Callable[[], object]) -> tuple[Any, str | None]:
    """A failure is kept as words, since an exception would hold on to the table."""
    try:
        with minding_memory():
            return compute(), None
    except FoldwiseError as error:
        return None, str(error)
    except Exception as error:
        traceback.print_exc()
        return None, f"The work failed unexpectedly ({type(error).__name__}). The server's log has the details."

"""A queue in which owners take turns, so that one session's many jobs do not keep another's one waiting."""

import threading
from collections import deque
from collections.abc import Hashable
from typing import Generic, TypeVar

T = TypeVar("T")


class Turns(Generic[T]):
    def __init__(self) -> None:
        self._waiting: dict[Hashable, deque[T]] = {}
        self._changed, self._closed = threading.Condition(), False

    def put(self, owner: Hashable, item: T) -> None:
        with self._changed:
            self._waiting.setdefault(owner, deque()).append(item)
            self._changed.notify()

    def get(self) -> T | None:
        """Waits for an item. None once the queue is closed and empty."""
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._closed)
            if not self._waiting:
                return None
            items = self._waiting.pop(owner := next(iter(self._waiting)))
            if len(items) > 1:
                self._waiting[owner] = items
            return items.popleft()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

"""Workers that take one call at a time, any of which can be given up: this machine's cores, or a Dask cluster."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any, Protocol, Self

from core.jobs.cluster import Cluster, scheduler_address
from core.jobs.pool import cores
from core.jobs.runner import Runner


class Errand(Protocol):
    @property
    def active(self) -> bool: ...

    @property
    def error(self) -> str:
        """Once it has ended: why there is no result, or nothing."""

    @property
    def result(self) -> Any: ...

    def cancel(self) -> None: ...


class Crew:
    """Calls `function(shared, item)`. Each worker gets `shared` once."""

    def __init__(self, shared: Any, most: int, warm: Sequence[str] = ()) -> None:
        """`most` is how many workers this machine has the memory for."""
        self._shared, self._warm, self._stack = shared, warm, ExitStack()
        self.size = min(cores(), most)

    def __enter__(self) -> Self:
        self._workers: Cluster | Runner
        if address := scheduler_address():
            self._workers = self._stack.enter_context(Cluster(address, self._shared))
            self.size = self._workers.threads
        else:
            self._workers = Runner(self.size, self._warm)
            self._stack.callback(self._workers.close)
        return self

    def __exit__(self, *error: object) -> None:
        self._stack.close()

    def submit(self, function: Callable[..., Any], item: Any) -> Errand:
        if isinstance(self._workers, Cluster):
            return self._workers.submit(function, item)
        job = self._workers.submit(function, self._shared, item)
        self._stack.callback(job.cancel)
        return job

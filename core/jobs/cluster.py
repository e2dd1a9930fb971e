"""A Dask cluster, if the operator names a scheduler."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from importlib.util import find_spec
from typing import Any, Self, TypeVar

from core.errors import FoldwiseError, first_line
from core.phrases import quoted

T = TypeVar("T")
VARIABLE = "FOLDWISE_SCHEDULER"
_PATIENCE = 4


def scheduler_address() -> str | None:
    return os.environ.get(VARIABLE) or None


def need_dask() -> None:
    if find_spec("distributed") is None:
        raise FoldwiseError('A cluster needs Dask. Install it from the clone with: pip install ".[dask]"')


class Cluster:
    def __init__(self, address: str, shared: Any) -> None:
        self._address, self._shared = address, shared

    def __enter__(self) -> Self:
        need_dask()
        from distributed import Client

        try:
            self._client = Client(self._address, timeout=_PATIENCE, set_as_default=False)
        except (OSError, ValueError) as error:
            raise self._error("does not answer. Start it, mend the address, or run without one.") from error
        try:
            self._client.wait_for_workers(1, timeout=_PATIENCE)
            self._client.submit(_has_foldwise, pure=False).result()
            # Every worker holds a copy, so that losing one loses no data.
            (self._shared,) = self._client.scatter([_Box(self._shared)], broadcast=True, hash=False)
        except Exception as error:  # Dask's errors have no common class
            self._client.close()
            raise self._error(
                f"cannot take the work ({first_line(error)}). Use `foldwise scheduler` and `foldwise worker`."
            ) from error
        return self

    def __exit__(self, *error: object) -> None:
        self._client.close()

    @property
    def threads(self) -> int:
        return sum(self._client.nthreads().values())

    def submit(self, function: Callable[[Any, Any], Any], item: Any) -> "_Submitted":
        return _Submitted(self._client.submit(_unboxed, function, self._shared, _Box(item), pure=False))

    def map(self, function: Callable[[Any, Any], T], items: Sequence[Any]) -> Iterator[tuple[int, T]]:
        from distributed import KilledWorker, as_completed

        futures = {
            self._client.submit(_unboxed, function, self._shared, _Box(item), pure=False, priority=-position): position
            for position, item in enumerate(items)
        }
        try:
            for future in as_completed(futures, loop=self._client.loop):
                yield futures.pop(future), future.result()
        except (KilledWorker, CancelledError, OSError) as error:
            raise self._error(f"lost the work ({first_line(error)}). Check its workers, and try again.") from error
        finally:
            if futures and self._client.status == "running":
                self._client.cancel(list(futures))

    def _error(self, problem: str) -> FoldwiseError:
        return FoldwiseError(f"The Dask scheduler at {quoted(self._address)} {problem}")


class _Submitted:
    """A call that has started goes on to its end when it is cancelled, but no one waits for it."""

    def __init__(self, future: Any) -> None:
        self._future = future

    @property
    def active(self) -> bool:
        return not self._future.done()

    @property
    def error(self) -> str:
        if self._future.status == "finished":
            return ""
        why = first_line(self._future.exception()) if self._future.status == "error" else self._future.status
        return f"The cluster lost it ({why})."

    @property
    def result(self) -> Any:
        return self._future.result()

    def cancel(self) -> None:
        self._future.cancel()


class _Box:
    """Keeps Dask from looking inside, where it would take tuples for tasks and rebuild dataclasses."""

    def __init__(self, content: Any) -> None:
        self.content = content


def _unboxed(function: Callable[[Any, Any], T], shared: _Box, item: _Box) -> T:
    return function(shared.content, item.content)


def _has_foldwise() -> None:
    """A cluster that cannot import this module fails here, before any data is sent."""

"""Running many fits at once: here, on this machine's other cores, or on a Dask cluster."""

import os
import time
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from typing import Any, Self, TypeVar

from core.errors import FoldwiseError
from core.jobs.cluster import Cluster, scheduler_address
from core.jobs.processes import end_with

T = TypeVar("T")
WORTH_STARTING = 5.0
"""The seconds of work ahead that pay for starting other processes, each of which imports scikit-learn."""


class Pool:
    """Calls `function(shared, item)` for many items. A cluster gets `shared` once, however often `map` is called."""

    def __init__(self, shared: Any, heavy: bool = False) -> None:
        """Unless the work is known to be `heavy`, it starts in this process, and spreads once it proves slow."""
        self._shared, self._heavy, self._spent = shared, heavy, 0.0
        self._cluster: Cluster | None = None
        self._stack = ExitStack()

    def __enter__(self) -> Self:
        if address := scheduler_address():
            self._cluster = self._stack.enter_context(Cluster(address, self._shared))
        return self

    def __exit__(self, *error: object) -> None:
        self._stack.close()

    def map(
        self, function: Callable[[Any, Any], T], items: Sequence[Any], meanwhile: Callable[[], object] | None = None
    ) -> Generator[tuple[int, T]]:
        """Each item's position and result, as they finish. Closing the iterator drops the rest.

        If the work goes to other cores, this process does `meanwhile` in place of waiting.
        """
        if self._cluster:
            yield from self._cluster.map(function, items)
            return
        done, before = 0, self._spent
        while done < len(items) and not (self._heavy and min(cores(), len(items) - done) > 1):
            start = time.perf_counter()
            result = function(self._shared, items[done])
            self._spent += time.perf_counter() - start
            yield done, result
            done += 1
            ahead = (self._spent - before) / done * (len(items) - done)
            self._heavy |= max(ahead, self._spent / 2) > WORTH_STARTING
        if done < len(items):
            yield from _on_cores(function, self._shared, list(enumerate(items))[done:], meanwhile)


def cores() -> int:
    """What joblib may use, which `LOKY_MAX_CPU_COUNT` caps."""
    from joblib import cpu_count

    return cpu_count()


def _on_cores(
    function: Callable[[Any, Any], T], shared: Any, items: list[tuple[int, Any]], meanwhile: Callable[[], object] | None
) -> Iterator[tuple[int, T]]:
    from concurrent.futures.process import BrokenProcessPool

    from joblib import Parallel, delayed
    from threadpoolctl import threadpool_limits

    parallel = Parallel(
        cores(),
        return_as="generator_unordered",
        batch_size=1,
        max_nbytes=None,  # no memory maps: a cancelled job would leave a user's rows behind in a temporary file
        initializer=end_with,
        initargs=(os.getpid(),),
    )
    calls = (delayed(_numbered)(position, function, shared, item) for position, item in items)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*adjusting the input task iterator")  # said of work dropped on purpose
            with closing(parallel(calls)) as results:
                if meanwhile:
                    with threadpool_limits(1):
                        meanwhile()
                yield from results
    except BrokenProcessPool as error:
        raise FoldwiseError(
            "A process ended in the middle of a fit, perhaps for lack of memory. Use fewer rows or a lighter model."
        ) from error


def _numbered(position: int, function: Callable[[Any, Any], T], shared: Any, item: Any) -> tuple[int, T]:
    return position, function(shared, item)

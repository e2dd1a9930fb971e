"""Working on long columns side by side. NumPy and pyarrow let go of the interpreter's lock while they do."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import pyarrow as pa

A = TypeVar("A")
T = TypeVar("T")
LONG = 50_000


def for_each_column(function: Callable[[A], T], columns: Iterable[A], rows: int) -> list[T]:
    """Short columns are mostly Python's own work, which threads would only slow."""
    if rows < LONG:
        return list(map(function, columns))
    with ThreadPoolExecutor(pa.cpu_count()) as threads:
        return list(threads.map(function, columns))

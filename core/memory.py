"""How much memory there is, for refusing work before it starts."""

import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

from core.errors import TooLarge
from core.phrases import in_bytes

MOST_CROSSED = 10_000


@cache
def memory() -> int:
    """The machine's, or less under a container's or the shell's cap. Not what is free, which differs between tries."""
    caps = [psutil.virtual_memory().total]
    if sys.platform == "linux":
        caps.append(psutil.Process().rlimit(psutil.RLIMIT_AS)[0])
        with suppress(OSError, ValueError):
            caps.append(int(Path("/sys/fs/cgroup/memory.max").read_bytes()))
    return min(cap for cap in caps if cap > 0)


def check_room(size: float, what: str, way_out: str, copies: float = 4) -> None:
    """Fitting makes copies, so by default a quarter of the memory is the most."""
    if size * copies > memory():
        raise TooLarge(
            f"{what} would take {in_bytes(size)} of memory, and the limit on this machine is "
            f"{in_bytes(memory() / copies)}. {way_out}"
        )


def check_crossed(columns: int, way_out: str) -> None:
    """For work that solves a matrix of every column against every other. Its time grows with the cube."""
    if columns > MOST_CROSSED:
        raise TooLarge(
            f"it would solve a matrix of {columns:,} × {columns:,}, and the limit is {MOST_CROSSED:,} each way. "
            f"{way_out}"
        )
    check_room(columns**2 * 8, f"its matrix of {columns:,} × {columns:,}", way_out)

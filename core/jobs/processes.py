"""What both ends of a worker's pipe need."""

from contextlib import suppress
from typing import IO

import psutil

KEEP = b"keep"
"""Starts a message that holds no call, but the arguments to put first in the calls that follow."""


def send(pipe: IO[bytes], message: bytes, start: bytes = b"") -> None:
    pipe.write((len(start) + len(message)).to_bytes(8, "big") + start)
    pipe.write(message)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes | None:
    """None once the other end has gone."""
    header = pipe.read(8)
    size = int.from_bytes(header, "big")
    message = pipe.read(size)
    return message if len(header) == 8 and len(message) == size else None


def end_children(pid: int, and_itself: bool = False) -> None:
    """The process itself goes first, or it would report its children's deaths."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        for child in [*[process] * and_itself, *process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                child.kill()

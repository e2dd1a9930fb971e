"""What both ends of a worker's pipe need."""

from contextlib import suppress
from typing import IO

import psutil


def send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(8, "big"))
    pipe.write(message)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes | None:
    """None once the other end has gone."""
    header = pipe.read(8)
    size = int.from_bytes(header, "big")
    message = pipe.read(size)
    return message if len(header) == 8 and len(message) == size else None


def end_children(pid: int) -> None:
    with suppress(psutil.NoSuchProcess):
        for child in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                child.kill()

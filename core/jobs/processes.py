"""Ending processes together."""

import os
import signal
import threading
from contextlib import suppress

import psutil


def end_with(parent: int) -> None:
    """From now on this process ends when `parent` does, however that ends, and leaves Ctrl+C to it."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            psutil.Process(parent).wait()
        end_children(os.getpid())
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def end_children(pid: int, and_itself: bool = False) -> None:
    """The process itself goes first, or it would report its children's deaths."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        family = process.children(recursive=True)
        for member in [process, *family] if and_itself else family:
            with suppress(psutil.NoSuchProcess):
                member.kill()

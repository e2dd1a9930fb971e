"""Functions for the workers to run."""

import os
import subprocess
import sys
import time

from core.errors import FoldwiseError
from core.jobs import pool
from core.progress import publish


def add(a, b, progress):
    print("a library may print")
    return a + b, os.getpid()


def endless(progress):
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
    publish(progress, "a piece")
    progress(0.5, f"{os.getpid()} {child.pid}")
    time.sleep(600)


def on_other_cores(progress):
    """Names itself and a process of joblib's, and never ends."""
    pool.cores = lambda: 2
    for _, pid in pool.Pool(None, heavy=True).map(_pid_after, [0, 600]):
        progress(0.5, f"{os.getpid()} {pid}")


def _pid_after(shared, seconds):
    time.sleep(seconds)
    return os.getpid()


def mistaken(progress):
    raise FoldwiseError("Step 2 cannot apply.")


def crash(progress):
    os._exit(9)


class Table:
    """Counts how often it is pickled, and leaves a file behind when its copy is freed."""

    def __init__(self, mark):
        self.mark, self.home, self.copies = mark, os.getpid(), 0

    def __getstate__(self):
        self.copies += 1
        return self.__dict__

    def __del__(self):
        if os.getpid() != self.home:
            self.mark.touch()


def name_of(table, progress):
    return table.mark.name

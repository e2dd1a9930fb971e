"""Functions for the workers to run."""

import os
import subprocess
import sys
import time

from core.errors import FoldwiseError


def add(a, b, progress):
    print("a library may print")
    return a + b, os.getpid()


def endless(progress):
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
    progress(0.5, f"{os.getpid()} {child.pid}")
    time.sleep(600)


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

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

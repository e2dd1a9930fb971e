"""Running the command line in a child process that can take neither the machine's memory nor for ever."""

import contextlib
import io
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

CAP = 4 * 1024**3
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MALLOC_ARENA_MAX", "LOKY_MAX_CPU_COUNT"], "1")
"""Each thread reserves address space, which the cap counts."""


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def refusal(self):
        assert self.code == 2 and len(self.err.splitlines()) == 1, self
        return self.err

    @property
    def inspected(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


def capped(commands):
    """The outcome of each of some named commands. All run in one child, to save its start."""
    done = subprocess.run(
        [sys.executable, "-P", __file__],
        input=json.dumps({name: list(map(str, command)) for name, command in commands.items()}),
        env=os.environ | _ONE_THREAD | {"PYTHONPATH": str(Path(__file__).parents[1])},
        capture_output=True,
        encoding="utf-8",
        timeout=600,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return {name: Outcome(*outcome) for name, outcome in json.loads(done.stdout).items()}


def _run(command):
    from foldwise.cli import main

    with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.redirect_stderr(io.StringIO()) as err:
        return main(command), out.getvalue(), err.getvalue()


if __name__ == "__main__":
    with contextlib.suppress(ImportError, ValueError):  # Windows has no such cap, and macOS refuses it
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP))
    json.dump({name: _run(command) for name, command in json.load(sys.stdin).items()}, sys.stdout)

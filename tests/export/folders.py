"""A small table, its bundles, and the command line at work on them in the present folder."""

import errno
import os
from functools import cache
from pathlib import Path

from core.export.deliver import deliver
from core.export.output.destination import Destination
from foldwise.cli import main
from tests.support import prepared, read, recipe

ROWS = "x,kind,y\n" + "".join(f"{n},{'ab'[n % 2]},{2 * n}.5\n" for n in range(30))
NEW = "x,kind\n4,a\n7,b\n"
RECIPE = recipe(target="y", cv={"folds": 2}).to_json()
FIT = "fit rows.csv --recipe r.json --no-verify --out"


def furnish():
    for name, text in {"rows.csv": ROWS, "new.csv": NEW, "r.json": RECIPE}.items():
        Path(name).write_bytes(text.encode())


@cache
def files_of(model):
    """A whole bundle, with a short report in place of the large one."""
    files = deliver(*prepared(read(ROWS), target="y", cv={"folds": 2}, model={"kind": model})).bundle.files
    return files | {"report.html": f"<p>{model}</p>\n".encode()}


def put(model, folder="b", **more):
    Destination(Path(folder)).write(files_of(model) | more)


def run(line):
    return main(line.split())


def refusal(line, capsys):
    """The one line that the command ends with, having changed no file."""
    before = snapshot()
    capsys.readouterr()
    assert run(line) == 2
    (said,) = capsys.readouterr().err.splitlines()
    assert snapshot() == before
    return said


def snapshot(folder="."):
    """Hidden files and empty folders too."""
    return {
        path.relative_to(folder).as_posix(): path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")
    }


def failing(code):
    def fail(*arguments, **keywords):
        raise OSError(code, os.strerror(code))

    return fail


DISKS = {"full": ("fsync", errno.ENOSPC), "read-only": ("open", errno.EROFS)}


def break_disk(monkeypatch, how):
    """Returns the system's words for it."""
    call, code = DISKS[how]
    fail, real = failing(code), Path.open
    if call == "fsync":
        monkeypatch.setattr(os, "fsync", fail)
    else:
        monkeypatch.setattr(
            Path, "open", lambda path, mode="r", *a, **k: (real if "r" in mode else fail)(path, mode, *a, **k)
        )
    return os.strerror(code)

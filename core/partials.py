"""The hidden files in which output grows until it is whole. Their names tell which process writes them."""

import os
import re
import secrets
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path
from typing import BinaryIO

import psutil

from core.errors import FoldwiseError, first_line
from core.phrases import quoted

_PARTIAL = re.compile(r"\.(?P<name>.+)\.(?:(?P<process>\d+)-)?[0-9a-f]{8}\.partial")
_CLOCK_SLACK = 3
"""Seconds. A process's start and a file's time are each rounded."""


def partial_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.{os.getpid()}-{secrets.token_hex(4)}.partial")


def partials_in(folder: Path, names: Collection[str]) -> list[Path]:
    """Those that were begun for files of these names."""
    try:
        return [
            path for path in folder.iterdir() if (found := _PARTIAL.fullmatch(path.name)) and found["name"] in names
        ]
    except OSError:
        return []


def abandoned(partial: Path) -> bool:
    """Whether its process has ended. A process that is younger than the file has only inherited the number."""
    found = _PARTIAL.fullmatch(partial.name)
    if not found or not found["process"]:
        return True
    try:
        process, written = psutil.Process(int(found["process"])), partial.stat().st_mtime
        return bool(process.status() == psutil.STATUS_ZOMBIE or process.create_time() > written + _CLOCK_SLACK)
    except (psutil.AccessDenied, OSError):
        return False
    except psutil.NoSuchProcess:
        return True


def clear_abandoned(folder: Path, names: Collection[str]) -> None:
    for path in filter(abandoned, partials_in(folder, names)):
        with suppress(OSError):
            path.unlink()


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turns the system's refusal into a message."""
    try:
        yield
    except OSError as error:
        raise FoldwiseError(
            f"Cannot write {quoted(path, most=200)}: {error.strerror or first_line(error)}. Choose another place."
        ) from error


@contextmanager
def making(folder: Path) -> Iterator[None]:
    """Makes the folder and its parents, and afterwards takes back those that have stayed empty."""
    missing = list(takewhile(lambda each: not os.path.lexists(each), [folder, *folder.parents]))
    try:
        with suppress(FileExistsError):  # a file is in the way, which the first write says more clearly
            folder.mkdir(parents=True, exist_ok=True)
        yield
    finally:
        for each in missing:
            with suppress(OSError):
                each.rmdir()


def check_writable(folder: Path, name: str) -> None:
    """Tries it, since permissions tell nothing of a full or read-only disk. It leaves no trace."""
    trial = partial_of(folder / name)
    with writing(folder), making(folder):
        try:
            write_synced(trial, b"\n")
        finally:
            trial.unlink(missing_ok=True)


def write_synced(path: Path, data: bytes) -> None:
    with path.open("xb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def write_atomically(path: Path, data: bytes, private: bool = False) -> None:
    with atomically(path, private) as file:
        file.write(data)


@contextmanager
def atomically(path: Path, private: bool = False) -> Iterator[BinaryIO]:
    """A file that takes its name only once it is whole and on the disk. A `private` one is for its owner alone."""
    partial = partial_of(path)
    with writing(path):
        with suppress(FileExistsError):  # a file is in the way, which the next line says more clearly
            path.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.touch(0o600 if private else 0o666, exist_ok=False)
            with partial.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)

"""Writing files: whole or not at all, and CSV that a spreadsheet will not run."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import pandas as pd

from core.errors import FoldwiseError
from core.phrases import quoted

_FORMULA = r"[=+\-@\t\r]"
_HARMLESS = r"[-+]?[$€£¥]?[\d.,]*(?:[eE][-+]?\d+)?\s?[%€]?|-inf|--"


def write_atomically(path: Path, data: bytes, private: bool = False) -> None:
    with atomically(path, private) as file:
        file.write(data)


@contextmanager
def atomically(path: Path, private: bool = False) -> Iterator[BinaryIO]:
    """A file that takes its name only once it is whole and on the disk. A `private` one is for its owner alone."""
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
    try:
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
    except OSError as error:
        raise FoldwiseError(
            f"Cannot write {quoted(path, most=200)}: {error.strerror}. Choose another place."
        ) from error


def to_csv(frame: pd.DataFrame, header: bool = True) -> bytes:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe. Negative numbers stay numbers."""
    safe = frame.apply(lambda column: column if column.dtype.kind in "fiubM" else _defused(column))
    safe.columns = _defused(pd.Series(frame.columns))
    return safe.to_csv(index=False, header=header, lineterminator="\n").encode()


def _defused(column: pd.Series) -> pd.Series:
    text = column.astype("str")
    return text.mask(text.str.match(_FORMULA) & ~text.str.fullmatch(_HARMLESS), "'" + text)

"""Writing files: whole or not at all, and CSV that a spreadsheet will not run."""

import os
from pathlib import Path

import pandas as pd

from core.errors import FoldwiseError
from core.phrases import quoted

_FORMULA = r"[=+\-@\t\r]"
_HARMLESS = r"[-+]?[$€£¥]?[\d.,]*(?:[eE][-+]?\d+)?\s?[%€]?|-inf|--"


def write_atomically(path: Path, data: bytes) -> None:
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_bytes(data)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise FoldwiseError(
            f"Cannot write {quoted(path, most=200)}: {error.strerror}. Choose another place."
        ) from error


def to_csv(frame: pd.DataFrame) -> bytes:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe. Negative numbers stay numbers."""
    safe = frame.apply(lambda column: column if column.dtype.kind in "fiubM" else _defused(column))
    safe.columns = _defused(pd.Series(frame.columns))
    return safe.to_csv(index=False, lineterminator="\n").encode()


def _defused(column: pd.Series) -> pd.Series:
    text = column.astype("str")
    return text.mask(text.str.match(_FORMULA) & ~text.str.fullmatch(_HARMLESS), "'" + text)

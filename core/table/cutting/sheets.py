"""Running `sheet_reader` under a limit on its memory, and saying why it failed."""

import io
import re
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from core.errors import FoldwiseError, TooLarge
from core.memory import memory
from core.phrases import in_bytes
from core.table.archives import ZIP, opened, workbook_size
from core.table.cutting import sheet_reader
from core.table.cutting.confined import FREE_MEMORY, cause_in, confined
from core.table.limits import check_unpacked

MEMORY_PER_BYTE = 20
_ENCRYPTED_PARTS = ("EncryptedPackage".encode("utf-16-le"), b"encrypted-package")
_SUFFIXES = {"xl/workbook.xml": ".xlsx", "xl/workbook.bin": ".xlsb"}


@dataclass(frozen=True)
class Sheet:
    """Its rows and columns that hold a value."""

    sheets: list[str]
    """The names of all in the workbook."""
    visible: list[str] = field(default_factory=list)
    name: str | None = None
    """None if the workbook has no such sheet."""
    lines: list[int] = field(default_factory=list)
    columns: dict[int, list[object]] = field(default_factory=dict)
    """By their positions."""
    ends: tuple[int, int] = (0, 0)
    """How many rows and columns it has, with the empty ones."""
    percent: set[int] = field(default_factory=set)
    """The columns that show most of their numbers as percentages."""
    merged: list[tuple[int, int, int]] = field(default_factory=list)
    """The column, and the first and last line, of each cell that is merged over several rows."""


def read_sheet(data: bytes, packed: int, among: list[str] | None = None, names_only: bool = False) -> Sheet:
    """The first of these sheets, or of all, that has more than two rows. Failing that, the longest."""
    check_unpacked(size := workbook_size(data), packed)
    most = min(FREE_MEMORY + MEMORY_PER_BYTE * size, memory() * 3 // 4)
    found = confined(sheet_reader, most, data, among, names_only)
    if isinstance(found, str) and "Cannot detect file format" in found:
        # calamine tries each format on bytes, and tells what is wrong only if a file's name gives the format.
        with TemporaryDirectory() as folder:
            (path := Path(folder, "book" + _suffix(data))).write_bytes(data)
            found = confined(sheet_reader, most, str(path), among, names_only)
    if isinstance(found, dict):
        return Sheet(**found)
    if re.search("memory allocation of|capacity overflow|MemoryError|limit exceeded", found):
        raise _too_large(most)
    if "PasswordError" in found or any(name in data for name in _ENCRYPTED_PARTS):
        raise FoldwiseError("The workbook is encrypted, and Foldwise takes no password. Save it again without one.")
    raise FoldwiseError(f"The workbook cannot be read ({cause_in(found)}). Save it again, as .xlsx or CSV.")


def _too_large(most: int) -> TooLarge:
    return TooLarge(
        f"Reading the workbook takes more than {in_bytes(most)} of memory, which is the limit for one of its size. "
        "Delete any cells far from the table and any long text that many cells repeat, or save the table as CSV."
    )


def _suffix(data: bytes) -> str:
    if not data.startswith(ZIP):
        return ".xls"
    return next((_SUFFIXES[name] for name in opened(io.BytesIO(data)).namelist() if name in _SUFFIXES), ".ods")

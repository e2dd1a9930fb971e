"""Running `sheet_reader` under a limit on its memory, and saying why it failed."""

import io
import pickle
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from core.errors import FoldwiseError, TooLarge
from core.memory import memory
from core.phrases import in_bytes, shortened
from core.table.archives import ZIP, opened, workbook_size
from core.table.cutting import sheet_reader
from core.table.limits import check_unpacked

FREE_MEMORY, MEMORY_PER_BYTE = 1024**3, 20
_ENCRYPTED_PARTS = ("EncryptedPackage".encode("utf-16-le"), b"encrypted-package")
_SUFFIXES = {"xl/workbook.xml": ".xlsx", "xl/workbook.bin": ".xlsb"}


@dataclass(frozen=True)
class Sheet:
    """Its rows and columns that hold a value."""

    sheets: list[str]
    """The names of all in the workbook."""
    name: str | None = None
    """None if the workbook has no such sheet."""
    lines: list[int] = field(default_factory=list)
    columns: dict[int, list[object]] = field(default_factory=dict)
    """By their positions."""
    ends: tuple[int, int] = (0, 0)
    """How many rows and columns it has, with the empty ones."""
    percent: list[int] = field(default_factory=list)
    """The columns that show most of their numbers as percentages."""


def read_sheet(data: bytes, packed: int, name: str | None = None, names_only: bool = False) -> Sheet:
    check_unpacked(size := workbook_size(data), packed)
    most = min(FREE_MEMORY + MEMORY_PER_BYTE * size, memory() * 3 // 4)
    found = _run(most, data, name, names_only)
    if isinstance(found, str) and "Cannot detect file format" in found:
        # calamine tries each format on bytes, and tells what is wrong only if a file's name gives the format.
        with TemporaryDirectory() as folder:
            (path := Path(folder, "book" + _suffix(data))).write_bytes(data)
            found = _run(most, str(path), name, names_only)
    if isinstance(found, Sheet):
        return found
    if re.search("memory allocation of|capacity overflow|MemoryError|limit exceeded", found):
        raise _too_large(most)
    if "PasswordError" in found or any(name in data for name in _ENCRYPTED_PARTS):
        raise FoldwiseError("The workbook is encrypted, and Foldwise takes no password. Save it again without one.")
    said = (found.strip() or "its reader was ended").splitlines()[-1].split(": ", 1)[-1]
    raise FoldwiseError(f"The workbook cannot be read ({shortened(said, 300)}). Save it again, as .xlsx or CSV.")


def _run(most: int, *arguments: object) -> Sheet | str:
    """The sheet, or what the reader said as it failed."""
    command, pipe = [sys.executable, "-P", sheet_reader.__file__], subprocess.PIPE
    with psutil.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe) as child, ThreadPoolExecutor(1) as beside:
        answer = beside.submit(child.communicate, pickle.dumps(arguments))
        try:
            while wait([answer], timeout=0.03).not_done:
                if _memory_of(child) > most:
                    raise _too_large(most)
        finally:
            for process in _family(child) if not answer.done() else ():
                with suppress(psutil.Error):
                    process.kill()
    output, complaint = answer.result()
    return complaint.decode(errors="replace") if child.returncode else Sheet(**pickle.loads(output))


def _family(child: psutil.Process) -> list[psutil.Process]:
    """On Windows, a virtual environment's Python only starts the real one."""
    with suppress(psutil.Error):
        return [child, *(child.children() if psutil.WINDOWS else ())]
    return []


def _memory_of(child: psutil.Process) -> int:
    with suppress(psutil.Error):
        return sum(process.memory_info().rss for process in _family(child))
    return 0


def _too_large(most: int) -> TooLarge:
    return TooLarge(
        f"Reading the workbook takes more than {in_bytes(most)} of memory, which is the limit for one of its size. "
        "Delete any cells far from the table and any long text that many cells repeat, or save the table as CSV."
    )


def _suffix(data: bytes) -> str:
    if not data.startswith(ZIP):
        return ".xls"
    return next((_SUFFIXES[name] for name in opened(io.BytesIO(data)).namelist() if name in _SUFFIXES), ".ods")

"""A file's bytes: the limits on them, and what wraps them."""

import gzip
import hashlib
import io
import zipfile
import zlib
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import IO, Literal

from core.errors import FoldwiseError, first_line
from core.phrases import listed, quoted

MAX_BYTES = 1024**3
MAX_UNPACKED_BYTES = 2 * 1024**3
MAX_COLUMNS = 20_000

Format = Literal["text", "workbook", "parquet"]
_WORKBOOK_MEMBERS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}


@dataclass(frozen=True)
class Source:
    name: str
    data: bytes = field(repr=False)

    @classmethod
    def from_path(cls, path: str | Path) -> "Source":
        path = Path(path)
        try:
            _check_size(path.stat().st_size)
            return cls(path.name, path.read_bytes())
        except OSError as error:
            raise FoldwiseError(f"Cannot open {quoted(path)}: {error.strerror}. Check the path.") from error

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.data).hexdigest()


@dataclass(frozen=True)
class Content:
    """What a source holds once it is unpacked."""

    format: Format
    data: bytes = field(repr=False)
    compression: Literal["gzip", "zip"] | None = None
    member: str | None = None


def unpack(source: Source) -> Content:
    data = source.data
    _check_size(len(data))
    compression: Literal["gzip", "zip"] | None = None
    member = None
    try:
        if data.startswith(b"\x1f\x8b"):
            check_unpacked_size(int.from_bytes(data[-4:], "little"))  # as declared; the true size is checked below
            data, compression = _bounded(gzip.GzipFile(fileobj=io.BytesIO(data))), "gzip"
        elif (archive := _archive(data)) and not is_workbook(archive):
            member = only_member(archive)
            data, compression = _bounded(archive.open(member)), "zip"
        if not data or data.isspace():
            raise FoldwiseError("The file is empty. Choose a file that holds a table.")
        return Content(_format(data), data, compression, member)
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile, RuntimeError) as error:
        raise FoldwiseError(
            f"The archive cannot be unpacked ({first_line(error)}). Unpack it yourself and choose the table inside."
        ) from error


def check_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise FoldwiseError(
            f"The table has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Keep fewer columns, or swap rows and columns if each column is a case."
        )


def check_unpacked_size(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise FoldwiseError(
            f"The file unpacks to more than the limit of {MAX_UNPACKED_BYTES / 1024**3:g} GB. "
            "Keep fewer rows or columns."
        )


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise FoldwiseError(
            f"The file is larger than the limit of {MAX_BYTES / 1024**3:g} GB. Keep fewer rows or columns."
        )


def _format(data: bytes) -> Format:
    if data.startswith(b"PAR1\x15"):
        return "parquet"
    if data.startswith(b"\xd0\xcf\x11\xe0") or ((archive := _archive(data)) and is_workbook(archive)):
        return "workbook"
    return "text"


def _archive(data: bytes) -> zipfile.ZipFile | None:
    if not data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return None
    archive = zipfile.ZipFile(io.BytesIO(data))
    check_unpacked_size(sum(entry.file_size for entry in archive.infolist()))
    return archive


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return not _WORKBOOK_MEMBERS.isdisjoint(archive.namelist())


def only_member(archive: zipfile.ZipFile) -> str:
    names = [name for name in archive.namelist() if not name.endswith("/")]
    names = [name for name in names if not PurePosixPath(name).name.startswith(".")]  # macOS adds such files
    if len(names) != 1:
        held = listed(names) or "no file"
        raise FoldwiseError(f"The zip archive holds {held}. It must hold one table: unpack it and choose that file.")
    return names[0]


def _bounded(stream: IO[bytes] | gzip.GzipFile) -> bytes:
    unpacked = io.BytesIO()
    while chunk := stream.read(1 << 24):
        unpacked.write(chunk)
        check_unpacked_size(unpacked.tell())
    return unpacked.getvalue()

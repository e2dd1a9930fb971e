"""Getting at the file inside a gzip file or a zip archive, without trusting what either says of its size."""

import bz2
import copy
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import IO, Any, Literal, NamedTuple

from core.errors import FoldwiseError, first_line
from core.phrases import listed
from core.table.limits import check_unpacked

GZIP, ZIP = b"\x1f\x8b", (b"PK\x03\x04", b"PK\x05\x06")
_WORKBOOK_MEMBERS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml", "encrypted-package"}
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)
_OTHER_METHODS = {9: "Deflate64", 93: "Zstandard", 95: "xz", 98: "PPMd"}
_OTHER_ARCHIVES = {
    "bzip2": rb"BZh[1-9]1AY&SY",
    "xz": rb"\xfd7zXZ\x00",
    "Zstandard": rb"\x28\xb5\x2f\xfd",
    "7-Zip": rb"7z\xbc\xaf\x27\x1c",
    "RAR": rb"Rar!\x1a\x07",
    "tar": rb"(?s).{257}ustar(\x00|  \x00)",
}
_YOURSELF = "Unpack it yourself, and choose the file inside."
_AT_ONCE = 16 * 1024
"""`zipfile` inflates so many packed bytes of LZMA in one go, whatever they come to."""


class Unpacked(NamedTuple):
    stream: IO[bytes]
    compression: Literal["gzip", "zip"] | None = None
    member: str | None = None


def unpacked(file: IO[bytes], packed: int, streamed: bool = False) -> Unpacked:
    """The file itself, if it is no archive or is a workbook."""
    start = file.read(4)
    file.seek(0)
    if start.startswith(GZIP):
        return Unpacked(io.BufferedReader(_Bounded(gzip.GzipFile(fileobj=file), packed, streamed)), "gzip")
    if start in ZIP and not _is_workbook(archive := opened(file)):
        name = _only_member(archive)
        return Unpacked(member(archive, name, packed, streamed), "zip", name)
    file.seek(0)
    return Unpacked(file)


def opened(file: IO[bytes]) -> zipfile.ZipFile:
    with _explaining():
        return zipfile.ZipFile(file)


def member(archive: zipfile.ZipFile, name: str, packed: int, streamed: bool = False) -> IO[bytes]:
    entry = _readable(archive.getinfo(name))
    check_unpacked(entry.file_size, packed, streamed)
    with _explaining():
        if entry.compress_type != zipfile.ZIP_BZIP2:
            return io.BufferedReader(_Bounded(archive.open(entry), packed, streamed))
        # `zipfile` would inflate gigabytes of bzip2 to give one byte. `bz2` does not, and has its own checksum.
        raw = copy.copy(entry)
        raw.compress_type, raw.file_size = zipfile.ZIP_STORED, entry.compress_size
        del raw.CRC
        return io.BufferedReader(_Bounded(bz2.BZ2File(archive.open(raw)), packed, streamed))


def workbook_size(data: bytes) -> int:
    """Unpacked, as far as it says."""
    if not data.startswith(ZIP):
        return len(data)
    return sum(_readable(entry).file_size for entry in opened(io.BytesIO(data)).infolist())


def refuse_archive(data: bytes) -> None:
    """For what is left once a file has been unpacked."""
    if data.startswith(GZIP) or (data.startswith(ZIP) and not _is_workbook(opened(io.BytesIO(data)))):
        raise FoldwiseError(f"The archive holds another archive, and Foldwise unpacks only one. {_YOURSELF}")
    for name, start in _OTHER_ARCHIVES.items():
        if re.match(start, data):
            raise FoldwiseError(f"The file is packed with {name}, and Foldwise unpacks only gzip and zip. {_YOURSELF}")


def _is_workbook(archive: zipfile.ZipFile) -> bool:
    return not _WORKBOOK_MEMBERS.isdisjoint(archive.namelist())


def _only_member(archive: zipfile.ZipFile) -> str:
    names = [name for name in archive.namelist() if not name.endswith("/")]
    names = [name for name in names if not PurePosixPath(name).name.startswith(".")]  # macOS adds such files
    if len(names) != 1:
        held = listed(names) or "no file"
        raise FoldwiseError(f"The zip archive holds {held}. It must hold one table: unpack it and choose that file.")
    return names[0]


def _readable(entry: zipfile.ZipInfo) -> zipfile.ZipInfo:
    if entry.flag_bits & 1:
        raise FoldwiseError(f"The zip archive is encrypted, and Foldwise takes no password. {_YOURSELF}")
    if entry.compress_type not in _METHODS:
        method = _OTHER_METHODS.get(entry.compress_type, f"method {entry.compress_type}")
        raise FoldwiseError(f"The zip archive is compressed with {method}, which Foldwise cannot undo. {_YOURSELF}")
    return entry


@contextmanager
def _explaining() -> Iterator[None]:
    try:
        yield
    except (
        EOFError,
        OSError,
        ValueError,
        NotImplementedError,
        zlib.error,
        lzma.LZMAError,
        zipfile.BadZipFile,
    ) as error:
        # A zip archive ends with its list of files. Without that list, `zipfile` says that it is none.
        ends_early = isinstance(error, EOFError) or "not a zip file" in str(error)
        cause = "it is cut short or damaged" if ends_early else f"it is damaged ({first_line(error)})"
        raise FoldwiseError(f"The file cannot be unpacked: {cause}. Copy or download it again.") from error


class _Bounded(io.RawIOBase):
    """A stream that refuses to go past the limit, and whose failures are messages."""

    def __init__(self, stream: Any, packed: int, streamed: bool) -> None:
        self._stream, self._packed, self._streamed = stream, packed, streamed

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._stream.tell()

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        while whence == io.SEEK_END and self.read(_AT_ONCE):
            pass
        with _explaining():
            return self._stream.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        with _explaining():
            chunk = self._stream.read(min(len(buffer), _AT_ONCE))
        check_unpacked(self.tell(), self._packed, self._streamed)
        buffer[: len(chunk)] = chunk
        return len(chunk)

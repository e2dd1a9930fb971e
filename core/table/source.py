"""A file's bytes, and what they hold."""

import hashlib
import io
import re
import shutil
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

from core.errors import FoldwiseError
from core.phrases import quoted
from core.table.archives import ZIP, refuse_archive, unpacked
from core.table.limits import check_size

Format = Literal["text", "workbook", "parquet"]
_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class Source:
    name: str
    data: bytes = field(repr=False)

    @classmethod
    def from_path(cls, path: str | Path) -> "Source":
        path = Path(path)
        try:
            check_size(path.stat().st_size)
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
    packed: int
    """The size of the source."""
    compression: Literal["gzip", "zip"] | None = None
    member: str | None = None


def unpack(source: Source) -> Content:
    data = source.data
    check_size(len(data))
    stream, compression, member = unpacked(io.BytesIO(data), len(data))
    if compression:
        shutil.copyfileobj(stream, inside := io.BytesIO())
        data = inside.getvalue()
    if not data or data.isspace():
        raise FoldwiseError("The file is empty. Choose a file that holds a table.")
    refuse_archive(data)
    return Content(format_of(data), data, len(source.data), compression, member)


def format_of(start: bytes) -> Format:
    """Of a file that is no archive."""
    if re.match(rb"(?s)PAR1\x15|(PAR1|PARE)..\0\0", start):  # an encrypted page starts with its length
        return "parquet"
    return "workbook" if start.startswith((_OLD_WORKBOOK, *ZIP)) else "text"

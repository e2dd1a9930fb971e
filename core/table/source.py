"""A file's bytes, and what they hold."""

import hashlib
import io
import json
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

Format = Literal["text", "workbook", "parquet", "json", "feather", "arrow", "stata", "spss", "sas", "xport"]
STATISTICAL = {"stata": "read_dta", "spss": "read_sav", "sas": "read_sas7bdat", "xport": "read_xport"}
"""The formats that pyreadstat reads, with its function for each."""
_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"
_SIGNATURES: dict[Format, bytes] = {
    "parquet": rb"PAR1\x15|(PAR1|PARE)..\0\0",  # an encrypted page starts with its length
    "feather": rb"ARROW1\0\0|FEA1\0",
    "arrow": rb"\xff{4}...\0",
    "stata": rb"<stata_dta>|[h-s][\x01\x02]\x01",
    "spss": rb"\$FL[23].{60}(\0\0\0[\x02\x03]|[\x02\x03]\0\0\0)|.{7}\0ENCRYPTEDSAV",
    "sas": rb"\0{12}\xc2\xea\x81[\x60\x63]",
    "xport": rb"HEADER RECORD\*{7}LIB|\*\*COMPRESSED\*\* ",
}
_JSON = re.compile(r'\s*(\[\s*)?\{\s*"([^"\\]|\\.)*"\s*:')
_BESIDE_JSON = re.compile(r"[^\n]*[]}][\t,;|][^\n{}[\]]*[^\s,{}[\]]\r?\n")
"""A first line that has other cells after its JSON, and so is one of delimited text."""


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
    for name, signature in _SIGNATURES.items():
        if re.match(signature, start, re.DOTALL):
            return name
    if start.startswith((_OLD_WORKBOOK, *ZIP)):
        return "workbook"
    head = start[:10_000].decode(json.detect_encoding(start), "ignore")
    return "json" if _JSON.match(head) and not _BESIDE_JSON.match(head) else "text"

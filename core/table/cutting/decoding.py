"""A text file's encoding, and its lines."""

import codecs
import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import IO

from core.errors import FoldwiseError, TooLarge
from core.phrases import joined, quoted
from core.table.limits import MAX_LINE
from core.table.notes import Fix, Note


def short_lines(text: IO[str]) -> Iterator[str]:
    """The lines, of which none is read past the limit."""
    for number, line in enumerate(iter(partial(text.readline, MAX_LINE + 1), ""), 1):
        if len(line) > MAX_LINE:
            raise too_long(f"Line {number}")
        yield line


def too_long(what: str) -> TooLarge:
    return TooLarge(
        f"{what} is longer than the limit of {MAX_LINE:,} characters for a cell or a line. "
        "Shorten it, or leave its column out."
    )


def detect_encoding(data: bytes) -> tuple[str, list[Note]]:
    import chardet

    found = chardet.detect(data, max_bytes=len(data), compat_names=False)
    if (encoding := found["encoding"]) is None:
        raise FoldwiseError(
            f"The file is not a table: it holds binary data ({found['mime_type']}). "
            "Choose a table's file, such as CSV, Excel or Parquet."
        )
    if encoding in ("ascii", "utf-8", "utf-8-sig"):
        return encoding, []
    text = "".join(islice((line for line in lines_of(data, encoding) if not line.isascii()), 50))
    # A word for each foreign letter, as code pages share some of them.
    words = {max(word): word for word in reversed(re.split(r'[,;\t|"\r\n]', text)) if not word.isascii()}
    shown = f", which gives {joined(map(quoted, list(words.values())[::-1][:4]))}" if words else ""
    message = f"Read the text as {encoding}{shown}. If letters look wrong, choose another encoding."
    if encoding.startswith(("utf", "cp1252")):
        return encoding, [Note(message)]
    return encoding, [Note(message, check=True, fix=Fix("Read as Western European", {"encoding": "cp1252"}))]


def known_encoding(encoding: str) -> str:
    try:
        "".encode(encoding)
        io.TextIOWrapper(io.BytesIO(), encoding)
    except (LookupError, ValueError) as error:
        raise FoldwiseError(f"There is no encoding called {quoted(encoding)}. Try utf-8 or cp1252.") from error
    return codecs.lookup(encoding).name


def lines_of(data: bytes, encoding: str) -> Iterator[str]:
    try:
        yield from short_lines(io.TextIOWrapper(io.BytesIO(data), encoding, newline=""))
    except UnicodeError as error:
        raise FoldwiseError(
            f"The file is not valid {encoding.removesuffix('-sig')} text. Choose another encoding."
        ) from error


def first_lines(data: bytes, encoding: str, skip: int = 0) -> list[str]:
    lines, size = [], 0
    for line in islice(lines_of(data, encoding), skip, skip + 100):
        lines.append(line)
        size += len(line)
        if size > 30_000 and len(lines) >= 5:
            break
    return lines

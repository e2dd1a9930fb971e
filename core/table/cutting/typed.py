"""Files that hold named columns with types."""

import re
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

from core.errors import FoldwiseError, TooLarge
from core.memory import memory
from core.phrases import in_bytes
from core.table.cutting.cells import Cells
from core.table.cutting.confined import FREE_MEMORY, cause_in, confined
from core.table.cutting.labels import codebooks, with_labels
from core.table.cutting.parquet import cells_of
from core.table.cutting.parquet_file import whole
from core.table.cutting.records import read_records
from core.table.limits import MAX_UNPACKED_BYTES, MOST_GROWTH, check_cells, check_width, most_cells
from core.table.options import ReadOptions
from core.table.source import STATISTICAL, Content

_NAMES = {"feather": "Feather", "arrow": "Arrow", "stata": "Stata", "spss": "SPSS", "sas": "SAS", "xport": "SAS"}
_REFUSED = {
    rb"(?s).{8}ENCRYPTEDSAV": "is encrypted, and Foldwise takes no password. Save it again without one",
    rb"\0{12}\xc2\xea\x81\x63": "is a catalog of formats, and holds no rows. Choose the .sas7bdat file",
    rb"\*\*COMPRESSED\*\*": "was written by PROC CPORT, which only SAS reads. Save it as .sas7bdat or CSV",
}
_XPORT_RECORD = 80


def read_typed(content: Content, options: ReadOptions) -> Cells:
    if content.format == "parquet":
        return cells_of(whole(content.data, content.packed), "parquet")
    if content.format == "json":
        return read_records(content)
    found = _converted(content)
    cells = cells_of(whole(found["parquet"], content.packed), content.format)
    if content.format not in STATISTICAL:
        return cells
    cells = replace(cells, origin=replace(cells.origin, timed=tuple(found["timed"])))
    return with_labels(cells, codebooks(found["labels"], found["missing"]), options)


def _converted(content: Content) -> dict[str, Any]:
    from core.table.cutting import typed_reader

    file = f"The {_NAMES[content.format]} file"
    for start, cause in _REFUSED.items():
        if re.match(start, content.data):
            raise FoldwiseError(f"{file} {cause}.")
    if content.format in STATISTICAL and not find_spec("pyreadstat"):
        raise FoldwiseError(f'{file} needs pyreadstat. Install it from the clone with: pip install ".[stats]"')
    if _ends_early(content):
        raise FoldwiseError(f"{file} is cut short or damaged: its end is missing. Copy or write it again.")
    most = min(FREE_MEMORY + min(MOST_GROWTH * content.packed, 4 * MAX_UNPACKED_BYTES), memory() * 3 // 4)
    how = STATISTICAL.get(content.format, content.format)
    found = confined(typed_reader, most, how, content.data, most_cells(content.packed))
    if isinstance(found, dict):
        check_width(found["shape"][1])
        check_cells(found["shape"][0], found["shape"][1], content.packed)
        return found
    if re.search("MemoryError|allocate memory", found):
        raise TooLarge(
            f"{file} takes more than {in_bytes(most)} of memory to read, which is the limit for one of its size. "
            "Keep fewer rows or columns, or give the table as a plain CSV file."
        )
    raise FoldwiseError(f"{file} cannot be read ({cause_in(found)}). Copy it again, or save the table as CSV.")


def _ends_early(content: Content) -> bool:
    """A transport file does not count its rows, so its reader would not notice."""
    if content.format == "xport":
        return len(content.data) % _XPORT_RECORD > 0
    return content.format == "feather" and not content.data.endswith((b"ARROW1", b"FEA1"))

"""Reading a file: bytes to cells, and cells to a typed table."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pandas as pd

from core.errors import FoldwiseError, minding_memory
from core.table.cutting.cells import Cells
from core.table.cutting.delimited import read_delimited
from core.table.cutting.sheets import read_sheet
from core.table.cutting.stray_rows import without_strays
from core.table.cutting.typed import read_typed
from core.table.cutting.workbook import read_workbook
from core.table.inference.coded import typed_with_codes
from core.table.notation.spelling import Spelling
from core.table.notes import gathered
from core.table.options import ReadOptions
from core.table.source import Source, unpack
from core.table.table import Table, digest_of


def read_table(source: Source, options: ReadOptions | None = None) -> Table:
    options = options or ReadOptions()
    return type_cells(source, read_cells(source, options), options)


def read_cells(source: Source, options: ReadOptions) -> Cells:
    """The slow half of reading, which depends only on `options.layout_only()`."""
    with minding_memory(), ThreadPoolExecutor(1) as beside:  # hashing lets go of the interpreter's lock
        beside.submit(getattr, source, "digest")
        return replace(without_strays(cut(source, options), options), arrow=None)


def cut(source: Source, options: ReadOptions) -> Cells:
    """With every row, the stray ones too."""
    content = unpack(source)
    if content.format == "text":
        cells = read_delimited(content, options)
    elif content.format == "workbook":
        cells = read_workbook(content, options)
    else:
        cells = read_typed(content, options)
    return replace(cells, origin=replace(cells.origin, compression=content.compression, member=content.member))


@minding_memory()
def type_cells(source: Source, cells: Cells, options: ReadOptions) -> Table:
    typed = typed_with_codes(cells, options)
    spellings = {name: column.spelling for name, column in typed.items()}
    if cells.origin.format == "text" and not (options.columns or options.separator):
        _refuse_prose(cells, spellings)
    # The copy puts all numbers into one block; with a block for each column, a wide table is slow at every turn.
    frame = pd.DataFrame({name: column.values for name, column in typed.items()}, copy=True)
    notes = gathered([*cells.notes, *(note for column in typed.values() for note in column.notes)])
    digest = digest_of(source.digest, options.model_dump_json())
    return Table(source.name, frame, spellings, replace(cells.origin, sha256=source.digest), notes, digest)


def _refuse_prose(cells: Cells, spellings: dict[str, Spelling]) -> None:
    (name, column), *others = cells.columns.items()
    if not others and spellings[name].kind != "datetime" and min(name.count(" "), column.cell(0).count(" ")) >= 3:
        raise FoldwiseError(
            "The file is not a table: it holds lines of text, with no separator between columns. "
            "Choose a CSV, Excel or Parquet file, or name the separator in the reading options."
        )


def layout_choices(source: Source) -> tuple[bool, tuple[str, ...]]:
    """For a file that could not be read: whether it is text, and its sheets. Either means other options may help."""
    try:
        content = unpack(source)
        if content.format == "workbook":
            return False, tuple(read_sheet(content.data, content.packed, names_only=True).sheets)
        return content.format == "text", ()
    except FoldwiseError:
        return False, ()

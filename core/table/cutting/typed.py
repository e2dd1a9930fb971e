"""Files that hold named columns with types."""

from core.table.cutting.cells import Cells
from core.table.cutting.parquet import read_parquet
from core.table.options import ReadOptions
from core.table.source import Content


def read_typed(content: Content, options: ReadOptions) -> Cells:
    return read_parquet(content)

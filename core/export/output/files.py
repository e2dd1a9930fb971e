"""Tables as files: Parquet, and CSV that a spreadsheet will not run."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from core.phrases import counted, listed
from core.table.cutting.cells import Origin
from core.table.cutting.separators import WIDE_GAPS
from core.table.notation.spelling import FORMULA_START, matching
from core.table.options import DecimalMark

_HARMLESS = r"[-+]?[$€£¥]?[\p{Nd}.,]*(?:[eE][-+]?\d+)?[\s\p{Z}]?[%€]?|-inf|--"
_TEXT = pd.StringDtype(na_value=np.nan)
_CELLS_AT_ONCE = 500_000
"""pandas writes rows in chunks, and pays for each column in each. Its own chunks hold few rows of a wide table."""
_WHY_GUARDED = "a leading apostrophe, so that no spreadsheet runs it as a formula. Parquet output has none."


@dataclass(frozen=True)
class CsvStyle:
    separator: str = ","
    decimal: DecimalMark = "."
    marked: bool = False
    """Whether it starts with a byte order mark, without which Excel takes UTF-8 for the machine's own code page."""

    @classmethod
    def following(cls, origin: Origin, shown: Iterable[str | None]) -> Self:
        """That of a text file whose columns have `shown` these decimal marks. If none has, the separator tells."""
        if origin.format != "text":
            return cls()
        marks, separator = Counter(shown), origin.separator or ","
        commas = marks[","] > marks["."] or (marks[","] == marks["."] and separator == ";")
        if separator in (" ", WIDE_GAPS):  # they cannot mark a gap
            separator = ";" if commas else ","
        return cls(separator, "," if commas else ".", origin.byte_order_mark or origin.encoding != "utf-8-sig")


_USUAL = CsvStyle()


def to_csv(frame: pd.DataFrame, header: bool = True, style: CsvStyle = _USUAL) -> bytes:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe. Negative numbers stay numbers."""
    safe, names = _with_texts(frame), pd.Series(frame.columns).astype("str")
    header_cells, (positions, cells) = pa.array(names), _text_cells(safe)
    formulas = _is_formula(cells).reshape(len(positions), len(frame))
    for position, own in zip(positions, formulas, strict=True):
        if own.any():
            safe[position] = safe[position].mask(own, "'" + safe[position])
    safe.columns = names.mask(_is_formula(header_cells), "'" + names)
    # Python's writer leaves a lone carriage return bare, and every reader then ends the row there.
    returns = any(pc.any(pc.match_substring(each, "\r")).as_py() for each in (header_cells, cells))
    return safe.to_csv(
        sep=style.separator,
        decimal=style.decimal,
        index=False,
        header=header,
        lineterminator="\n",
        quoting=csv.QUOTE_NONNUMERIC if returns else csv.QUOTE_MINIMAL,
        chunksize=_CELLS_AT_ONCE // max(len(names), 1) + 1,
    ).encode("utf-8-sig" if header and style.marked else "utf-8")


def guarded(frame: pd.DataFrame, header: bool = True) -> Counter[str]:
    """For each column, how many cells `to_csv` gives an apostrophe, its name among them."""
    names, (positions, cells) = pd.Series(frame.columns).astype("str"), _text_cells(_with_texts(frame))
    counts = _is_formula(cells).reshape(len(positions), len(frame)).sum(axis=1)
    in_cells = Counter(dict(zip(names[positions], counts.tolist(), strict=True)))
    return in_cells + Counter(names[_is_formula(pa.array(names))] if header else [])


def guard_note(cells: Counter[str]) -> str | None:
    if not cells:
        return None
    where = f"{counted(cells.total(), 'cell')} in {listed(cells)}"
    return f"In the CSV, {where} got {_WHY_GUARDED} Scoring the file again takes it off."


def guard_note_on(name: str, data: bytes) -> str | None:
    """For a file that is already written."""
    found = name.endswith(".csv") and re.search(f"(?m)(^|[,;:|\t])\"?'{FORMULA_START}".encode(), data)
    return f"In {name}, some text got {_WHY_GUARDED}" if found else None


def to_arrow(frame: pd.DataFrame, schema: pa.Schema | None = None) -> pa.Table:
    """Without pandas' own metadata, with which it cannot read a column of lists back."""
    return pa.Table.from_pandas(frame, schema, preserve_index=False).replace_schema_metadata()


def to_parquet(frame: pd.DataFrame) -> bytes:
    import pyarrow.parquet as pq

    pq.write_table(to_arrow(frame), file := io.BytesIO())
    return file.getvalue()


def _with_texts(frame: pd.DataFrame) -> pd.DataFrame:
    """With all but numbers and dates as text, and the columns named by their positions."""
    frame = frame.set_axis(range(frame.shape[1]), axis=1)
    others = [at for at, dtype in enumerate(frame.dtypes) if dtype.kind not in "fiubMm" and dtype != _TEXT]
    if not others:
        return frame
    texts = pd.DataFrame({position: as_text(frame[position]) for position in others})
    return pd.concat([frame.drop(columns=others), texts], axis=1)[frame.columns]


def as_text(column: pd.Series) -> pd.Series:
    """Arrow cannot cast its lists, records and bytes."""
    return (column.map(str, na_action="ignore") if isinstance(column.dtype, pd.ArrowDtype) else column).astype("str")


def _text_cells(frame: pd.DataFrame) -> tuple[list[int], pa.Array]:
    """The columns of text, and their cells in one array: to compile a pattern for each would take longer."""
    positions = [at for at, dtype in enumerate(frame.dtypes) if dtype == _TEXT]
    chunks = [chunk for at in positions for chunk in pa.chunked_array(pa.array(frame[at].array)).chunks]
    return positions, pa.chunked_array(chunks, pa.large_string()).combine_chunks()


def _is_formula(cells: pa.Array) -> np.ndarray:
    found = pc.match_substring_regex(cells, f"^{FORMULA_START}").fill_null(False).to_numpy(zero_copy_only=False).copy()
    found[found] = ~matching(cells.filter(found), _HARMLESS)
    return found

"""Writing files: whole or not at all, and CSV that a spreadsheet will not run."""

import csv
import io
import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import pandas as pd
import pyarrow as pa

from core.export.partials import partial_of, writing
from core.phrases import counted, listed
from core.table.spelling import FORMULA_START

_HARMLESS = r"[-+]?[$€£¥]?[\d.,]*(?:[eE][-+]?\d+)?\s?[%€]?|-inf|--"
_WHY_GUARDED = "a leading apostrophe, so that no spreadsheet runs it as a formula. Parquet output has none."


def write_atomically(path: Path, data: bytes, private: bool = False) -> None:
    with atomically(path, private) as file:
        file.write(data)


@contextmanager
def atomically(path: Path, private: bool = False) -> Iterator[BinaryIO]:
    """A file that takes its name only once it is whole and on the disk. A `private` one is for its owner alone."""
    partial = partial_of(path)
    with writing(path):
        with suppress(FileExistsError):  # a file is in the way, which the next line says more clearly
            path.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.touch(0o600 if private else 0o666, exist_ok=False)
            with partial.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def to_csv(frame: pd.DataFrame, header: bool = True) -> bytes:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe. Negative numbers stay numbers."""
    names, *texts = (text.mask(_is_formula(text), "'" + text) for text in _texts(frame))
    safe = frame.copy(deep=False).set_axis(range(frame.shape[1]), axis=1)
    for text in texts:
        safe[text.name] = text
    # Python's writer leaves a lone carriage return bare, and every reader then ends the row there.
    returns = any(text.str.contains("\r", regex=False).any() for text in (names, *texts))
    quoting = csv.QUOTE_NONNUMERIC if returns else csv.QUOTE_MINIMAL
    return (
        safe.set_axis(names, axis=1).to_csv(index=False, header=header, lineterminator="\n", quoting=quoting).encode()
    )


def guarded(frame: pd.DataFrame, header: bool = True) -> Counter[str]:
    """For each column, how many cells `to_csv` gives an apostrophe, its name among them."""
    names, *texts = _texts(frame)
    in_cells = Counter({names[text.name]: int(_is_formula(text).sum()) for text in texts})
    return in_cells + Counter(names[_is_formula(names)] if header else [])


def guard_note(cells: Counter[str]) -> str | None:
    if not cells:
        return None
    where = f"{counted(cells.total(), 'cell')} in {listed(cells)}"
    return f"In the CSV, {where} got {_WHY_GUARDED} Scoring the file again takes it off."


def guard_note_on(name: str, data: bytes) -> str | None:
    """For a file that is already written."""
    found = name.endswith(".csv") and re.search(f"(?m)(^|,)\"?'{FORMULA_START}".encode(), data)
    return f"In {name}, some text got {_WHY_GUARDED}" if found else None


def to_arrow(frame: pd.DataFrame, schema: pa.Schema | None = None) -> pa.Table:
    """Without pandas' own metadata, with which it cannot read a column of lists back."""
    return pa.Table.from_pandas(frame, schema, preserve_index=False).replace_schema_metadata()


def to_parquet(frame: pd.DataFrame) -> bytes:
    import pyarrow.parquet as pq

    pq.write_table(to_arrow(frame), file := io.BytesIO())
    return file.getvalue()


def _texts(frame: pd.DataFrame) -> Iterator[pd.Series]:
    """The names, then each column of text, which is named by its position."""
    yield pd.Series(frame.columns).astype("str")
    for position, (_, column) in enumerate(frame.items()):
        if column.dtype.kind not in "fiubMm":
            yield as_text(column).rename(position)


def as_text(column: pd.Series) -> pd.Series:
    """Arrow cannot cast its lists, records and bytes."""
    return (column.map(str, na_action="ignore") if isinstance(column.dtype, pd.ArrowDtype) else column).astype("str")


def _is_formula(text: pd.Series) -> pd.Series:
    return text.str.match(FORMULA_START) & ~text.str.fullmatch(_HARMLESS)

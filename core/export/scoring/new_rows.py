"""Cutting a file of new rows into cells, whether or not it was saved as the training file was."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, pairwise

import numpy as np
import pandas as pd
import pyarrow as pa

from core.errors import FoldwiseError, TooLarge
from core.export.schema import BundleSchema
from core.export.scoring.cases import Cut, cases
from core.export.scoring.codes import coded_as_trained
from core.export.shipped import Shipped
from core.phrases import listed
from core.pipeline.columns import all_unique
from core.pipeline.renaming import followed, renames
from core.table.cutting.cells import Cells, TextColumn
from core.table.notation.spelling import GUARD, repaired
from core.table.options import ReadOptions
from core.table.read import cut
from core.table.source import Source

Pieces = Callable[[ReadOptions], Iterator[tuple[Source, ReadOptions]]]
"""From a layout, a file's pieces with the options that read each."""


def cells_of(model: Shipped, pieces: Pieces, encoding: str | None) -> Iterator[Cells]:
    """Each piece, cut as the training file was or, if that does not yield the columns, as the reader sees fit."""
    training, failures = model.recipe.read, dict[str | None, FoldwiseError]()
    for layout in _layouts(training, [encoding] if encoding else _encodings(model)):
        rest = pieces(layout)
        try:
            cells = _with_columns(cut(*next(rest)), model)
            break
        except TooLarge:
            raise
        except FoldwiseError as error:
            failures.setdefault(layout.encoding, error)
    else:
        raise failures[layout.encoding]

    def cut_up(remaining: Iterator[tuple[Source, ReadOptions]], first: Cells | None = None) -> Cut:
        for piece, following in pairwise(chain([first] if first else [], remaining, [None])):
            assert piece is not None
            found = piece if isinstance(piece, Cells) else _with_columns(cut(*piece), model)
            yield found, following is None

    known = model.schema.strays or {}
    yield from cases(cut_up(rest, cells), lambda: cut_up(pieces(layout)), known, training.keep)


def _encodings(model: Shipped) -> list[str | None]:
    """A row or two tell chardet nothing, so UTF-8 and the trained code page go before its guess.

    Western European letters that were trained as Unicode come back from Excel in cp1252.
    """
    trained = model.schema.encoding or model.recipe.read.encoding or "utf-8"
    if not trained.startswith("utf"):
        return ["utf-8", trained, None]
    text = "".join(name + "".join((each.levels or ())[:100]) for name, each in model.schema.columns.items())
    western = not text.isascii() and text.encode("cp1252", "ignore").decode("cp1252") == text
    return ["utf-8", "cp1252", None] if western else [None]


def _layouts(training: ReadOptions, encodings: list[str | None]) -> Iterator[ReadOptions]:
    rules = training.layout_only().rules
    for encoding in encodings:
        found = ReadOptions(encoding=encoding)
        yield found.but(separator=training.separator, sheet=training.sheet, header_row=training.header_row, rules=rules)
        yield found
        for separator in (None, *",;\t"):  # a row or two are little to go by
            yield found.but(header_row=1, separator=separator)


def _with_columns(cells: Cells, model: Shipped) -> Cells:
    schema = model.schema
    if not cells.origin.typed:
        cells = _unguarded(cells, schema)
    cells = coded_as_trained(cells, schema)
    absent = [name for name in schema.columns if name not in cells.columns]
    if absent:
        why = _renamed(absent, cells, model) or f"It has {listed(cells.columns)}."
        raise FoldwiseError(f"The file lacks {listed(absent)}, which the pipeline needs. {why}")
    if (
        not cells.origin.header_line
        and cells.row(0)[: len(schema.columns)] == list(cells.columns)[: len(schema.columns)]
    ):
        raise FoldwiseError("The first row holds the columns' names, and no data.")
    return cells


def _renamed(absent: list[str], cells: Cells, model: Shipped) -> str | None:
    """The cause and the way out, if the file has columns under the names that the recipe gives them."""
    later = {name: new for name in absent if (new := followed(name, renames(model.recipe))) in cells.columns}
    if not later:
        return None
    verb, back = ("is", "it its old name") if len(later) == 1 else ("are", "them their old names")
    return (
        f"{listed(later)} {verb} called {listed(later.values())} only after the recipe's steps. "
        f"Give {back}, or score the original file."
    )


def _unguarded(cells: Cells, schema: BundleSchema) -> Cells:
    """Without the apostrophes that our own CSV files put before formulas, unless training knew the text with one."""
    columns = {}
    for name, column in cells.columns.items():
        bare = re.sub(*GUARD, name)
        own = name if name in schema.columns or bare in cells.columns else bare
        texts, changed = repaired(column.values, (GUARD,))
        if changed and (about := schema.columns.get(own)) and about.kind not in ("numeric", "datetime"):
            changed = changed if about.levels and not column.among(_guarded(about.levels)).any() else ()
        columns[own] = replace(column, values=texts) if changed else column
    return replace(cells, columns=columns)


def _guarded(levels: tuple[str, ...]) -> list[str]:
    return [level for level in levels if re.match(GUARD[0], level)]


def texts_of(column: TextColumn) -> pd.Series:
    return column.values.take(column.codes).to_pandas()


def as_written(cells: Cells) -> pd.DataFrame:
    """The file's own columns: typed where it has types, and else as text."""
    if cells.origin.format == "text":  # together, as pandas is slow to make each
        return pa.table({name: column.values.take(column.codes) for name, column in cells.columns.items()}).to_pandas()
    if cells.arrow is None:
        return pd.DataFrame({name: _as_stored(column) for name, column in cells.columns.items()})
    named = cells.arrow.spelled_out().rename_columns(all_unique(cells.arrow.schema.names, ()))
    return named.to_pandas(types_mapper=pd.ArrowDtype)


def _as_stored(column: TextColumn) -> pd.Series:
    blank = column.among([""])
    stored = set() if column.types is None else set(column.types[~blank])
    if len(stored) != 1 or stored == {"U"}:
        return texts_of(column)
    texts = pd.Series(np.where(blank, None, column.values.to_pylist()), dtype=object)
    match stored.pop():
        case "M":
            values = pd.to_datetime(texts, format="ISO8601")
        case "m":
            values = pd.to_timedelta(texts)
        case "b":
            values = texts.map({"True": True, "False": False}).astype("boolean")
        case _:
            values = pa.array(texts).cast(pa.float64()).to_pandas().convert_dtypes()
    return values.take(column.codes).reset_index(drop=True)

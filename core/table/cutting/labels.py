"""The codes of a Stata or SPSS file, and what it says that they mean."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa

from core.phrases import joined, listed, quoted
from core.table.cutting.cells import Cells, TextColumn
from core.table.cutting.parquet_file import Codebook
from core.table.notes import Note
from core.table.options import ReadOptions
from core.table.rules import Guess

LABELLED_SHARE = 0.75
"""Of a column's different codes. With fewer labels it is an amount, or a scale with its ends named."""
_NO_ANSWER = re.compile(r"-\d+|9+[5-9]|[89]|77+|88+")
_MOST_IN_RANGE = 100


def codebooks(labels: Mapping[str, Any], missing: Mapping[str, Any]) -> dict[str, Codebook]:
    """From pyreadstat's labels, and its ranges of values that are declared missing."""
    books = {}
    for name in {**labels, **missing}:
        own, gaps = labels.get(name, {}), []
        for low, high in ((each["lo"], each["hi"]) for each in missing.get(name, ())):
            gaps += [low] if low == high else [code for code in own if low <= code <= high]
            if low != high and high - low <= _MOST_IN_RANGE:
                gaps += np.arange(np.ceil(low), np.floor(high) + 1).tolist()
        named = {_text(code): label.strip() for code, label in own.items() if label.strip() and code not in gaps}
        said = [label for code in gaps if (label := own.get(code, "").strip()) and label not in named.values()]
        books[name] = Codebook(named, tuple(dict.fromkeys([*map(_text, gaps), *said])))
    return books


def with_labels(cells: Cells, books: dict[str, Codebook], options: ReadOptions) -> Cells:
    books = {name: book for name, book in books.items() if name in cells.columns}
    named = {name: book.labels for name, book in books.items() if _are_named(cells.columns[name], book.labels)}
    unanswered = {
        name: codes
        for name, book in books.items()
        if name not in named and (codes := no_answers(book.labels, _span(cells.columns[name], book.labels)))
    }
    meanings = {name: dict.fromkeys(book.missing, "") for name, book in books.items() if book.missing}
    notes = [Note(f"the file declares {listed(codes)} as missing.", (name,)) for name, codes in meanings.items()]
    gaps = {name: dict.fromkeys([*codes, *codes.values()], "") for name, codes in unanswered.items()}
    for guess, read_as in ((value_labels(named), named), (missing_codes(unanswered), gaps)):
        if read_as:
            taken, note = guess.settled(options)
            notes.append(note)
            meanings |= {name: meanings.get(name, {}) | own for name, own in read_as.items() if taken}
    columns = cells.columns | {name: decoded(cells.columns[name], own) for name, own in meanings.items()}
    origin = replace(cells.origin, labelled=meanings)
    arrow = cells.arrow and replace(cells.arrow, codebooks=books)
    return replace(cells, columns=columns, origin=origin, arrow=arrow).noting(*notes)


def value_labels(named: Mapping[str, Mapping[str, str]]) -> Guess:
    evidence = f"the file has labels for the codes in {listed(named)}"
    return Guess("value_labels", evidence, "the labels were read in their place", "Read the labels", "Read the codes")


def missing_codes(unanswered: Mapping[str, Mapping[str, str]]) -> Guess:
    codes = (
        f"{code} ({quoted(label, 30)}) in {quoted(name)}"
        for name, own in unanswered.items()
        for code, label in own.items()
    )
    evidence = f"the file labels codes that stand apart from the amounts: {joined(codes)}"
    done = "they were read as missing"
    return Guess("missing_codes", evidence, done, "Read them as missing", "Read them as amounts", check=True)


def no_answers(labels: Mapping[str, str], span: tuple[float, float] | None) -> dict[str, str]:
    """Codes such as 99 and -1 beyond the span of the amounts. `99 or more` is an amount."""
    if span is None:
        return {}
    return {
        code: label
        for code, label in labels.items()
        if _NO_ANSWER.fullmatch(code)
        and code not in label
        and (int(code) < 0 <= span[0] or int(code) > max(span[1] + 1, 0) or int(code) < 2 * min(span[0], 0) - 1)
    }


def decoded(column: TextColumn, meanings: Mapping[str, str]) -> TextColumn:
    texts = TextColumn.of(pa.array([meanings.get(code, code) for code in column.values.to_pylist()], pa.string()))
    types = np.full(len(texts.values), "U")
    if column.types is not None and not any(meanings.values()):
        types[texts.codes] = np.where(column.among(list(meanings)), "U", column.types)
    return TextColumn(texts.values, texts.codes[column.codes], types)


def _are_named(column: TextColumn, labels: Mapping[str, str]) -> bool:
    """Labels that mostly repeat their codes, as in `0`, `1`, `2 or more`, name no categories."""
    held, labelled = ~column.among([""]), column.among(list(labels))
    repeating = sum(code == label for code, label in labels.items())
    return bool(labelled.sum() >= max(LABELLED_SHARE * held.sum(), 1)) and 2 * repeating <= len(labels)


def _span(column: TextColumn, labels: Mapping[str, str]) -> tuple[float, float] | None:
    """Of the numbers, without those that may be no answer."""
    amounts = column.stored_as("f") & ~column.among([code for code in labels if _NO_ANSWER.fullmatch(code)])
    values = column.values.filter(amounts).cast(pa.float64()).to_numpy()
    return (values.min(), values.max()) if len(values) else None


@lru_cache(maxsize=1024)
def _text(code: float | str) -> str:
    """As the cells have it."""
    return code.strip() if isinstance(code, str) else pa.scalar(float(code)).cast(pa.string()).as_py()

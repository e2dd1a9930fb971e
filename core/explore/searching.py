"""Finding the rows that hold a text in any column, in any case. Each distinct value is read once."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from core.table.notation.plain import level_texts, plain_texts
from core.table.notation.spelling import Spelling
from core.table.table import Table
from core.table.threads import for_each_column

_MAY_HOLD = {"numeric": re.compile(r"[-+.0-9e]+|-?i?n?f?"), "datetime": re.compile(r"[-0-9 :.]+")}
"""No other text can be part of a number or a date."""


@dataclass(frozen=True)
class Found:
    rows: np.ndarray
    """Their positions."""
    columns: tuple[str, ...] = ()
    """Those in which one of these rows has the text."""


def search(table: Table, text: str, among: np.ndarray) -> Found:
    """`among` masks the rows to look at. Numbers and dates count as the grid writes them, or as the file does."""
    if not text:
        return Found(np.flatnonzero(among))
    text, found = pc.utf8_lower(text).as_py(), np.zeros(table.rows, dtype=bool)
    texts = {name: _plain(text, spelling) for name, spelling in table.spellings.items()}
    names = [
        name for name, kind in table.kinds.items() if kind not in _MAY_HOLD or _MAY_HOLD[kind].fullmatch(texts[name])
    ]
    masks = for_each_column(lambda name: _holding(table.frame[name], texts[name]), names, table.rows)
    hits = {name: mask for name, mask in zip(names, masks, strict=True) if mask is not None and (mask & among).any()}
    for mask in hits.values():
        found |= mask
    return Found(np.flatnonzero(found & among), tuple(hits))


def _plain(text: str, spelling: Spelling) -> str:
    """As the grid writes it, if it has the column's decimal comma, or is a whole date in the column's order."""
    if spelling.decimal == ",":
        return text.replace(".", "").replace(",", ".") if "," in text else text
    if spelling.date_order in ("day", "month") and (date := re.fullmatch(r"(\d\d?)[-./](\d\d?)[-./](\d{4})", text)):
        day, month = (date[1], date[2]) if spelling.date_order == "day" else (date[2], date[1])
        return f"{date[3]}-{month:0>2}-{day:0>2}"
    return text


def _holding(column: pd.Series, text: str) -> np.ndarray | None:
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, texts = column.array.codes, level_texts(column)
    else:
        encoded = pc.dictionary_encode(pa.array(column.to_numpy()), null_encoding="encode")
        codes, texts = encoded.indices.to_numpy(), plain_texts(encoded.dictionary.to_pandas())
    holds = pc.match_substring(pc.utf8_lower(texts), text).fill_null(False).to_numpy(zero_copy_only=False)
    return np.append(holds, False)[codes] if holds.any() else None

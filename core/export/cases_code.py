"""The function with which the bundle's scripts leave out stray rows, by the rules of `cases` and in pandas alone."""

import re

from core.table.cutting.cells import MIDNIGHT, Origin
from core.table.cutting.totals import ADDITIONS, LOOKED_AT, MEAN, TOTAL
from core.table.table import Table

_HEADERS = r"""
# The header again.
bare = cells.columns.str.replace(r"\.\d+$|^Unnamed: \d+$", "", regex=True)
header = (cells.eq(cells.columns) | cells.eq(bare)).all(axis=1)
"""
_TOTALS = """
# Rows labelled as totals, if in one column each sums the rows above: all of them, or those since the last.
words = {words!r}
total = cells.iloc[:, :{width}].apply(lambda column: column.str.fullmatch(words)).any(axis=1){unless}
if total.any():
    numbers = cells.replace({dressing!r}, "", regex=True){comma}.apply(pd.to_numeric, errors="coerce")
    terms, held = numbers.fillna(0).mul(~total, axis=0), numbers[total]
    sums, near = terms.cumsum()[total], held.abs() / 1e4 + 1e-8
    proves = ((held - sums).abs().le(near) | (held - sums + sums.shift(fill_value=0)).abs().le(near)).all()
    additions = (terms.ne(0).cumsum()[total].iloc[-1] - total.sum()).clip(lower=0)[proves].sum()
    total.iloc[-1] |= total.iloc[-2:].any() and cells.iloc[-1].str.fullmatch({mean!r}).any()
    total &= additions >= (1 if total.iloc[-1] else {additions})  # fewer may add up by chance
"""
_KNOWN = """
# The training file's own, where the same cells are in the same place.
known = pd.Series(False, cells.index)
for position, texts in {{
{rows}
}}.items():
    texts = pd.Series(texts, dtype=str).filter(cells.columns)
    if -len(cells) <= position < len(cells) and texts.ne("").any():
        known.iloc[position] = cells.iloc[position][texts.index].eq(texts).all()
"""


def strays_function(table: Table) -> list[str]:
    """The lines that define `without_strays(rows)`."""
    origin, rules = table.origin, {}
    tells_headers = len(origin.names) > 1 or table.names("numeric", "datetime") or origin.stray_texts
    if origin.has_names and tells_headers and "headers" not in origin.kept:
        rules["header"] = _HEADERS
    if "totals" not in origin.kept:
        rules["total"] = _totals(table, " & ~header" if rules else "")
    if origin.stray_texts:
        rows = (f"    {position}: {_as_in_pandas(texts, origin)!r}," for position, texts in origin.stray_texts.items())
        rules["known"] = _KNOWN.format(rows="\n".join(rows))
    lines = [
        '"""Leaves out the rows that cannot be cases."""',
        *_cells(origin),
        *(line for rule in rules.values() for line in rule.strip().split("\n")),
        f"return rows.loc[cells.index[~({' | '.join(rules)})]]" if rules else "return rows.loc[cells.index]",
    ]
    return ["def without_strays(rows):", *(f"    {line}" for line in lines)]


def _cells(origin: Origin) -> list[str]:
    """Each cell as the reader has it, in the rows that it has."""
    trimmed = "column.str.strip()"
    if origin.format == "parquet":
        text, trimmed = 'astype(object).fillna("").map(str)', f'{trimmed}.str.removesuffix(".0")'
    else:
        text = 'fillna("").astype(str)'
    if origin.format == "workbook" and not any(MIDNIGHT in name for name in origin.names):
        trimmed += f".str.removesuffix({MIDNIGHT!r})"
    lines = [
        f"cells = rows.{text}.apply(lambda column: {trimmed})",
        "cells = cells.rename(columns=lambda name: str(name).strip())",
    ]
    return lines if origin.format == "parquet" else [*lines, 'cells = cells[cells.ne("").any(axis=1)]']


def _totals(table: Table, unless: str) -> str:
    commas = table.origin.format == "text" and any(each.decimal == "," for each in table.spellings.values())
    code = _TOTALS.format(
        words=TOTAL,
        width=LOOKED_AT,
        unless=unless,
        dressing=f"[$€£¥%' {'.' if commas else ','}]|[a-zA-Z]+$",
        comma='.replace(",", ".", regex=True)' if commas else "",
        mean=MEAN,
        additions=ADDITIONS,
    )
    return code + "    total.iloc[:-1] = False  # subtotals are data\n" * ("subtotals" in table.origin.kept)


def _as_in_pandas(texts: dict[str, str], origin: Origin) -> dict[str, str]:
    if origin.format == "parquet":
        exponent = re.compile(r"-?[0-9.]+(e[-+][0-9]+)|-?0\.0000[0-9]+")
        written = {name: str(float(text)) if exponent.fullmatch(text) else text for name, text in texts.items()}
        return {name: text.removesuffix(".0") for name, text in written.items()}
    return texts if origin.has_names else {name.removeprefix("V"): text for name, text in texts.items()}

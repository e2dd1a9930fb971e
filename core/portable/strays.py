"""Leaving out the rows of a file that cannot be cases, in pandas alone."""

import pandas as pd

TOTAL = r"(?i:(.* |sub-?)?totals?([ :(].*)?|(sum|all|summe|zwischensumme|gesamt[a-z]*|totale|totaal|итого|всего|[合总總小]?[计計]):?)"  # noqa: E501
MEAN = r"(?i:(average|mean|avg|mittelwert|durchschnitt):?)"
ADDITIONS = 4
"""How many it takes to rule out chance. At the end of the file, one is enough."""
LEADING = 3
"""How far down a total may stand that sums the rows below it."""
LOOKED_AT = 50
"""How many columns are enough to recognise a stray row."""


def without_strays(
    rows: pd.DataFrame,
    known: dict[int, dict[str, str]] | None = None,
    keep: tuple[str, ...] = (),
    decimal: str = ".",
    suffix: str = "",
) -> pd.DataFrame:
    """Leaves out blank rows, repeated headers and totals, but for the kinds to `keep`.

    The `known` rows go too, where the same cells are in the same place. pandas adds the `suffix` to some typed cells.
    """
    cells = rows.astype(object).fillna("").map(str).apply(lambda column: column.str.strip().str.removesuffix(suffix))
    cells = cells.rename(columns=lambda name: str(name).strip())
    if "blanks" not in keep:
        cells = cells[cells.ne("").any(axis=1)]
    stray = pd.Series(False, cells.index)
    if "headers" not in keep:
        bare = cells.columns.str.replace(r"\.\d+$|^Unnamed: \d+$", "", regex=True)
        stray |= (cells.eq(cells.columns) | cells.eq(bare)).all(axis=1)
    if "totals" not in keep:
        total = totals_among(cells, stray, decimal)
        if "subtotals" in keep:
            total.iloc[:-1] = False
        stray |= total
    for position, own in (known or {}).items():
        texts = pd.Series(own, dtype=str).filter(cells.columns)
        if -len(cells) <= position < len(cells) and texts.ne("").any():
            stray.iloc[position] |= cells.iloc[position][texts.index].eq(texts).all()
    return rows.loc[cells.index[~stray]].reset_index(drop=True)


def totals_among(cells: pd.DataFrame, header: pd.Series, decimal: str) -> pd.Series:
    """Rows labelled as totals, if in one column each sums the rows above: all of them, or those since the last.

    One at the top may sum the rows below.
    """
    total = cells.iloc[:, :LOOKED_AT].apply(lambda column: column.str.fullmatch(TOTAL)).any(axis=1) & ~header
    if not total.any():
        return total
    thousands = "." if decimal == "," else ","
    bare = cells.replace(f"[$€£¥%' {thousands}]|[a-zA-Z]+$", "", regex=True).replace(",", ".", regex=True)
    numbers = bare.apply(pd.to_numeric, errors="coerce")
    first, filled = total.argmax(), numbers.fillna(0)
    own, plain = filled.iloc[first], filled[~total]
    heads = (filled.sum() - 2 * own).abs().le(own.abs() / 1e4) | (plain.sum() - own).abs().le(own.abs() / 1e4)
    heads &= own.ne(0) & filled.iloc[:first].eq(0).all()
    if first < LEADING and (plain.ne(0).sum() - 1)[heads].sum() >= ADDITIONS:
        top = cells.index == cells.index[first]
        return totals_among(cells[~top], header[~top], decimal).reindex(cells.index, fill_value=True)
    terms, held = filled.mul(~total, axis=0), numbers[total]
    sums, near = terms.cumsum()[total], held.abs() / 1e4 + 1e-8
    proves = ((held - sums).abs().le(near) | (held - sums + sums.shift(fill_value=0)).abs().le(near)).all()
    additions = (terms.ne(0).cumsum()[total].iloc[-1] - total.sum()).clip(lower=0)[proves].sum()
    total.iloc[-1] |= total.iloc[-2:].any() and cells.iloc[-1].str.fullmatch(MEAN).any()
    return total & (additions >= (1 if total.iloc[-1] else ADDITIONS))

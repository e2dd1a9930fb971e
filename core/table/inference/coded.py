"""Typing the columns whose codes a file explains, so that the pipeline takes new rows with codes or with labels."""

from dataclasses import replace

from core.table.cutting.cells import Cells
from core.table.inference.draft import Typed
from core.table.inference.kinds import type_columns
from core.table.options import ReadOptions


def typed_with_codes(cells: Cells, options: ReadOptions) -> dict[str, Typed]:
    typed = type_columns(cells, options)
    meanings = cells.origin.labelled
    # Were `10 mg` read as an amount, its code would pass for one too.
    amounts = {
        name: cells.columns[name]
        for name, own in meanings.items()
        if any(own.values()) and typed[name].spelling.kind in ("numeric", "datetime") and not options.of(name).kind
    }
    for name in amounts:
        options = options.with_column(name, kind="categorical")
    typed |= type_columns(replace(cells, columns=amounts), options) if amounts else {}
    return typed | {name: _knowing(typed[name], own) for name, own in meanings.items()}


def _knowing(typed: Typed, meanings: dict[str, str]) -> Typed:
    """A code that is also another's label means that label."""
    spelling, labels = typed.spelling, set(meanings.values())
    codes = {code: label for code, label in meanings.items() if code not in labels}
    gaps = [code for code, label in codes.items() if not label or label in spelling.missing]
    aliases = {code: spelling.aliases.get(label, label) for code, label in codes.items() if code not in gaps}
    if spelling.kind in ("numeric", "datetime"):
        aliases = {}
    spelling = replace(spelling, missing=(*spelling.missing, *gaps), aliases=aliases | spelling.aliases)
    return replace(typed, spelling=spelling)

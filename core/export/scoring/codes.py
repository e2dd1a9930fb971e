"""New rows from a file with value labels: each column as labels or as codes, whichever training had."""

from dataclasses import replace

from core.export.schema import BundleSchema
from core.phrases import joined, quoted
from core.table.cutting.cells import Cells
from core.table.cutting.labels import decoded, no_answers
from core.table.cutting.parquet import text_column
from core.table.notes import Note


def coded_as_trained(cells: Cells, schema: BundleSchema) -> Cells:
    """A few rows cannot show whether a column holds categories, so the reader's own guesses are set aside."""
    if cells.arrow is None or not cells.arrow.codebooks:
        return cells
    levels = {name: each.levels for name, each in schema.columns.items()}
    levels |= {schema.target.name: schema.target.names} if schema.target else {}
    columns = dict(cells.columns)
    notes = [note for note in cells.notes if note.rule not in ("value_labels", "missing_codes")]
    for name, book in cells.arrow.codebooks.items():
        if name not in levels:
            continue
        columns[name], about = text_column(cells.arrow.table[name]), schema.columns.get(name)
        known = {level.casefold() for level in levels[name] or ()}
        as_labels = sum(label.casefold() in known for label in book.labels.values())
        as_codes = sum(code.casefold() in known or f"{code}.0" in known for code in book.labels)
        amounts = about.kind == "numeric" and not about.units if about else not known
        if not amounts and as_labels >= as_codes:
            columns[name] = decoded(columns[name], book.labels)
        elif about and (gaps := no_answers(book.labels, about.span)) and columns[name].among(list(gaps)).any():
            columns[name] = decoded(columns[name], dict.fromkeys(gaps, ""))
            said = joined(f"{code} ({quoted(label, 30)})" for code, label in gaps.items())
            notes.append(Note(f"read {said} as missing.", (name,), check=True))
    return replace(cells, columns=columns, notes=tuple(notes))

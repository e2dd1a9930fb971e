"""The rule `apostrophes`: a CSV that was made safe for spreadsheets, as ours are, gives its text back."""

import re
from dataclasses import replace

import pyarrow.compute as pc

from core.phrases import quoted
from core.table.cutting.cells import TextColumn
from core.table.inference.draft import Draft
from core.table.notation.spelling import GUARD, repaired
from core.table.rules import Guess


def apostrophes(draft: Draft) -> Guess | None:
    """Only offered, since nothing in a file tells that an apostrophe is not part of the text."""
    texts = draft.text.values
    marked = texts.filter(pc.starts_with(texts, "'")).to_pylist()
    if (example := next((text for text in marked if re.match(GUARD[0], text)), None)) is None:
        return None
    evidence = f"text such as {quoted(example)} has the apostrophe that keeps a spreadsheet from running it"
    return Guess("apostrophes", evidence, "that was taken off", "Take the apostrophes off", "Keep them", sure=False)


def without_apostrophes(draft: Draft) -> Draft:
    bare = TextColumn.of(repaired(draft.text.values, (GUARD,))[0])
    return replace(draft, text=TextColumn(bare.values, bare.codes[draft.text.codes]))

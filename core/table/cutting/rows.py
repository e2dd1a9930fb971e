"""A file's first rows, and telling values from labels among them."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from core.table.notation import markers

# Looser than the typing rules: enough to tell a row of numbers and dates from a row of names.
_VALUE = re.compile(
    r"[-+−(]?\s?[$€£¥₹]?\s?[-−]?[.,]?\d[\d.,:/'’\s+\-TZ．，年月日]*([eE][-+]?\d+)?\s?(%|[$€£¥₹]|[AP]M)?\)?"
    r"|[-+]?inf|true|false|\d{1,2}[- ][a-z]{3,9}[- ]\d{2,4}|[a-z]{3,9} \d{1,2}, \d{4}",
    re.IGNORECASE,
)
GAPS = frozenset(markers.AMONG_VALUES)


def looks_like_value(cell: str) -> bool:
    return _VALUE.fullmatch(cell) is not None


@dataclass(frozen=True)
class Row:
    line: int
    """Where the row starts, counted from 1."""
    raw: list[str]

    @cached_property
    def cells(self) -> list[str]:
        """Trimmed, and without the blanks at the end."""
        cells = [cell.strip() for cell in self.raw]
        while cells and not cells[-1]:
            cells.pop()
        return cells

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    @property
    def padded(self) -> bool:
        return any(cell.startswith(" ") for cell in self.raw[1:])

    @property
    def is_caption(self) -> bool:
        return self.cells[0].startswith("#") or self.cells[0].endswith(":")

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def touches(self, lower: "Row") -> bool:
        return lower.line - self.line <= 1 + sum(cell.count("\n") for cell in self.raw)


def value_columns(body: list[Row]) -> set[int]:
    """The columns, of the first hundred and the last, that mostly hold numbers or dates."""
    votes: Counter[int] = Counter()
    for row in body[:50]:
        for i, cell in [*enumerate(row.cells[:100]), *list(enumerate(row.cells))[100:][-1:]]:
            if cell not in GAPS:
                votes[i] += 1 if looks_like_value(cell) else -1
    return {i for i, balance in votes.items() if balance > 0}

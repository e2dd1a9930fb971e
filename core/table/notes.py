"""What the reader tells the user about each guess and repair."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from core.phrases import listed
from core.table.options import ReadOptions, Rule


@dataclass(frozen=True)
class Fix:
    """The one-click alternative to what the reader did: new values for the file's options, or for a column's."""

    label: str
    changes: dict[str, Any] = field(hash=False)
    column: str | None = None

    def applied_to(self, options: ReadOptions) -> ReadOptions:
        if self.column is None:
            return options.but(**self.changes)
        return options.with_column(self.column, **self.changes)


@dataclass(frozen=True)
class Note:
    message: str
    columns: tuple[str, ...] = ()
    check: bool = False
    """Whether the reading is in doubt, so that the user should look."""
    fix: Fix | None = None
    rule: Rule | None = None
    """The rule whose reading was taken."""

    @property
    def text(self) -> str:
        if self.columns:
            return f"{listed(self.columns, most=12)}: {self.message}"
        return self.message[:1].upper() + self.message[1:]


def gathered(notes: Iterable[Note]) -> tuple[Note, ...]:
    """Doubts first, and one note where several columns have the same."""
    columns: dict[Note, list[str]] = {}
    for note in notes:
        columns.setdefault(replace(note, columns=()), []).extend(note.columns)
    merged = [replace(note, columns=tuple(names)) for note, names in columns.items()]
    return tuple(sorted(merged, key=lambda note: not note.check))

"""A column on its way to being typed, and the result."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from core.phrases import counted, listed, quoted
from core.table.cutting.cells import Stored, TextColumn
from core.table.notation import markers
from core.table.notation.spelling import Repair, Spelling, repaired
from core.table.notes import Fix, Note
from core.table.options import ColumnOptions, DateOrder, DecimalMark, ReadOptions, ValueRule
from core.table.rules import Guess


@dataclass(frozen=True)
class Habits:
    """What the rest of the file shows of its author's way of writing. It settles a column that is in doubt."""

    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None
    markers: frozenset[str] = frozenset()
    semicolons: bool = False
    known: bool = False
    """False while each column is still typed alone."""


@dataclass(frozen=True)
class Typed:
    values: Any
    """An array of floats or dates, or a pandas Categorical."""
    spelling: Spelling
    notes: tuple[Note, ...] = ()
    shows: Habits = field(default_factory=Habits)


@dataclass
class Draft:
    name: str
    text: TextColumn
    file_options: ReadOptions
    habits: Habits
    notes: list[Note] = field(default_factory=list)
    in_doubt: bool = False
    """Set when the file's habits could change the reading."""
    original: pa.Array | None = None
    """The file's own texts, if a rule has rewritten them."""

    @cached_property
    def options(self) -> ColumnOptions:
        return self.file_options.of(self.name)

    @cached_property
    def words(self) -> str:
        """Of its name, in lower case: `zip code` for `ZipCode`."""
        return re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", self.name).lower().strip()

    def missing(self, usual: tuple[str, ...]) -> tuple[str, ...]:
        own = self.options.missing
        return (*((*usual, *self.file_options.missing) if own is None else ("", *own)), *self.options.also_missing)

    @cached_property
    def gaps(self) -> tuple[str, ...]:
        """Among numbers and dates, where `NA` can be no value, so that naming another marker leaves it a gap."""
        usual = markers.AMONG_VALUES if self.options.missing else ()
        return tuple(dict.fromkeys([*usual, *self.missing(markers.AMONG_VALUES)]))

    @cached_property
    def is_value(self) -> np.ndarray:
        """For each distinct text, whether it would be more than a gap among numbers or dates."""
        return ~self.text.among(self.gaps)

    @cached_property
    def texts(self) -> pa.Array:
        return self.text.values.filter(self.is_value)

    @cached_property
    def counts(self) -> np.ndarray:
        return self.text.counts[self.is_value]

    @cached_property
    def sample(self) -> list[str]:
        """Some of `texts`, to rule a reading out by. pyarrow compiles a pattern anew each time, and Python does not."""
        step = max(len(self.texts) // 25, 1)
        return self.texts[:25].to_pylist() + self.texts.take(np.arange(25, len(self.texts), step)).to_pylist()

    def rewritten(self, rewrites: tuple[Repair, ...]) -> "Draft":
        """It shares the notes. Its texts need no longer be distinct."""
        if not rewrites:
            return self
        text = replace(self.text, values=repaired(self.text.values, rewrites)[0])
        return replace(self, text=text, original=self.text.values if self.original is None else self.original)

    @property
    def written(self) -> pa.Array:
        """`texts` as the file has them, for a note to quote."""
        return self.texts if self.original is None else self.original.filter(self.is_value)

    def stored_as(self, stored: Stored) -> np.ndarray:
        """For each of `texts`."""
        return self.text.stored_as(stored)[self.is_value]

    def share(self, of_texts: np.ndarray) -> float:
        """The share of the filled rows that hold the chosen texts."""
        return float(self.counts[of_texts].sum() / self.counts.sum())

    def few(self, odd: np.ndarray) -> bool:
        """Whether the odd texts are slips, and not a second sort of value."""
        return self.share(odd) <= 0.05 or (self.counts[odd].sum() <= 2 and self.share(odd) <= 0.25)

    def first(self, of_texts: np.ndarray) -> str:
        """Of the chosen texts, quoted."""
        return quoted(self.texts[int(of_texts.argmax())].as_py())

    def describe(self, odd: np.ndarray) -> str:
        first = int(np.isin(self.text.codes, np.flatnonzero(self.is_value)[odd]).argmax()) + 1
        examples = listed(self.written.filter(odd)[:1000].to_pylist())
        return f"{counted(int(self.counts[odd].sum()), 'cell')} ({examples}; the first in data row {first:,})"

    def by_row(self, values: np.ndarray, gap: Any) -> np.ndarray:
        """One value for each of `texts`, spread over the rows."""
        every = np.full(len(self.is_value), gap, dtype=values.dtype)
        every[self.is_value] = values
        return every[self.text.codes]

    def note_markers(self, is_gap: np.ndarray, fix: Fix | None = None) -> frozenset[str]:
        used = frozenset(self.text.values.filter(is_gap).to_pylist()) - {""}
        if used:
            self.say(f"read {listed(sorted(used))} as missing.", fix=fix)
        return used

    def say(self, message: str, *, check: bool = False, fix: Fix | None = None) -> None:
        self.notes.append(Note(message, (self.name,), check, fix))

    def takes(self, guess: Guess) -> bool:
        """Whether to follow the guess. Either way, a note tells of it."""
        taken, note = guess.settled(self.file_options, self.name)
        self.notes.append(note)
        return taken

    def wants(self, rule: ValueRule) -> bool | None:
        return self.file_options.wants(rule, self.name)

    def fix(self, label: str, **changes: Any) -> Fix:
        return Fix(label, changes, self.name)

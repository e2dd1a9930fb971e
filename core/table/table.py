"""The typed table that everything else works on."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby

import numpy as np
import pandas as pd

from core.errors import FoldwiseError
from core.phrases import listed, quoted
from core.portable.history import PAST
from core.portable.ordering import natural_order
from core.table.cutting.cells import Origin
from core.table.fetching import Fetch, Timeline, fetched
from core.table.notation.spelling import Spelling
from core.table.notes import Note
from core.table.options import Kind, Rule


def digest_of(*parts: object) -> str:
    """A short name for a result, made from everything that it depends on."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


@dataclass(frozen=True)
class Derivation:
    """How a column is made from others."""

    name: str
    kind: Kind
    inputs: tuple[str, ...]
    function: Callable[[pd.DataFrame], pd.Series]
    """It pickles without Foldwise, and gives the same on the table as on the typed rows inside an exported pipeline."""
    step: tuple[int, str] = (0, "derive")
    """The number and the kind of the step that made it."""
    renames: bool = False
    """Whether it is its one input under another name, and takes its place."""
    fetch: Fetch | None = None
    """What looks into other rows for it. The function then gets that one's columns in place of the inputs."""
    known_after: float = 0
    """How many days must pass before its value can be told."""


@dataclass(frozen=True, eq=False)
class Table:
    """Numbers are floats, dates are datetimes, and every other kind is a Categorical of text."""

    name: str
    frame: pd.DataFrame = field(repr=False)
    spellings: dict[str, Spelling] = field(repr=False)
    origin: Origin = field(repr=False)
    notes: tuple[Note, ...] = field(repr=False)
    digest: str
    derivations: tuple[Derivation, ...] = field(default=(), repr=False)
    as_read: "Table | None" = field(default=None, repr=False)
    """One row of the table before its first derivation. Its Categoricals still know every level."""
    further: Mapping[str, "Table"] = field(default_factory=dict, repr=False)
    """The tables that steps may look into, by name."""
    file: "Table | None" = field(default=None, repr=False)
    """All its rows as they were read, once a step has run on it."""
    remarks: tuple[str, ...] = field(default=(), repr=False)
    """By those steps."""

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        return {name: spelling.kind for name, spelling in self.spellings.items()}

    @property
    def guesses(self) -> list[tuple[Rule, str | None]]:
        """The rules that its reading followed, each with its column if it is not about the whole file."""
        return [(note.rule, name) for note in self.notes if note.rule for name in note.columns or (None,)]

    @property
    def rows(self) -> int:
        return len(self.frame)

    def names(self, *kinds: Kind) -> list[str]:
        """The columns of these kinds, or all of them."""
        return [name for name, kind in self.kinds.items() if not kinds or kind in kinds]

    def column(self, name: str) -> pd.Series:
        if name not in self.spellings:
            raise FoldwiseError(f"There is no column called {quoted(name)}. The table has {listed(self.spellings, 8)}.")
        return self.frame[name]

    def taking(self, rows: np.ndarray, why: object) -> "Table":
        """Some of the rows, by position or by mask. `why` tells this choice from any other."""
        return replace(self, frame=self.frame.iloc[rows], digest=digest_of(self.digest, why))

    def deriving(self, made: Sequence[Derivation], why: object) -> "Table":
        table = self
        for fetch, each in groupby(made, lambda how: how.fetch):
            found = None if fetch is None else table._fetched(fetch)
            origin = table.further[fetch.table].digest if fetch and fetch.table != PAST else None
            for how in each:
                table = table._with(how, found, (why, origin) if origin else why)
        return table

    def looked_into(self, fetch: Fetch, upto: int | None = None) -> "Table":
        """The table that a join or a history reads. If it is this one, as it was before the derivation `upto`."""
        return self.whole_for(fetch.kinds, upto) if fetch.table == PAST else self.further[fetch.table]

    def whole_for(self, names: Iterable[str], upto: int | None = None) -> "Table":
        """With these columns for all of the file's rows, whatever the filters have kept."""
        if self.file is None or (self.rows == self.file.rows and upto is None):
            return self
        whole, before = replace(self.file, further=self.further), replace(self, derivations=self.derivations[:upto])
        return whole.deriving(before.traced(names, past=True)[1], "whole")

    def _fetched(self, fetch: Fetch) -> pd.DataFrame:
        return fetched(fetch, self.frame, self.looked_into(fetch).frame, self._timeline)

    def _timeline(self, key: list[str], time: str | None, sort: Callable[[], Timeline]) -> Timeline:
        """The latest is remembered, since histories of one key come in a row."""
        made, latest = self.traced([*key, *filter(None, [time])])[1], (self.file or self)._latest_timeline
        found = latest.get(about := (tuple(key), time, *(how.function for how in made)))
        if found is None:
            latest.clear()
            found = latest[about] = sort()
        return found

    @cached_property
    def _latest_timeline(self) -> dict[object, Timeline]:
        return {}

    def _with(self, how: Derivation, found: pd.DataFrame | None, why: object) -> "Table":
        if how.renames:
            names = {how.inputs[0]: how.name}
            frame = self.frame.rename(columns=names)
            spellings = {names.get(name, name): spelling for name, spelling in self.spellings.items()}
        else:
            frame, spellings = self.frame.copy(deep=False), self.spellings | {how.name: Spelling(how.kind)}
            frame[how.name] = self._values(how, found)
        return replace(
            self,
            frame=frame,
            spellings=spellings,
            digest=digest_of(self.digest, why, how.name),
            derivations=(*self.derivations, how),
            as_read=self.as_read or replace(self, frame=self.frame.head(1).copy(), further={}, file=None),
        )

    def _values(self, how: Derivation, found: pd.DataFrame | None) -> pd.Series:
        values = how.function(self.frame[list(how.inputs)] if found is None else found).reindex(self.frame.index)
        if how.kind in ("numeric", "datetime"):
            return values
        values = values.astype("str").astype("category")
        return values.cat.reorder_categories(sorted(values.cat.categories, key=natural_order))

    @cached_property
    def file_names(self) -> dict[str, str]:
        """What the file calls each column that no step has computed."""
        names = {name: name for name in (self.as_read or self).kinds}
        for how in self.derivations:
            names.pop(how.name, None)
            if how.renames and how.inputs[0] in names:
                names[how.name] = names.pop(how.inputs[0])
        return names

    def traced(self, names: Iterable[str], past: bool = False) -> tuple[list[str], list[Derivation]]:
        """The file's own columns and the derivations, in order, that it takes to make these columns.

        With `past`, also those that are read in earlier rows alone.
        """
        needed, used = dict.fromkeys(names), []
        for how in reversed(self.derivations):
            if how.name in needed:
                del needed[how.name]
                needed |= dict.fromkeys(how.inputs)
                if past and how.fetch and how.fetch.table == PAST:
                    needed |= dict.fromkeys(how.fetch.kinds)
                used.append(how)
        return list(needed), used[::-1]

    def sources(self, name: str) -> list[str]:
        """The other columns that this one was computed from, directly or not."""
        inputs = self._made_from.get(name)
        return [each for each in self.kinds if each in inputs and each != name] if inputs else []

    @cached_property
    def _made_from(self) -> dict[str, set[str]]:
        made: dict[str, set[str]] = {}
        for how in self.derivations:
            if how.renames:
                new = {how.inputs[0]: how.name}
                made = {new.get(name, name): {new.get(each, each) for each in made[name]} for name in made}
            else:
                made[how.name] = set(how.inputs).union(*(made.get(name, ()) for name in how.inputs))
        return made


def as_floats(column: pd.Series) -> np.ndarray:
    """A date as days since 1970."""
    # In NumPy, which keeps the column's unit: nanoseconds end in 2262.
    if column.dtype.kind == "M":
        return (column.to_numpy() - np.datetime64(0, "s")) / np.timedelta64(1, "D")
    return column.to_numpy(float)

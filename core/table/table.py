"""The typed table that everything else works on."""

import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from core.errors import FoldwiseError
from core.phrases import listed, quoted
from core.table.cells import Origin
from core.table.notes import Note
from core.table.options import Kind
from core.table.spelling import Spelling


def digest_of(*parts: object) -> str:
    """A short name for a result, made from everything that it depends on."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


@dataclass(frozen=True, eq=False)
class Table:
    """Numbers are floats, dates are datetimes, and every other kind is a Categorical of text."""

    name: str
    frame: pd.DataFrame = field(repr=False)
    spellings: dict[str, Spelling] = field(repr=False)
    origin: Origin = field(repr=False)
    notes: tuple[Note, ...] = field(repr=False)
    digest: str

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        return {name: spelling.kind for name, spelling in self.spellings.items()}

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

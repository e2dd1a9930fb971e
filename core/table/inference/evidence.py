"""What a column of new rows shows of its decimal mark or its date order."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from core.table.inference.draft import Draft


@dataclass(frozen=True)
class Evidence:
    read: Callable[[Any], np.ndarray]
    """The values of the distinct texts, in a style."""
    proofs: Counter[str] = field(default_factory=Counter)
    """For each of the two likeliest styles, the rows that fit it and not the other."""
    twofold: np.ndarray | None = None
    """For each text, whether it has two readings. None if no text has."""
    nearer: dict[str, np.ndarray] = field(default_factory=dict)
    """For each style, those of the twofold texts that it brings far nearer to the trained range."""
    one_month: bool = False
    """Whether the dates all fall within a month in the order that they prove, as stray cells would not."""

    def votes(self, draft: Draft) -> Counter[str]:
        return self.proofs + Counter({style: int(draft.counts[texts].sum()) for style, texts in self.nearer.items()})

    def undecided(self, draft: Draft) -> np.ndarray:
        """For each text, whether it has two readings and the trained range favours neither."""
        twofold = np.zeros(len(draft.texts), bool) if self.twofold is None else self.twofold
        return np.logical_and.reduce([twofold, *(~texts for texts in self.nearer.values())])


def compared(draft: Draft, read: Callable[[Any], np.ndarray], one: str, other: str) -> Evidence:
    fits, fits_other = ~np.isnan(read(one)), ~np.isnan(read(other))
    proofs = {one: int(draft.counts[fits & ~fits_other].sum()), other: int(draft.counts[fits_other & ~fits].sum())}
    twofold = fits & fits_other & (read(one) != read(other))
    return Evidence(read, +Counter(proofs), twofold if twofold.any() else None)

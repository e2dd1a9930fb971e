"""Keeping names on the segments that they were given to."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

LEAST_OVERLAP, LEAST_COVERED = 0.6, 2 / 3


@dataclass(frozen=True, eq=False)
class Division:
    """Some rows, as numbers in their own units, and their segments' positions."""

    rows: pd.DataFrame
    segments: np.ndarray
    means: pd.DataFrame
    """Of each segment, in all the rows that it was learned from."""

    def names(self, given: Mapping[str, int], earlier: Mapping[str, Any] | None) -> list[str]:
        """The given names have numbers: of the `earlier` segments if there are any, and else of these."""
        now = self.successors(earlier) if earlier else {at: at for at in range(len(self.means))}
        named = {now.get(number - 1): name for name, number in given.items()}
        usual = (f"Segment {number}" for number in range(1, len(self.means) + 1))
        return [named.get(at, f"{name} (unnamed)" if name in given else name) for at, name in enumerate(usual)]

    def successors(self, earlier: Mapping[str, Any]) -> dict[int, int]:
        """For each earlier segment that lives on, the one that has mostly the same rows.

        `earlier` has, for some columns, their `spread` and the earlier segments' `means`.
        """
        spreads = pd.Series({name: each["spread"] for name, each in earlier.items()})
        centres = pd.DataFrame({name: each["means"] for name, each in earlier.items()}) / spreads
        shared = [name for name in centres if name in self.rows]
        alike = len(shared) == len(spreads) and len(centres) == len(self.means)
        if alike and np.allclose(centres, self.means[shared] / spreads, rtol=0, atol=0.01):
            return {at: at for at in range(len(centres))}
        rows = (self.rows[shared] / spreads[shared]).to_numpy()
        then = np.argmin([np.square(rows - centre).sum(axis=1) for centre in centres[shared].to_numpy()], axis=0)
        found = {}
        for old, centre in enumerate(centres.to_numpy()):
            apart = np.square(centres - centre).sum()  # how much each column told it from the others
            pairs = ((then == old, self.segments == new) for new in range(len(self.means)))
            overlaps = [(one & other).sum() / max((one | other).sum(), 1) for one, other in pairs]
            if max(overlaps) >= LEAST_OVERLAP and apart[shared].sum() >= LEAST_COVERED * apart.sum():
                found[old] = int(np.argmax(overlaps))
        return found

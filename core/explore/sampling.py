"""A seeded sample of the rows, for choosing what to show. What is shown then comes from all of them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.table.table import Table, digest_of


def sample_of(table: Table, names: Sequence[str], most: int) -> Table:
    """These columns in at most so many rows."""
    frame, names = table.frame, list(names)
    if table.rows > most:
        rows = np.sort(np.random.default_rng(0).choice(table.rows, most, replace=False))
        narrow_first = len(names) * table.rows < frame.shape[1] * most  # whichever copies less
        frame = (frame[names] if narrow_first else frame).iloc[rows]
    spellings = {name: table.spellings[name] for name in names}
    return replace(table, frame=frame[names], spellings=spellings, digest=digest_of(table.digest, names, most))

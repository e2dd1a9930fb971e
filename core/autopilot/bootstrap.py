"""What the choosing is worth on rows that had no say in it.

This is the bootstrap bias correction of Tsamardinos and others (2018): draw the held-out rows with replacement, choose
anew on those drawn, and judge that choice on the rest. It fits nothing.
"""

from dataclasses import dataclass

import numpy as np

from core.autopilot.blending import PICKS, Field, Shares, blended
from core.evaluation.choosing import leads
from core.evaluation.metrics import Scores, score

_FEWEST_DRAWS, _MOST_DRAWS, _CELLS = 12, 60, 1.5e8


@dataclass(frozen=True)
class Correction:
    optimism: Scores
    """By every metric: how much better the choice does than those that were made without the rows that judge both."""
    losses: np.ndarray
    """Each row's, as the mean over the choices that were made without it."""


def corrected(field: Field, chosen: Shares, threshold: float | None, seed: int, picks: int = PICKS) -> Correction:
    """`chosen` is the field's blend of so many `picks`."""
    judge, random = field.judge, np.random.default_rng(seed)
    own, units = judge.predictions(blended(chosen), threshold), judge.units.max() + 1
    work = len(judge.rows) * (picks * len(set(field.owners)) + 100 * max(len(judge.target.classes), 1))
    kept, fair, sums, times = [], [], np.zeros(len(judge.rows)), np.zeros(len(judge.rows))
    for _ in range(int(np.clip(_CELLS / work, _FEWEST_DRAWS, _MOST_DRAWS))):
        counts = np.bincount(random.integers(units, size=units), minlength=units)[judge.units]
        if (rest := counts == 0).any():
            answers = blended(field.blend(counts, picks))
            kept.append(score(own.taking(rest), judge.target))
            fair.append(score(judge.predictions(answers, threshold).taking(rest), judge.target))
            sums, times = sums + rest * judge.row_losses(answers), times + rest
    losses = np.where(times > 0, sums / np.maximum(times, 1), judge.row_losses(blended(chosen)))
    optimism = leads(kept, fair) if kept else {}
    return Correction({name: gap for name, gap in optimism.items() if np.isfinite(gap)}, losses)

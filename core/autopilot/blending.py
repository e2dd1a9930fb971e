"""Greedy selection, after Caruana and others (2004): again and again, add the model that improves the mean most."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.autopilot.judge import Judge
from core.autopilot.trial import Contender, Trial

PICKS, MOST_MEMBERS = 10, 6
Shares = dict[Contender, float]


@dataclass(frozen=True)
class Field:
    """The finished trials, laid out for choosing among them many times."""

    judge: Judge
    contenders: list[Contender]
    owners: np.ndarray
    """Each one's trial."""
    telling: np.ndarray
    losses: np.ndarray
    fit_seconds: float
    """What the members may take together."""

    @classmethod
    def of(cls, judge: Judge, trials: Sequence[Trial], fit_seconds: float) -> "Field":
        contenders = [each for trial in trials for each in trial.contenders]
        owners = np.array([at for at, trial in enumerate(trials) for _ in trial.contenders])
        telling = np.array([judge.telling(each.answers) for each in contenders])
        return cls(judge, contenders, owners, telling, judge.losses(telling), fit_seconds)

    def blend(self, counts: np.ndarray | None = None, picks: int = PICKS) -> Shares:
        """Chosen on the rows as often as `counts` has each. The largest share comes first."""
        weights = self.judge.weights if counts is None else self.judge.weights * counts
        rows = np.flatnonzero(weights)
        weights = (weights / weights.sum()).astype(self.losses.dtype)
        ranked = np.argsort(self.losses @ weights, kind="stable")
        ranked = ranked[np.sort(np.unique(self.owners[ranked], return_index=True)[1])]  # each trial's best rounds
        telling, weights = self.telling[np.ix_(ranked, rows)], weights[rows]
        seconds = np.array([self.contenders[at].cost.fit_seconds for at in ranked])
        picked, total = Counter[int](), np.zeros(len(rows), telling.dtype)
        for size in range(1, picks + 1):
            room = max(self.fit_seconds, seconds.min()) - seconds[list(picked)].sum()
            allowed = (seconds <= room) & (len(picked) < MOST_MEMBERS)
            allowed[list(picked)] = True
            among = np.flatnonzero(allowed)
            best = int(among[np.argmin(self.judge.losses((total + telling[among]) / size, rows) @ weights)])
            picked[best] += 1
            total += telling[best]
        return {self.contenders[ranked[at]]: count / picks for at, count in picked.most_common()}


def blended(shares: Shares) -> np.ndarray:
    return np.average([each.answers for each in shares], axis=0, weights=list(shares.values()))

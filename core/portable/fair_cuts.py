"""Cutting each fold at the threshold that the other folds choose."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from core.portable.cuts import Cuts, usual_threshold
from core.portable.ranking import Ranking


def parts_of(rows: np.ndarray, groups: np.ndarray | None) -> list[np.ndarray]:
    """Five masks that stand in for the folds where there is only one. A group stays whole, if there are several."""
    units = np.arange(len(rows)) if groups is None else np.unique(groups[rows], return_inverse=True)[1]
    part = (units if units.any() else np.arange(len(rows))) % 5
    return [part == each for each in np.unique(part)]


def cut_by_the_others(
    folds: Sequence[pd.DataFrame], threshold: float, rule: Any, probabilities: bool, groups: np.ndarray | None
) -> list[np.ndarray]:
    """For each fold, the rows that are flagged at the threshold which the rule chooses without that fold.

    A fold has the columns `row`, `positive`, `score` and, if rows are weighted, `weight`. The list is empty if the rule
    did not choose `threshold`.
    """
    pooled = pd.concat(folds).drop_duplicates("row").sort_values("score", ascending=False)
    rows, is_it, scores = (pooled[name].to_numpy() for name in ("row", "positive", "score"))
    weights = pooled["weight"].to_numpy() if "weight" in pooled else None

    def cuts_of(which: np.ndarray | slice) -> Cuts:
        ranking = Ranking.of(is_it[which], scores[which], None if weights is None else weights[which])
        return Cuts(ranking, probabilities, rule.share)

    def threshold_without(judged: np.ndarray) -> float:
        others = ~np.isin(rows, judged, kind="table")
        if is_it[others].all() or not is_it[others].any():
            return usual_threshold(probabilities)
        best = cuts_of(others).best(rule, among=len(rows) if weights is None else weights.sum())
        return np.inf if best is None else best  # where the others cannot meet the rule, it takes no row

    def flagged(fold: pd.DataFrame) -> np.ndarray:
        own, cuts = fold["row"].to_numpy(), np.empty(len(fold))
        for part in parts_of(own, groups) if len(folds) == 1 else [np.full(len(fold), True)]:
            cuts[part] = threshold_without(own[part])
        return fold["score"].to_numpy() >= cuts

    if is_it.all() or not is_it.any() or not cuts_of(slice(None)).cuts_as_chosen(threshold, rule):
        return []
    return [flagged(fold) for fold in folds]

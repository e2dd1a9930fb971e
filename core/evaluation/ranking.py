"""The area under the ROC curve within groups."""

from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class GroupedAuc:
    mean: float
    groups: int
    skipped: int
    """Groups with rows of one class only, in which an AUC has no meaning."""


def auc_within(is_it: np.ndarray, scores: np.ndarray, groups: np.ndarray) -> GroupedAuc:
    """By Mann and Whitney's rank sum, for all groups at once. Rows whose group is -1 have none."""
    known = groups >= 0
    is_it, groups = is_it[known], groups[known]
    ranks = pd.Series(scores[known]).groupby(groups).rank().to_numpy()
    rows, positives, sums = (np.bincount(groups, weights) for weights in (None, is_it, ranks * is_it))
    both = (positives > 0) & (positives < rows)
    areas = (sums - positives * (positives + 1) / 2)[both] / (positives * (rows - positives))[both]
    return GroupedAuc(float(areas.mean()) if len(areas) else np.nan, len(areas), int((rows > 0).sum()) - len(areas))

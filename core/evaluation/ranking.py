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


def auc_within(
    is_it: np.ndarray, scores: np.ndarray, groups: np.ndarray, weights: np.ndarray | None = None
) -> GroupedAuc:
    """By Mann and Whitney's rank sum, for all groups at once. Rows whose group is -1 have none."""
    known = groups >= 0
    is_it, scores, groups = is_it[known], scores[known], groups[known]
    rows, positives = np.bincount(groups), np.bincount(groups, is_it)
    both = (positives > 0) & (positives < rows)
    if weights is None:
        ranks = pd.Series(scores).groupby(groups).rank().to_numpy()
        right = np.bincount(groups, ranks * is_it) - positives * (positives + 1) / 2
        pairs = positives * (rows - positives)
    else:
        right, pairs = _weighted_pairs(weights[known] * is_it, weights[known] * ~is_it, scores, groups)
    areas = right[both] / pairs[both]
    return GroupedAuc(float(areas.mean()) if len(areas) else np.nan, len(areas), int((rows > 0).sum()) - len(areas))


def _weighted_pairs(
    positive: np.ndarray, negative: np.ndarray, scores: np.ndarray, groups: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """In each group, the weight of the pairs that are in the right order, with half that of the ties; and of all."""
    tied = pd.DataFrame({"positive": positive, "negative": negative}).groupby([groups, scores]).sum()
    below = tied["negative"].groupby(level=0).cumsum() - tied["negative"] / 2
    right = np.bincount(tied.index.get_level_values(0), tied["positive"] * below)
    return right, np.bincount(groups, positive) * np.bincount(groups, negative)

"""Scores that allow for a choice made on the folds: each fold judges what the others would have chosen."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from core.evaluation.metrics import METRICS, Scores, Spread, score
from core.evaluation.predictions import Predictions
from core.models.catalog import MODELS, chosen_model
from core.pipeline.dataset import Dataset
from core.pipeline.target import Target
from core.portable.fair_cuts import cut_by_the_others, parts_of
from core.recipe.recipe import Model, Recipe
from core.recipe.rule import Rule
from core.recipe.search import Tuned
from core.table.table import digest_of


def cut_fairly(folds: Sequence[Predictions], dataset: Dataset, threshold: float, rule: Rule) -> list[Predictions]:
    """Each fold as the rule would cut it without its rows. None of them if the threshold is not the rule's choice."""
    positive = dataset.needing_target().positive or 0
    frames = [
        pd.DataFrame(
            {"row": fold.rows, "positive": fold.actual == positive, "score": fold.scores[:, positive]}
            | ({} if fold.weights is None else {"weight": fold.weights})
        )
        for fold in folds
        if fold.scores is not None
    ]
    flagged = cut_by_the_others(frames, threshold, rule, folds[0].probabilities, dataset.structure.groups)
    return [
        replace(fold, predicted=np.where(each, positive, 1 - positive))
        for fold, each in zip(folds, flagged, strict=False)
    ]


def scores_by_part(fold: Predictions, dataset: Dataset) -> list[Scores]:
    parts = parts_of(fold.rows, dataset.structure.groups)
    return [score(fold.taking(part), dataset.needing_target()) for part in parts]


def picked_by_the_others(merits: np.ndarray) -> np.ndarray:
    """From each candidate's merit on each fold, for each fold the candidate that is best on the rest."""
    known = np.isfinite(merits)
    own = np.where(known, merits, 0)
    rest = np.column_stack([np.delete(own, fold, axis=1).sum(axis=1) for fold in range(own.shape[1])])
    count = known.sum(axis=1, keepdims=True) - known
    return np.where(count > 0, rest / np.maximum(count, 1), -np.inf).argmax(axis=0)


def lead(winner: Iterable[float], picks: Iterable[float], sign: float) -> float:
    """The winner's mean score less that of the other folds' picks. An allowance never improves a score."""
    gaps = Spread(tuple(own - other for own, other in zip(winner, picks, strict=True)))
    return gaps.mean if len(gaps.folds) > 1 and sign * gaps.mean > 0 else 0.0


def leads(winner: Sequence[Scores], picks: Sequence[Scores]) -> Scores:
    """By every metric, from the scores on each fold."""
    return {
        name: lead((each[name] for each in winner), (each[name] for each in picks), METRICS[name].sign)
        for name in winner[0]
    }


def lessened(spread: Spread, metric: str, optimism: Scores | None) -> Spread:
    """With the optimism taken off its mean. A share, such as recall, goes below 0 in no fold."""
    amount = (optimism or {}).get(metric, 0)
    if amount > 0 and metric not in ("r2", "mcc") and any(value < amount for value in spread.folds):
        kept = 1 - amount / max(spread.mean, amount)
        return Spread(tuple(value * kept for value in spread.folds))
    return replace(spread, folds=tuple(value - amount for value in spread.folds))


def record_of(target: Target, winner: Model, searched: Iterable[str], optimism: Scores) -> Tuned:
    params = MODELS[winner.kind].resolve(winner.params)
    return Tuned(
        target=_digest(target),
        kind=winner.kind,
        params={name: params[name] for name in searched if name in params},
        optimism={name: gap for name, gap in optimism.items() if gap and np.isfinite(gap)},
    )


def search_optimism(dataset: Dataset, recipe: Recipe) -> Scores | None:
    """By how much an adopted search flatters each metric, while the model is its winner and the target the same."""
    target, tuned = dataset.needing_target(), recipe.tuned
    model = chosen_model(recipe.model, target.task)
    if tuned is None or tuned.kind != model.kind or tuned.target != _digest(target):
        return None
    params = MODELS[model.kind].resolve(model.params)
    return tuned.optimism if all(params.get(name) == value for name, value in tuned.params.items()) else None


def _digest(target: Target) -> str:
    arrays = (each for each in (target.y, target.weights) if each is not None)
    return digest_of(target.name, *(hashlib.sha256(each.tobytes()).hexdigest() for each in arrays))

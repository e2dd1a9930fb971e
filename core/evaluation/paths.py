"""A penalty path, and how each penalty does out of fold, with all preprocessing fitted in each fold."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.special import expit
from scipy.stats import rankdata
from sklearn.metrics import roc_auc_score

from core.errors import FoldwiseError
from core.evaluation.choosing import lead, leads, picked_by_the_others, record_of
from core.evaluation.engine import noting_warnings
from core.evaluation.metrics import Scores, score
from core.evaluation.predictions import Predictions
from core.models.penalised import KIND_FOR, Loss
from core.models.penalty_path import fit_path, outputs, penalties
from core.models.target_scales import SCALES, learned_scale
from core.phrases import quoted
from core.pipeline.dataset import Dataset
from core.pipeline.fitter import checked_model
from core.pipeline.flow import Flow
from core.pipeline.stages import finished, fit_steps
from core.pipeline.target import Target
from core.portable.fair_cuts import parts_of
from core.progress import Progress, silent
from core.recipe.recipe import Model, Recipe, TargetTransform

LABELS = {"error": "Error rate", "auc": "ROC AUC", "mse": "Mean squared error"}
MOST_SCORES = 100_000_000
_CUTS = {"squares": 0.5, "logistic": 0}
_Fold = tuple[np.ndarray, np.ndarray]
"""Held-out rows, and their scores for each penalty and output."""


@dataclass(frozen=True)
class Curve:
    pooled: np.ndarray
    """For each penalty, the score of all out-of-fold predictions together."""
    error: np.ndarray
    """Its standard error, from the spread of the folds' own scores."""
    best: int
    conservative: int
    """The strongest penalty within one standard error of the best."""
    estimate: float
    """The best score, allowing for its having been picked."""
    optimism: Scores
    """That allowance, for each of the recipe's metrics."""


@dataclass(frozen=True)
class PenaltyPath:
    loss: Loss
    l1_ratio: float
    alphas: np.ndarray = field(repr=False)
    columns: tuple[str, ...] = field(repr=False)
    outputs: tuple[str, ...]
    coefficients: np.ndarray = field(repr=False)
    """On standardised columns and all training rows, for each penalty, output and column."""
    curves: dict[str, Curve] = field(repr=False)
    rows: np.ndarray = field(repr=False)
    scores: np.ndarray = field(repr=False)
    """Out of fold, for each of `rows`, penalty and output."""
    notes: tuple[str, ...]

    def model(self, position: int) -> Model:
        return Model(
            kind=KIND_FOR[self.loss], params={"alpha": float(self.alphas[position]), "l1_ratio": self.l1_ratio}
        )

    def adopted_by(self, recipe: Recipe, target: Target, metric: str, position: int) -> Recipe:
        """A model of this kind keeps its threshold and its other options."""
        model, curve = self.model(position), self.curves[metric]
        if recipe.model and recipe.model.kind == model.kind:
            model = recipe.model.but(params=model.params)
        tuned = record_of(target, model, model.params, curve.optimism) if position == curve.best else recipe.tuned
        return recipe.but(model=model, tuned=tuned)

    def entry_order(self, output: int = 0) -> pd.DataFrame:
        """The columns as they first get a coefficient, while the penalty falls. Ties go by position."""
        active = self.coefficients[:, output] != 0
        order = [i for i in np.argsort(active.argmax(axis=0), kind="stable") if active[:, i].any()]
        return pd.DataFrame(
            {"column": [self.columns[i] for i in order], "enters at": self.alphas[active.argmax(axis=0)[order]]}
        )

    def by_size(self, position: int, output: int = 0) -> pd.Series:
        found = pd.Series(self.coefficients[position, output], self.columns)
        return found[found != 0].sort_values(key=np.abs, ascending=False, kind="stable")


def penalty_path(
    dataset: Dataset, recipe: Recipe, loss: Loss, l1_ratio: float, progress: Progress = silent
) -> PenaltyPath:
    target = dataset.needing_target()
    classes = len(target.classes)
    if classes > 2 if loss == "squares" else not classes:
        raise FoldwiseError("Least squares takes a number or two classes, and the logistic loss takes classes.")
    if len(dataset.train) * max(classes - 1, 1) * 100 > MOST_SCORES:
        raise FoldwiseError(
            "The path keeps 100 predictions for each row and class, and these are too many. Filter the rows."
        )
    notes, transform = list(dataset.notes), recipe.target_transform
    folds, model = dataset.folds(recipe.cv, notes), checked_model(Model(kind=KIND_FOR[loss]), target, transform)
    if transform:
        learned = SCALES[transform].of.format(quoted(target.name))
        notes.append(f"The coefficients are for {learned}, and the errors in the target's own units.")
    with noting_warnings(notes):
        progress(0, "All training rows")
        whole = finished(fit_steps(dataset, recipe, dataset.train), model)
        X, own = np.asarray(whole.X, float), _to_learn(whole, target, transform)[0]
        alphas = penalties(X, own, loss, l1_ratio, whole.weights)
        path, scores = fit_path(X, own, loss, l1_ratio, alphas, whole.weights), []
        for done, (train, check) in enumerate(folds, 1):
            progress(done / (len(folds) + 1), f"Fold {done} of {len(folds)}")
            flow = finished(fit_steps(dataset, recipe, train), model)
            own, back = _to_learn(flow, target, transform)
            fitted = fit_path(np.asarray(flow.X, float), own, loss, l1_ratio, alphas, flow.weights)
            scores.append(back(fitted.scores(np.asarray(flow.transform(dataset, check), float))))
    held_out = judges = [(check, each) for (_, check), each in zip(folds, scores, strict=True)]
    rows, pooled = (np.concatenate(each) for each in zip(*held_out, strict=True))
    if len(folds) == 1 or recipe.cv.scheme == "leave_one_out":
        judges = [(rows[part], pooled[part]) for part in parts_of(rows, dataset.structure.groups)]
    metrics = ("auc", "error") if classes else ("mse",)
    curves = {metric: _curve(metric, target, loss, held_out, judges) for metric in metrics}
    return PenaltyPath(
        loss,
        l1_ratio,
        alphas,
        tuple(whole.types),
        _names(target),
        path.standardised,
        curves,
        rows,
        pooled,
        tuple(notes),
    )


def _to_learn(
    flow: Flow, target: Target, transform: TargetTransform | None
) -> tuple[np.ndarray, Callable[[np.ndarray], np.ndarray]]:
    """The outputs, and what takes scores back to the target's units."""
    own = outputs(np.asarray(flow.y), len(target.classes), target.positive or 0)
    if transform is None:
        return own, np.asarray
    scale = learned_scale(transform, own, flow.weights)
    return scale.transform(own), lambda scores: scale.inverse_transform(scores.reshape(-1, 1)).reshape(scores.shape)


def _names(target: Target) -> tuple[str, ...]:
    return (target.names[target.positive],) if target.positive is not None else target.names or (target.name,)


def _curve(metric: str, target: Target, loss: Loss, folds: list[_Fold], judges: list[_Fold]) -> Curve:
    """`judges` are the folds, or parts that stand in for them."""

    def measure(rows: np.ndarray, scores: np.ndarray) -> np.ndarray:
        actual = outputs(target.y[rows], len(target.classes), target.positive or 0)
        return _measure(metric, actual, scores, _CUTS[loss], target.weights_of(rows))

    def scored(positions: Iterable[int]) -> list[Scores]:
        taken = ((rows, scores[:, at]) for (rows, scores), at in zip(judges, positions, strict=True))
        return [score(_predictions(target, loss, *each), target) for each in taken]

    sign, pooled = 1 if metric == "auc" else -1, measure(*(np.concatenate(each) for each in zip(*folds, strict=True)))
    error, merit = pd.DataFrame([measure(*fold) for fold in folds]).sem().fillna(0).to_numpy(), sign * pooled
    best = int(np.nan_to_num(merit).argmax())
    conservative = int((merit >= merit[best] - error[best]).argmax())
    judged = np.column_stack([measure(*fold) for fold in judges])
    picks = picked_by_the_others(sign * judged)
    estimate = pooled[best] - lead(judged[best], judged[picks, np.arange(len(picks))], sign)
    return Curve(pooled, error, best, conservative, estimate, leads(scored([best] * len(picks)), scored(picks)))


def _predictions(target: Target, loss: Loss, rows: np.ndarray, scores: np.ndarray) -> Predictions:
    """As the model with one penalty would give them."""
    if not target.classes:
        return Predictions.of(target, rows, scores[:, 0])
    if target.positive is not None:
        scores = (scores - _CUTS[loss]) * ([-1, 1] if target.positive else [1, -1])
    if loss == "logistic":
        scores = expit(scores) / expit(scores).sum(axis=1, keepdims=True)
    return Predictions.of(target, rows, scores.argmax(axis=1), scores, loss == "logistic")


def _measure(metric: str, Y: np.ndarray, scores: np.ndarray, cut: float, weights: np.ndarray | None) -> np.ndarray:
    """For every penalty at once."""
    if metric == "mse":
        return np.average((scores[:, :, 0] - Y) ** 2, 0, weights)
    if metric == "error":
        wrong = (scores[:, :, 0] > cut) != Y if Y.shape[1] == 1 else scores.argmax(axis=2) != Y.argmax(axis=1)[:, None]
        return np.average(wrong, 0, weights)
    areas = [_areas(Y[:, k] > 0, scores[:, :, k], weights) for k in np.flatnonzero(np.ptp(Y, axis=0))]
    return np.mean(areas, axis=0) if areas else np.full(scores.shape[1], np.nan)


def _areas(positive: np.ndarray, scores: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    if weights is not None:
        return np.array([roc_auc_score(positive, each, sample_weight=weights) for each in scores.T])
    return (rankdata(scores, axis=0)[positive].mean(axis=0) - (positive.sum() + 1) / 2) / np.sum(~positive)

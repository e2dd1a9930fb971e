"""A skewed target that the recipe predicts better on another scale."""

from collections.abc import Iterator

import numpy as np
from scipy import stats

from core.advice.finding import Finding, figures
from core.errors import FoldwiseError
from core.evaluation.engine import Request, fit_and_score
from core.evaluation.evaluate import shown
from core.evaluation.metrics import METRICS, Spread, chosen_metric, label_of
from core.evaluation.significance import LEVEL, corrected_gap, overlap
from core.evaluation.yardstick import Yardstick, judged_for
from core.models.catalog import MODELS, chosen_model, ensemble_size
from core.models.target_scales import SCALES
from core.phrases import quoted
from core.pipeline.check import some_rows
from core.pipeline.dataset import Dataset
from core.pipeline.splits import Fold
from core.pipeline.suiting import domain_of, transforms_for
from core.recipe.recipe import CrossValidation, Recipe, TargetTransform

SKEWED = 1
LEAST_GAIN = 0.02
"""As a share of the error."""
FEWEST_ROWS, MOST_ROWS, MOST_MEMBERS = 100, 2500, 20


def skewed_target(dataset: Dataset, recipe: Recipe) -> Iterator[Finding]:
    """A transform must win on every fold of a sample, and by more than noise."""
    dataset = judged_for(dataset, recipe)
    target = dataset.needing_target()
    if not (transforms := worth_trying(dataset, recipe)):
        return
    metric, sample = chosen_metric(recipe.metric, target), dataset.within(some_rows(dataset, MOST_ROWS), dataset.test)
    try:
        folds = sample.folds(CrossValidation(), [])
    except FoldwiseError:  # the sample has too few groups or times
        return
    scores = _unbeaten(dataset, _lightened(recipe), transforms, folds, metric)
    plain = scores.pop(None)
    gaps = {
        name: corrected_gap(_in_logs(each, metric), _in_logs(plain, metric), metric, overlap(folds))
        for name, each in scores.items()
    }
    sure = [name for name, gap in gaps.items() if name and gap.mean > LEAST_GAIN and gap.p / 2 < LEVEL]  # one-sided
    if not sure:
        return
    best, label = max(sure, key=lambda name: gaps[name].mean), label_of(metric, Yardstick.of(recipe))
    rows = "the training rows" if len(sample.train) == len(dataset.train) else f"{len(sample.train):,} training rows"
    message = (
        f"{quoted(target.name)} has a long tail. When the model learns {SCALES[best].of.format('it')}, {label} in the "
        f"target's own units goes from {shown(plain.mean)} to {shown(scores[best].mean)}, and is better in each of "
        f"{len(folds)} folds of {rows}. The model then predicts a typical value, so its totals may be off."
    )
    evidence = figures(label, {"As it is": plain.mean} | {SCALES[name].label: scores[name].mean for name in sure})
    remedy, edit = f"Transform the target: {best}", {"target_transform": best}
    yield Finding("skewed_target", (target.name,), message, evidence, remedy, edit, min(gaps[best].mean, 1))


def worth_trying(dataset: Dataset, recipe: Recipe) -> list[TargetTransform]:
    """With no fit. By squared error, trees gain too seldom to be worth their time."""
    target = dataset.needing_target()
    model = chosen_model(recipe.model, target.task)
    if (
        target.classes
        or recipe.target_transform
        or model.members
        or domain_of(model)
        or len(dataset.train) < FEWEST_ROWS
    ):
        return []
    if MODELS[model.kind].splits_values and chosen_metric(recipe.metric, target) in ("r2", "rmse"):
        return []
    y = target.y[dataset.train]
    if not np.ptp(y) or not abs(skew := stats.skew((y - y.min()) / np.ptp(y))) > SKEWED:
        return []
    usable = transforms_for(target)
    tried = ("log" if "log" in usable else "log1p", "sqrt", "yeo-johnson") if skew > 0 else ("yeo-johnson",)
    return [name for name in usable if name in tried]


def _lightened(recipe: Recipe) -> Recipe:
    if (model := recipe.model) is None or (trees := MODELS[model.kind].sized_by) is None:
        return recipe
    return recipe.but(model=model.but(params=model.params | {trees: min(ensemble_size(model), MOST_MEMBERS)}))


def _unbeaten(
    dataset: Dataset, recipe: Recipe, transforms: list[TargetTransform], folds: list[Fold], metric: str
) -> dict[TargetTransform | None, Spread]:
    """The scores with no transform, and with those that always beat it. One that loses is fitted no further."""
    scores: dict[TargetTransform | None, list[float]] = {name: [] for name in (None, *transforms)}
    for fold in folds:
        request = Request(tuple(recipe.but(target_transform=name) for name in scores), *fold)
        for own, result in zip(scores.values(), fit_and_score(dataset, request), strict=True):
            own.append(result.scores.get(metric, np.nan))
        plain, sign = scores[None][-1], METRICS[metric].sign
        scores = {name: own for name, own in scores.items() if name is None or sign * (own[-1] - plain) > 0}
        if len(scores) == 1:
            break
    return {name: Spread(tuple(own)) for name, own in scores.items()}


def _in_logs(scores: Spread, metric: str) -> Spread:
    """So that gaps are shares of the error: a fold with an outlier has both a large error and a large gap."""
    values, sign = np.array(scores.folds), METRICS[metric].sign
    return Spread(tuple(-sign * np.log(np.maximum(1 - values if sign > 0 else values, 1e-300))))

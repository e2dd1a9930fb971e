"""Scores that say less than they seem to."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from core.advice.finding import Finding, figures
from core.evaluation.evaluate import Evaluation, shown
from core.evaluation.metrics import METRICS, Spread
from core.evaluation.significance import corrected_gap
from core.evaluation.weighing import by_weight
from core.models.catalog import MODELS
from core.phrases import percent, quoted
from core.pipeline.dataset import Dataset
from core.pipeline.suggest import with_step
from core.pipeline.target import Target
from core.portable.cuts import usual_threshold
from core.recipe.recipe import Model, Recipe, Step
from core.steps.catalog import STEPS

LOPSIDED = 0.8
WIDE_GAP = 0.15


def imbalance(dataset: Dataset, recipe: Recipe, model: Model) -> Iterator[Finding]:
    target = dataset.needing_target()
    if not target.classes or recipe.metric not in (None, "accuracy", "error_rate"):
        return
    shares = target.shares(dataset.train)
    if shares.max() < LOPSIDED or _rebalances(recipe) or model.threshold is not None:
        return
    message = (
        f"Always answering {quoted(target.names[shares.argmax()])} is right for {percent(shares.max())} of "
        f"the training rows{by_weight(target)}, so accuracy flatters any model, and one that never finds the rare "
        "class looks good."
    )
    edit: dict[str, Any]
    if "class_weight" in MODELS[model.kind].params_for("classification"):
        how, edit = "weigh the classes", {"model": model.but(params=model.params | {"class_weight": "balanced"})}
    else:
        how, edit = "up-sample", {"steps": with_step(recipe, Step(kind="oversample")).steps}
    evidence = figures(f"Share of the rows{by_weight(target)}", dict(zip(target.names, shares, strict=True))).nlargest(
        6
    )
    remedy = f"Judge by balanced accuracy, and {how}"
    yield Finding(
        "imbalance", (target.name,), message, evidence, remedy, edit | {"metric": "balanced_accuracy"}, shares.max()
    )


def _rebalances(recipe: Recipe) -> bool:
    resamples = any(STEPS[step.kind].topic == "balance" for _, step in recipe.active("steps"))
    return resamples or bool(recipe.model and recipe.model.params.get("class_weight"))


def skews_probabilities(recipe: Recipe) -> bool:
    return _rebalances(recipe) and not (recipe.model and recipe.model.calibration)


def no_signal(evaluation: Evaluation, model: Model) -> Iterator[Finding]:
    name = deciding_metric(evaluation.target)
    ours, theirs = evaluation.estimate(name), evaluation.baseline(name)
    gap = corrected_gap(ours, theirs, name, 1 / max(len(evaluation.folds) - 1, 1))
    if np.isnan(gap.mean) or gap.mean > 0.15 or (gap.mean > 0.02 and not gap.p > 0.05):
        return
    if (own := evaluation.yardstick.own) and evaluation.clearly_beats_the_baseline(own):
        return  # a model of a quantile may be good by its own loss, and poor by R²
    message = (
        f"{METRICS[name].label} is {evaluation.summary(name)}, and guessing gives {shown(theirs.mean)}. "
        "The model has learned nothing that can be told from noise. It may need other columns, or more rows."
    )
    evidence = figures(METRICS[name].label, {"This recipe": ours.mean, "Baseline": theirs.mean})
    remedy = None if MODELS[model.kind].splits_values else "Try a model that can bend"
    yield Finding("no_signal", (), message, evidence, remedy, {"model": Model(kind="boosting") if remedy else model})


def overfit(evaluation: Evaluation, model: Model) -> Iterator[Finding]:
    name = "balanced_accuracy" if evaluation.target.classes else "r2"
    if evaluation.own is None or model.members:  # a blend gains by some members that overfit alone
        return
    outcomes = [evaluation.own, *evaluation.folds]
    if evaluation.threshold is not None:  # how the model was fitted does not depend on where it cuts
        usual = usual_threshold(evaluation.own.predictions.probabilities)
        outcomes = [each.cut_at(usual, evaluation.target) for each in outcomes]
    folds = Spread(tuple(each.scores[name] for each in outcomes[1:]))
    if not (gap := outcomes[0].scores[name] - folds.mean) > max(WIDE_GAP, 2 * folds.std / np.sqrt(len(folds.folds))):
        return
    # The figures quoted are those of the table of scores, so under a threshold they are of a metric that ignores it.
    name = name if evaluation.threshold is None else deciding_metric(evaluation.target)
    trained, held_out = evaluation.own.scores[name], evaluation.estimate(name)
    message = (
        f"{METRICS[name].label} is {shown(trained)} on rows that the model was fitted on, and {shown(held_out.mean)} "
        "on others. The second figure is the one that counts, and a simpler model may raise it."
    )
    restrained = model.but(params=model.params | MODELS[model.kind].restrained)
    simpler = Model(kind="ridge") if model.kind == "linear" else restrained
    evidence = figures(METRICS[name].label, {"Training rows": trained, "Held-out rows": held_out.mean})
    remedy = "Restrain the model" if simpler != model else None
    yield Finding("overfit", (), message, evidence, remedy, {"model": simpler}, min(gap, 1))


def deciding_metric(target: Target) -> str:
    """One that no threshold and no rare class can flatten, whatever the headline metric is."""
    return "r2" if not target.classes else "roc_auc_ovr" if target.positive is None else "roc_auc"

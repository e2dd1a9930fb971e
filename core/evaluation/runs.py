"""The runs so far: each one's recipe, its scores and its curves, small enough to keep many."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from core.evaluation.curves import Curve, precision_recall_curves, roc_curves
from core.evaluation.evaluate import Evaluation
from core.evaluation.metrics import METRICS, Spread
from core.evaluation.yardstick import Yardstick
from core.models.catalog import MODELS, chosen_model, model_settings
from core.recipe.recipe import Recipe
from core.steps.catalog import STEPS

MOST_RUNS = 50


@dataclass(frozen=True)
class Run:
    number: int
    digest: str
    recipe: Recipe
    model: str
    scores: dict[str, Spread]
    curves: dict[str, list[Curve]]

    @property
    def title(self) -> str:
        return f"{self.number}. {self.model}"


def recorded(runs: Sequence[Run], evaluation: Evaluation, recipe: Recipe) -> list[Run]:
    """With this run too, unless it is there already."""
    if any(run.digest == evaluation.digest for run in runs):
        return list(runs)
    target, pooled = evaluation.target, evaluation.out_of_fold()
    model = chosen_model(recipe.model, target.task)
    named = ", ".join([MODELS[model.kind].label, *model_settings(model, recipe.target_transform)])
    curves = {"roc": roc_curves, "precision_recall": precision_recall_curves} if target.classes else {}
    run = Run(
        runs[-1].number + 1 if runs else 1,
        evaluation.digest,
        recipe,
        named,
        {metric.name: evaluation.estimate(metric.name) for metric in evaluation.metrics},
        {name: draw(pooled, target) for name, draw in curves.items()},
    )
    return [*runs, run][-MOST_RUNS:]


def runs_table(runs: Sequence[Run], metric: str) -> pd.DataFrame:
    """The latest first."""
    return pd.DataFrame(
        {
            "Run": run.number,
            METRICS[metric].label: run.scores[metric].mean if metric in run.scores else None,
            "± spread": run.scores[metric].std if metric in run.scores else None,
            **({"Measured": level} if (level := Yardstick.of(run.recipe).level(metric)) else {}),
            "Model": run.model,
            "Steps": " → ".join(STEPS[each.step.kind].label for each in run.recipe.places() if each.step.enabled),
            "Target": run.recipe.target,
            "Roles": _roles(run.recipe),
        }
        for run in reversed(runs)
    )


def _roles(recipe: Recipe) -> str:
    roles = dict.fromkeys(recipe.too_late, "too late") | recipe.roles
    return ", ".join(f"{name}: {role}" for name, role in roles.items())

"""Several recipes on the same folds, beside the baseline: models, or ways to handle a rare class."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.evaluation.choosing import lessened, search_optimism
from core.evaluation.engine import CvResult, cross_validate_each, pool_for, with_model
from core.evaluation.evaluate import baseline_scores, shown
from core.evaluation.metrics import METRICS, Scores, Spread
from core.evaluation.significance import LEVEL, corrected_gap, overlap
from core.evaluation.yardstick import judged_for
from core.explore.corrections import holm
from core.models.catalog import MODELS, switched
from core.phrases import joined
from core.pipeline.dataset import Dataset
from core.pipeline.schemes import comparable
from core.pipeline.suggest import suggested
from core.pipeline.suiting import domain_of
from core.progress import Progress, publish, silent
from core.recipe.recipe import Recipe, Step
from core.steps._base import Sampler
from core.steps.catalog import STEPS, about

BASELINE = "Baseline"


@dataclass(frozen=True)
class Comparison:
    results: dict[str, CvResult]
    baseline: tuple[Scores, ...]
    ratio: float
    notes: tuple[str, ...]
    data: str = ""
    """The dataset's digest."""
    tuned: tuple[str, ...] = ()
    """Those that are a search's winner, and whose scores are lessened by `optimism`."""
    optimism: Scores | None = None

    def has_tried(self, dataset: Dataset, recipe: Recipe) -> bool:
        return self.data == dataset.digest and any(each.recipe == recipe for each in self.results.values())

    def allowing_for_search(self, dataset: Dataset, recipe: Recipe) -> "Comparison":
        """Or the recipe's tuned model would have an edge over the others."""
        if (optimism := search_optimism(dataset, recipe)) is None or recipe.tuned is None:
            return self
        kind = recipe.tuned.kind
        tuned = tuple(
            name for name, each in self.results.items() if each.recipe.model and each.recipe.model.kind == kind
        )
        note = f"The scores of {MODELS[kind].label} allow for the choice of its parameters."
        return replace(self, tuned=tuned, optimism=optimism, notes=(*self.notes, note)) if tuned else self

    def spreads(self, metric: str) -> dict[str, Spread]:
        """The best first."""
        found = {name: each.cv(metric) for name, each in self.results.items()}
        found |= {name: lessened(found[name], metric, self.optimism) for name in self.tuned}
        found[BASELINE] = Spread(tuple(fold[metric] for fold in self.baseline))
        return dict(sorted(found.items(), key=lambda each: -METRICS[metric].merit(each[1].mean)))

    def table(self, metric: str) -> pd.DataFrame:
        spreads = self.spreads(metric)
        best, *rest = spreads.values()
        p_values = [np.nan, *holm([corrected_gap(best, each, metric, self.ratio).p for each in rest])]
        rows, below_a_worse = [], False
        for (name, spread), p in zip(spreads.items(), p_values, strict=True):
            result = self.results.get(name)
            if result and result.error:
                verdict = "Failed"
            elif np.isnan(spread.mean):
                verdict = "No score"
            elif spread is best:
                verdict = "Best"
            elif p < LEVEL:
                verdict, below_a_worse = "Worse", True
            elif np.isnan(p) or below_a_worse:  # below a worse one, it is not as good, however widely its folds vary
                verdict = "Cannot tell"
            else:
                verdict = "Within noise"
            rows.append(
                {
                    "Name": name,
                    "Mean": spread.mean,
                    "± spread": spread.std,
                    "Seconds": result.seconds if result else np.nan,
                    "Against the best": verdict,
                    "p, Holm": p,
                }
            )
        return pd.DataFrame(rows)

    def means(self, metrics: Sequence[str]) -> pd.DataFrame:
        """Several metrics side by side, in the order in which the recipes were given."""
        names = [*self.results, BASELINE]
        columns = {METRICS[metric].label: self.spreads(metric) for metric in metrics}
        return pd.DataFrame(
            {"Name": names} | {label: [by[name].mean for name in names] for label, by in columns.items()}
        )

    def sentence(self, metric: str) -> str:
        table = self.table(metric)
        close = table["Name"][table["Against the best"] == "Within noise"]
        rest = f"Within noise of it: {joined(close, 12)}." if len(close) else "No other is shown to be as good."
        return f"The best mean is {shown(table['Mean'][0])}: {table['Name'][0]}. {rest}"


def compare(
    dataset: Dataset, recipes: Mapping[str, Recipe], progress: Progress = silent, one_by_one: bool = False
) -> Comparison:
    """On the folds of the first. `one_by_one`, they share no steps, and the result so far is published after each."""
    notes: list[str] = []
    folds = dataset.folds(comparable(next(iter(recipes.values())).cv), notes)
    baseline, done = tuple(baseline_scores(dataset.needing_target(), *fold) for fold in folds), dict[int, CvResult]()

    def so_far() -> Comparison:
        results = {name: done[position] for position, name in enumerate(recipes) if position in done}
        failures = [f"{name} failed. {each.error}" for name, each in results.items() if each.error]
        return Comparison(results, baseline, overlap(folds), (*notes, *failures), dataset.digest)

    progress(0, f"0 of {len(recipes) * len(folds):,} fits")
    with pool_for(dataset) as pool:
        batch = 1 if one_by_one else None
        for position, result in cross_validate_each(pool, list(recipes.values()), folds, progress, batch):
            done[position] = result
            if one_by_one:
                publish(progress, so_far())
    return so_far()


def with_each_model(dataset: Dataset, recipe: Recipe, kinds: Sequence[str]) -> dict[str, Recipe]:
    """The recipe's own model keeps its settings, apart from the threshold. The others share only its class weights.

    One with a log scale of its own does without the target transform. Beside a blend, whose members have their own
    steps, the others get the suggested ones.
    """
    own = with_model(recipe.bare(), dataset).with_threshold(None)
    assert own.model is not None
    models = [own.model if kind == own.model.kind else switched(own.model, kind) for kind in kinds]
    steps = (*own.steps, *suggested(dataset, own).steps) if own.members else own.steps
    return {
        MODELS[model.kind].label: own.but(
            steps=own.steps if model.members else steps,
            model=model,
            target_transform=None if domain_of(model) else own.target_transform,
        )
        for model in models
    }


def with_each_remedy(dataset: Dataset, recipe: Recipe) -> dict[str, Recipe]:
    """The recipe with no remedy for imbalance, and with each one."""
    recipe = with_model(recipe.bare(), dataset).with_threshold(None)
    assert recipe.model is not None
    model = recipe.model.but(params={k: v for k, v in recipe.model.params.items() if k != "class_weight"})
    own = {step.kind: step for step in recipe.steps if STEPS[step.kind].topic == "balance"}
    plain = recipe.but(steps=[step for step in recipe.steps if step.kind not in own], model=model)
    found = {"No remedy": plain}
    if "class_weight" in MODELS[model.kind].params_for("classification"):
        found["Class weights"] = plain.but(model=model.but(params=model.params | {"class_weight": "balanced"}))
    for entry in about("balance"):
        if dataset.schema.weighted and isinstance(entry, Sampler) and entry.synthesises:
            continue
        found[entry.label] = plain.but(
            steps=(*plain.steps, own.get(entry.kind, Step(kind=entry.kind)).but(enabled=True))
        )
    return found


def compare_models(dataset: Dataset, recipe: Recipe, kinds: Sequence[str], progress: Progress = silent) -> Comparison:
    recipes = with_each_model(dataset, recipe, kinds)
    found = compare(judged_for(dataset, recipe), recipes, progress, one_by_one=True)
    unweighted = [name for name, each in recipes.items() if each.model and not each.model.params.get("class_weight")]
    if unweighted and recipe.model and recipe.model.params.get("class_weight"):
        note = f"These take no class weights, and ran without: {joined(unweighted, 12)}. Up-sampling suits them all."
        return replace(found, notes=(note, *found.notes))
    if plain := [name for name, each in recipes.items() if each.target_transform != recipe.target_transform]:
        note = f"These have a log scale of their own, and ran without the target transform: {joined(plain, 12)}."
        return replace(found, notes=(note, *found.notes))
    return found


def compare_remedies(dataset: Dataset, recipe: Recipe, progress: Progress = silent) -> Comparison:
    return compare(dataset, with_each_remedy(dataset, recipe), progress)


def adopting(recipe: Recipe, other: Recipe) -> Recipe:
    """With the steps, model and transform of a recipe that was tried. The threshold stays while its scale does."""
    old, new = recipe.model, other.model
    alike = old and new and (old.kind, old.calibration) == (new.kind, new.calibration)
    adopted = recipe.but(steps=other.steps, model=new, target_transform=other.target_transform)
    return adopted.with_threshold(recipe.threshold if alike else None)

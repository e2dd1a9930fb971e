"""All the checks, and trying a fix before making it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from core.advice import drift, preparation, scores, skew
from core.advice.finding import KINDS, Finding
from core.advice.leaks import arithmetic, file_order, filters, identifiers, later_dates, search
from core.advice.overlaps import copies, entities
from core.advice.sample import Sample
from core.evaluation.evaluate import Evaluation, evaluate
from core.evaluation.metrics import chosen_metric
from core.models.catalog import MODELS, chosen_model
from core.pipeline.dataset import Dataset
from core.progress import Progress, part_of, silent
from core.recipe.recipe import Recipe


def check_data(dataset: Dataset, recipe: Recipe) -> list[Finding]:
    """The slow checks. No step or model changes what they find."""
    sample = Sample(dataset)
    checks = entities.repeated_entities, identifiers.used_ids, later_dates.later_dates
    found = [finding for check in checks for finding in check(sample, recipe)]
    found += search.target_leaks(sample, {name for each in found for name in each.columns})
    others = arithmetic.late_parts, copies.copied_rows, drift.time_orders
    return found + [finding for check in others for finding in check(sample, recipe)]


def check_recipe(dataset: Dataset, recipe: Recipe) -> list[Finding]:
    model = chosen_model(recipe.model, dataset.needing_target().task)
    checks = preparation.unscaled, preparation.false_orders, preparation.too_wide
    found = [finding for check in checks for finding in check(dataset, recipe, MODELS[model.kind])]
    found += [*filters.target_filters(dataset, recipe), *file_order.sorted_file(dataset, recipe)]
    return [*found, *scores.imbalance(dataset, recipe, model)]


def check_scores(evaluation: Evaluation, recipe: Recipe) -> list[Finding]:
    model = chosen_model(recipe.model, evaluation.target.task)
    return [*scores.no_signal(evaluation, model), *scores.overfit(evaluation, model)]


def check_target(dataset: Dataset, recipe: Recipe) -> list[Finding]:
    """It may fit the recipe on a sample, so it is for one that has been scored."""
    return list(skew.skewed_target(dataset, recipe))


def advise(
    dataset: Dataset, recipe: Recipe, evaluation: Evaluation | None = None, checked: Sequence[Finding] | None = None
) -> list[Finding]:
    """Every finding, dismissed or not. Those of `check_data` may be `checked` already."""
    checked = check_data(dataset, recipe) if checked is None else checked
    of_scores = [*check_scores(evaluation, recipe), *check_target(dataset, recipe)] if evaluation else []
    return ranked([*checked, *check_recipe(dataset, recipe), *of_scores], recipe)


def ranked(findings: Iterable[Finding], recipe: Recipe) -> list[Finding]:
    """The gravest first. A column that a step drops by name does no harm, and breaks any formula that it is in."""
    dropped = {name for _, step in recipe.active("steps") if step.kind == "drop_columns" for name in step.columns}
    live = [each for each in findings if not each.is_mended_by(dropped)]
    return sorted(live, key=lambda each: (list(KINDS).index(each.kind), -each.strength))


@dataclass(frozen=True)
class BeforeAndAfter:
    before: Evaluation
    after: Evaluation
    metric: str

    @property
    def label(self) -> str:
        return self.after.label(self.metric)


def try_fix(
    dataset: Dataset, recipe: Recipe, fixed_dataset: Dataset, fixed: Recipe, progress: Progress = silent
) -> BeforeAndAfter:
    before = evaluate(dataset, recipe, part_of(progress, 0, 0.5, "Before: "))
    after = evaluate(fixed_dataset, fixed, part_of(progress, 0.5, 1, "After: "))
    return BeforeAndAfter(before, after, chosen_metric(fixed.metric, after.target))
